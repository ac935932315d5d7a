"""The SARL authors' own files, with their splits and scaling. Each file holds a row per column."""

from collections.abc import Sequence
from pathlib import Path

import numpy as np
from scipy.io import loadmat

from fairrep.core.folds import stratified_folds
from fairrep.core.splits import FEW_ROWS, FOLDS, Dataset, Rows, Split

# The settings that the authors do not give are chosen once, so `seeds` repeat one experiment.
TUNING_SEED = 0
ADULT_SEX = [71, 72]
GERMAN_SHUFFLE, GERMAN_TRAINING_ROWS = 1, 700
# The coarse class of each of CIFAR-100's fine classes. The authors' files hold only the fine one.
COARSE_CODES = """
     4  1 14  8  0  6  7  7 18  3  3 14  9 18  7 11  3  9  7 11  6 11  5 10  7
     6 13 15  3 15  0 11  1 10 12 14 16  9 11  5  5 19  8  8 15 13 14 17 18 10
    16  4 17  4  2  0 17  4 18 17 10  3  2 12 12 16 12  1  9 19  2 10  0  1 16
    12  9 13 15 13 16 19  2  4  6 19  5  5  8 19 18  1  2 15  6  0 17  8 14 13
"""
COARSE = np.array(COARSE_CODES.split(), dtype=int)


def gaussians(folder: Path, seeds: Sequence[int]) -> Dataset:
    train, test = (
        _labelled(loadmat(folder / f"sarl-gaussians-{part}.mat")[f"Data_{part}_n"].T)
        for part in ("train", "test")
    )
    return _splits(train, test, seeds)


def adult(folder: Path, seeds: Sequence[int]) -> Dataset:
    """Without the two columns of sex: with them, the published raw adversary would be 100%."""
    file = loadmat(folder / "sarl-adult.mat")
    train, test = (
        _scaled(
            np.delete(file[f"X{end}"].T, ADULT_SEX, axis=1), file[f"Y{end}"][0], file[f"S{end}"][0]
        )
        for end in ("", "_test")
    )
    return _splits(train, test, seeds)


def german(folder: Path, seeds: Sequence[int]) -> Dataset:
    """Age stays among the features, as the authors have it."""
    rows = _labelled(loadmat(folder / "sarl-german.mat")["Data"].T)
    order = np.random.RandomState(GERMAN_SHUFFLE).permutation(len(rows.x))
    train, test = map(rows.take, np.split(order, [GERMAN_TRAINING_ROWS]))
    return _splits(train, test, seeds)


def cifar100(folder: Path, seeds: Sequence[int]) -> Dataset:
    """The features of their ResNet-110."""
    files = (loadmat(folder / f"cifar-100-{part}.mat") for part in ("train", "test"))
    train, test = (
        _scaled(file["features"], COARSE[fine := file["labels"].ravel().astype(int)], fine)
        for file in files
    )
    return _splits(train, test, seeds)


def _labelled(table: np.ndarray) -> Rows:
    """The features, then y, then s."""
    return _scaled(table[:, :-2], table[:, -2], table[:, -1])


def _scaled(x: np.ndarray, y: np.ndarray, s: np.ndarray) -> Rows:
    """The authors divide each file by its own largest value, the test file too."""
    return Rows.of_classes(np.ascontiguousarray(x / x.max(), dtype=np.float32), y, s)


def _splits(train: Rows, test: Rows, seeds: Sequence[int]) -> Dataset:
    """Tuning folds of the training rows, all five on small data; then the authors' split."""
    fold = stratified_folds([train.s[0].values, train.y[0].values], FOLDS, TUNING_SEED)
    folds = [
        {"train": train.take(fold != k), "validation": train.take(fold == k)}
        for k in range(FOLDS if len(fold) < FEW_ROWS else 1)
    ]
    return [
        *(Split(TUNING_SEED, parts) for parts in folds),
        *(Split(seed, {"train": train, "test": test}) for seed in seeds),
    ]
