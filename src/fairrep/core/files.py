"""Atomic writes: a reader sees the old file or the whole new one, never a part."""

import os
import re
import secrets
import socket
import time
import zlib
from collections.abc import Iterable, Iterator, Sequence
from contextlib import contextmanager, suppress
from pathlib import Path
from typing import TYPE_CHECKING

if TYPE_CHECKING:
    import pandas as pd

PathLike = str | os.PathLike[str]
PARTIAL = re.compile(r"\.partial-(\d+)-([0-9a-f]{8}-)?.+")  # the writer's process and machine
ABANDONED_AFTER = 24 * 3600  # seconds without a write


def require_absent(path: PathLike, force: bool, inputs: Iterable[PathLike] = ()) -> None:
    """`force` lets a file be replaced, unless it is one of the `inputs` under any name."""
    path = Path(path)
    if path.exists() and any(map(path.samefile, inputs)):
        raise ValueError(f"{path} is an input and would be lost; choose another output")
    if os.path.lexists(path) and not force:
        raise FileExistsError(f"{path} exists; pass --force to replace it")


@contextmanager
def atomic(path: PathLike, *, force: bool = True) -> Iterator[Path]:
    """Yield a scratch path with the same suffix, which becomes `path` if the block succeeds.

    Without `force`, a file that is there by then stays, and that is an error.
    """
    final = Path(path)
    _prepare(final.parent)
    scratch = _scratch_name(final)
    try:
        scratch.touch()
        mode = scratch.stat().st_mode
        yield scratch
        scratch.chmod(mode)  # safetensors makes its files private, whatever the umask
        _publish(scratch, final, force)
    finally:
        scratch.unlink(missing_ok=True)


@contextmanager
def together(paths: Sequence[Path], *, force: bool) -> Iterator[list[Path]]:
    """As `atomic`, for files of one folder that belong together. One left unwritten is removed.

    A failure leaves all the old files, and not even a kill leaves an old one beside a new one.
    """
    scratches = list(map(_scratch_name, paths))
    old = {path: _scratch_name(path) for path in reversed(paths)}
    placed = []
    _prepare(paths[0].parent)
    try:
        yield scratches
        for path, aside in old.items():
            if force and path.is_file():
                path.replace(aside)
        for path, scratch in zip(paths, scratches, strict=True):
            if scratch.exists():
                _publish(scratch, path, force=False)
                placed.append(path)
    except BaseException:
        for path in placed:
            path.unlink()
        for path, aside in old.items():
            if aside.exists():
                aside.replace(path)
        raise
    else:
        scratches += old.values()
    finally:
        for scratch in scratches:
            scratch.unlink(missing_ok=True)


def write_text(path: PathLike, text: str) -> None:
    with atomic(path) as scratch:
        scratch.write_text(text, encoding="utf-8")


def write_csv(path: PathLike, table: "pd.DataFrame") -> None:
    with atomic(path) as scratch:
        table.to_csv(scratch, index=False, float_format="%.10g")


def _scratch_name(final: Path) -> Path:
    owner = f"{os.getpid()}-{_machine()}{secrets.token_hex(3)}"
    return final.with_name(f".partial-{owner}-{final.name[-50:]}")


def _publish(scratch: Path, final: Path, force: bool) -> None:
    if not force:
        with suppress(OSError):  # the name is taken, or the file system has no hard links
            final.hardlink_to(scratch)  # unlike a rename, it never replaces
            return
        require_absent(final, force)
    scratch.replace(final)


def _prepare(folder: Path) -> None:
    """Make the folder, and remove what killed runs left in it."""
    folder.mkdir(parents=True, exist_ok=True)
    for path in folder.glob(".partial-*"):
        if owner := PARTIAL.fullmatch(path.name):
            with suppress(OSError):  # somebody else's, or gone since
                # A rename keeps the time of the last write, but not that of the last change.
                idle = time.time() - path.stat().st_ctime
                if idle > ABANDONED_AFTER or (owner[2] == _machine() and _ended(int(owner[1]))):
                    path.unlink()


def _machine() -> str:
    """Where this process's number has a meaning: not on another host, nor in a container."""
    processes = Path("/proc/self/ns/pid")
    place = f"{socket.gethostname()} {processes.exists() and processes.stat().st_ino}"
    return f"{zlib.crc32(place.encode()):08x}-"


def _ended(process: int) -> bool:
    try:
        if os.name == "posix":  # elsewhere, signal 0 is no mere question
            os.kill(process, 0)
    except ProcessLookupError:
        return True
    return False
