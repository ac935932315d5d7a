"""CIFAR-100 from its binary archive, in an order that does not depend on the archive's."""

import hashlib
import tarfile
from dataclasses import dataclass
from pathlib import Path, PurePosixPath

import numpy as np

from fairrep.core.files import PathLike

RECORD_BYTES = 2 + 3 * 32 * 32
VALIDATION_EVERY = 10


@dataclass(frozen=True)
class Images:
    pixels: np.ndarray  # (n, 3, 32, 32) uint8
    coarse: np.ndarray
    fine: np.ndarray


def read_cifar_folder(folder: PathLike) -> dict[str, Images]:
    return read_cifar(Path(folder) / "cifar-100-binary.tar.gz")


def read_cifar(archive: PathLike) -> dict[str, Images]:
    """The `train`, `validation` and `test` images. A tenth of each fine class is validation."""
    records = {}
    with tarfile.open(archive, "r|*") as tar:
        for member in tar:
            name = PurePosixPath(member.name).name
            if name in ("train.bin", "test.bin") and (stream := tar.extractfile(member)):
                records[name] = _in_canonical_order(name, stream.read())
    if absent := {"train.bin", "test.bin"} - records.keys():
        raise ValueError(f"{archive} lacks {sorted(absent)}; it must be CIFAR-100's binary version")
    train = records["train.bin"]
    held_out = np.zeros(len(train), dtype=bool)
    held_out[np.argsort(train[:, 1], kind="stable")[::VALIDATION_EVERY]] = True
    return {
        "train": _images(train[~held_out]),
        "validation": _images(train[held_out]),
        "test": _images(records["test.bin"]),
    }


def _in_canonical_order(name: str, content: bytes) -> np.ndarray:
    if not content or len(content) % RECORD_BYTES:
        raise ValueError(f"{name} is not a whole number of {RECORD_BYTES}-byte CIFAR-100 records")
    records = np.frombuffer(content, dtype=np.uint8).reshape(-1, RECORD_BYTES)
    # Sorting by digest is a fixed shuffle; sorting by content would order images by colour.
    digests = [hashlib.sha256(record.data).digest() for record in records]
    return records[sorted(range(len(records)), key=digests.__getitem__)]


def _images(records: np.ndarray) -> Images:
    return Images(
        pixels=records[:, 2:].copy().reshape(-1, 3, 32, 32),
        coarse=records[:, 0].astype(np.int64),
        fine=records[:, 1].astype(np.int64),
    )
