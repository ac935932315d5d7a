"""Downloads over a bad line, from a loopback server that knows ranges."""

import hashlib
import random
import threading
from http.server import BaseHTTPRequestHandler, HTTPServer

import pytest

from fairrep.studies.data import transfer
from fairrep.studies.data.download import Source, UnavailableError, download

BODY = random.Random(0).randbytes(1_000_000)
PIECE = 150_000  # what a connection carries before it drops


@pytest.fixture
def fetch(monkeypatch, tmp_path):
    """Download from two addresses. The answers come in turn; it returns where each one began."""
    monkeypatch.setattr(transfer, "PAUSES", (0, 0))
    monkeypatch.setenv("no_proxy", "127.0.0.1")
    pending, starts = [], []

    class Handler(BaseHTTPRequestHandler):
        def do_GET(self):
            answer = pending.pop(0)
            start = int(self.headers.get("Range", "bytes=0-")[6:-1])
            starts.append((self.path[1:], start))
            if answer == "hang up":
                return
            whole = {"page": b"<html>Blocked</html>", "other": BODY[::-1]}.get(answer, BODY)
            ranged = start and answer != "page" and "no ranges" not in answer
            body = whole[start:] if ranged else whole
            self.send_response((206 if body else 416) if ranged else 200)
            self.send_header("Content-Type", "text/html" if answer == "page" else "text/plain")
            self.send_header("Content-Length", str(len(body) + (answer == "all but the end")))
            if answer == "called gzip":
                self.send_header("Content-Encoding", "gzip")
            self.end_headers()
            self.wfile.write(body[:PIECE] if "drop" in answer else body)

    def run(*answers, addresses="ab", checked=True):
        pending[:], starts[:] = answers, []
        urls = [f"http://127.0.0.1:{server.server_port}/{name}" for name in addresses]
        digests = [hashlib.sha256(BODY).hexdigest()] if checked else None
        download(Source("file", digests, urls), tmp_path / "set", [])
        assert [path.read_bytes() for path in tmp_path.rglob("*") if path.is_file()] == [BODY]
        return starts

    with HTTPServer(("127.0.0.1", 0), Handler) as server:
        threading.Thread(target=server.serve_forever, args=[0.01], daemon=True).start()
        yield run
        server.shutdown()


def test_no_byte_comes_twice_however_often_the_line_drops(fetch):
    assert fetch(*["drop"] * 7) == [("a", k * PIECE) for k in range(7)]


@pytest.mark.parametrize(
    ("answers", "asked"),
    [
        (["hang up", "hang up", "whole"], "aaa"),
        (["drop", "no ranges"], "aa"),
        (["all but the end", "whole"], "aa"),
        (["called gzip"], "a"),
        (["drop, no ranges"] * 3 + ["whole"], "aaab"),
        (["page", "whole"], "ab"),
        (["other", "whole"], "ab"),
    ],
)
def test_the_file_arrives_in_spite_of(fetch, answers, asked):
    assert "".join(address for address, _ in fetch(*answers)) == asked


@pytest.mark.parametrize(
    ("later", "starts"), [(["whole"], [PIECE]), (["other", "whole"], [PIECE, 0])]
)
def test_the_next_run_goes_on_unless_the_pieces_do_not_fit(fetch, later, starts):
    with pytest.raises(UnavailableError, match="broke off"):
        fetch("drop", "hang up", "hang up", addresses="a")
    assert [start for _, start in fetch(*later)] == starts


def test_a_block_page_is_a_missing_file_and_another_file_is_an_error(fetch):
    with pytest.raises(UnavailableError, match="(?s)/a: a web page.*/b: a web page"):
        fetch("page", "page")
    with pytest.raises(ValueError, match="(?s)/a: wrong checksum.*/b: a web page"):
        fetch("other", "page")


def test_without_a_checksum_a_page_is_refused_and_no_pieces_are_joined(fetch):
    assert fetch("page", "drop", "whole", checked=False) == [("a", 0), ("b", 0), ("b", 0)]


def test_a_long_download_shows_its_progress(fetch, monkeypatch, capsys):
    fetch("whole")
    assert not capsys.readouterr().out
    monkeypatch.setattr(transfer, "PROGRESS_SECONDS", 0)
    fetch("drop", "whole")
    lines = capsys.readouterr().out.splitlines()
    assert lines[0].startswith("file: 0.1 MB of 1.0, ")
    assert lines[-1] == "file: 1.0 MB of 1.0, 0:00:00 left"
