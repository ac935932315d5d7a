"""Each folder of downloads records its files' checksums, and is checked again before use."""

import hashlib
import json
from collections.abc import Iterable
from pathlib import Path

from fairrep.core.files import PathLike, write_text

CHECKSUMS = "checksums.json"


def sha256(path: Path) -> str:
    with path.open("rb") as file:
        return hashlib.file_digest(file, "sha256").hexdigest()


def record(folder: PathLike, names: Iterable[str]) -> None:
    digests = {name: sha256(Path(folder, name)) for name in names}
    write_text(Path(folder, CHECKSUMS), json.dumps(digests, indent=2))


def checked(folder: PathLike) -> Path:
    if not Path(folder, CHECKSUMS).exists():
        raise FileNotFoundError(f"{folder} could not be downloaded; the run's last lines say why")
    for name, digest in json.loads(Path(folder, CHECKSUMS).read_text()).items():
        if not (path := Path(folder, name)).exists() or sha256(path) != digest:
            raise ValueError(
                f"{path} has changed since its download. Run `rm -r {folder}` and try again."
            )
    return Path(folder)
