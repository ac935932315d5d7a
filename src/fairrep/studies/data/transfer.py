"""One file over HTTP, with progress. It goes on where an earlier attempt or run stopped."""

import time
from collections.abc import Iterable
from datetime import timedelta
from http import HTTPStatus
from pathlib import Path

import requests
from urllib3.exceptions import HTTPError, MaxRetryError

TIMEOUT_SECONDS = (10, 30)  # to connect, and between bytes
PAUSES = (0.5, 2.0, 10.0)  # after each attempt in a row that gets no further
PROGRESS_SECONDS = 10


class UnavailableError(Exception):
    """A file cannot be had now."""


def transfer(url: str, part: Path, name: str, *, resume: bool) -> str:
    """Complete the file `part`, and return the content type that the server gave it."""
    furthest, setbacks, answered = _size(part), 0, False
    while True:
        start = _size(part) if resume else 0
        # Ranges count the bytes as they are sent, so these must be the file's own.
        headers = {"Accept-Encoding": "identity"} | ({"Range": f"bytes={start}-"} if start else {})
        try:
            with requests.get(url, headers=headers, stream=True, timeout=TIMEOUT_SECONDS) as answer:
                answered, status = True, answer.status_code
                if start and status == HTTPStatus.REQUESTED_RANGE_NOT_SATISFIABLE:
                    return ""  # nothing is left to send
                if answer.ok:
                    with part.open("ab" if status == HTTPStatus.PARTIAL_CONTENT else "wb") as file:
                        file.writelines(_with_progress(answer, name, file.tell()))
                    return answer.headers.get("Content-Type", "")
            reason = f"HTTP {status}"
            if status < 500 and status not in (408, 429):
                raise UnavailableError(reason)
        except (requests.RequestException, HTTPError) as error:
            reason = f"the transfer broke off ({type(error).__name__})"
            # No connection at all: a machine without a network should not wait for every file.
            if not answered and any(isinstance(cause, MaxRetryError) for cause in error.args):
                raise UnavailableError(f"no answer ({type(error).__name__})") from error
        if resume and _size(part) > furthest:
            furthest, setbacks = _size(part), 0
        if setbacks == len(PAUSES):
            raise UnavailableError(reason)
        time.sleep(PAUSES[setbacks])
        setbacks += 1


def _with_progress(answer: requests.Response, name: str, start: int) -> Iterable[bytes]:
    """Whole lines, because downloads run side by side and their output is often a log."""
    length, received = answer.raw.length_remaining, 0
    began = shown = time.monotonic()
    for chunk in answer.raw.stream(1 << 16, decode_content=False):
        yield chunk
        received += len(chunk)
        if (now := time.monotonic()) - shown >= PROGRESS_SECONDS:
            shown, line = now, f"{name}: {(start + received) / 1e6:.1f} MB"
            if length:
                left = timedelta(seconds=round((now - began) * (length - received) / received))
                line += f" of {(start + length) / 1e6:.1f}, {left} left"
            print(line, flush=True)


def _size(path: Path) -> int:
    return path.stat().st_size if path.exists() else 0
