"""Atomic writes: a reader sees the old file or the whole new one, never a part."""

import os
import re
import shutil
import socket
import time
import zlib
from collections.abc import Iterable, Iterator, Sequence
from contextlib import ExitStack, contextmanager, suppress
from pathlib import Path
from tempfile import TemporaryDirectory
from typing import TYPE_CHECKING

if TYPE_CHECKING:
    import pandas as pd

PathLike = str | os.PathLike[str]
PARTIAL = re.compile(r"\.partial-(\d{1,9})-([0-9a-f]{8}-)?.+")  # the writer's process and machine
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
    """Yield a scratch path with the same name, which becomes `path` if the block succeeds.

    Without `force`, a file that is there by then stays, and that is an error.
    """
    final = Path(path)
    with _workspace(final.parent) as folder:
        scratch = folder / final.name
        scratch.touch()
        mode = scratch.stat().st_mode
        yield scratch
        scratch.chmod(mode)  # safetensors makes its files private, whatever the umask
        _publish(scratch, final, force)


@contextmanager
def together(paths: Sequence[Path], *, force: bool) -> Iterator[list[Path]]:
    """As `atomic`, for files of one folder that belong together. One left unwritten is removed.

    A failure leaves all the old files, and not even a kill leaves an old one beside a new one.
    """
    with _workspace(paths[0].parent) as new, _workspace(paths[0].parent) as old:
        yield [new / path.name for path in paths]
        with ExitStack() as undo:
            for path in reversed(paths):
                if force and path.is_file():
                    undo.callback(path.replace(old / path.name).replace, path)
            for path in paths:
                if (new / path.name).exists():
                    _publish(new / path.name, path, force=False)
                    undo.callback(path.unlink)
            undo.pop_all()


def write_text(path: PathLike, text: str) -> None:
    with atomic(path) as scratch:
        scratch.write_text(text, encoding="utf-8")


def write_csv(path: PathLike, table: pd.DataFrame) -> None:
    with atomic(path) as scratch:
        table.to_csv(scratch, index=False, float_format="%.10g")


@contextmanager
def _workspace(parent: Path) -> Iterator[Path]:
    """A folder, so that it also holds whatever a library writes on the side."""
    parent.mkdir(parents=True, exist_ok=True)
    for path in parent.glob(".partial-*"):
        with suppress(OSError):  # somebody else's, or gone since
            if _is_abandoned(path):
                (shutil.rmtree if path.is_dir() else os.unlink)(path)
    prefix = f".partial-{os.getpid()}-{_machine()}"
    with TemporaryDirectory(prefix=prefix, dir=parent, ignore_cleanup_errors=True) as folder:
        yield Path(folder)


def _publish(scratch: Path, final: Path, force: bool) -> None:
    if not force:
        with suppress(OSError):  # the name is taken, or the file system has no hard links
            final.hardlink_to(scratch)  # unlike a rename, it never replaces
            return
        require_absent(final, force)
    scratch.replace(final)


def _is_abandoned(path: Path) -> bool:
    """Whether its writer has ended or, where that cannot be known, has long been silent."""
    if not (owner := PARTIAL.fullmatch(path.name)):
        return False
    if owner[2] == _machine() and _ended(int(owner[1])):
        return True
    latest = max(one.lstat().st_mtime for one in [path, *path.glob("*")])
    return time.time() - latest > ABANDONED_AFTER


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
