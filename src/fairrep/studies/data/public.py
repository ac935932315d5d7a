"""Loaders of the SARL paper's data sets. Each takes the folder of its files and the seeds."""

from collections.abc import Callable, Sequence
from functools import partial
from pathlib import Path
from typing import Any

import numpy as np
import pandas as pd
from scipy.io import loadmat
from sklearn.compose import ColumnTransformer, make_column_selector, make_column_transformer
from sklearn.model_selection import train_test_split
from sklearn.pipeline import make_pipeline
from sklearn.preprocessing import FunctionTransformer, OneHotEncoder, StandardScaler

from fairrep.core.splits import FOLDS, Dataset, Rows, Split, resampled_splits
from fairrep.studies.data import authors

GAUSSIAN_MEANS = np.array([[1, 1, 0], [2, 2, 0], [2, 2.5, 0], [2.5, 3, 0]])
GAUSSIAN_SHAPES, GAUSSIAN_COLOURS = np.array([1, 1, 0, 0]), np.array([1, 0, 1, 0])
ADULT_COLUMNS = [
    *("age", "workclass", "fnlwgt", "education", "education_num", "marital_status", "occupation"),
    *("relationship", "race", "sex", "capital_gain", "capital_loss", "hours_per_week"),
    *("native_country", "income"),
]
GERMAN_AGE, GERMAN_CREDIT = 12, 20


def gaussians(folder: Path | None, seeds: Sequence[int]) -> Dataset:
    """A new draw for each seed. Shape is the target and colour is sensitive."""

    def draw(random: np.random.Generator, count: int) -> Rows:
        component = random.permutation(count) % len(GAUSSIAN_MEANS)
        x = GAUSSIAN_MEANS[component] + 0.3 * random.standard_normal((count, 3))
        return Rows.of_classes(
            x.astype(np.float32), GAUSSIAN_SHAPES[component], GAUSSIAN_COLOURS[component]
        )

    sizes = {"train": 4000, "validation": 1000, "test": 1000}
    return [
        Split(seed, {name: draw(random, count) for name, count in sizes.items()})
        for seed, random in zip(seeds, map(np.random.default_rng, seeds), strict=True)
    ]


def adult(folder: Path, seeds: Sequence[int]) -> Dataset:
    """The official split. Tuning holds out a fifth of the training rows."""
    train, test = read_adult(folder / "adult.data"), read_adult(folder / "adult.test")
    table = pd.concat([train, test], ignore_index=True)
    y, s = table.pop("income") == ">50K", table.pop("sex") == "Male"
    training, testing = np.split(np.arange(len(table)), [len(train)])
    fit, validation = train_test_split(
        training, test_size=0.2, random_state=seeds[0], stratify=(2 * y + s)[training]
    )
    encode = partial(_encoded_parts, _adult_features, table, y, s)
    final = encode(train=training, test=testing)
    return [
        Split(seeds[0], encode(train=fit, validation=validation)),
        *(Split(seed, final) for seed in seeds),
    ]


def read_adult(path: Path) -> pd.DataFrame:
    """The complete rows of `adult.data` or `adult.test`."""
    table = pd.read_csv(
        path, names=ADULT_COLUMNS, skipinitialspace=True, na_values="?", comment="|"
    ).dropna()
    return table.assign(income=table["income"].str.rstrip(".")).reset_index(drop=True)


def german(folder: Path, seeds: Sequence[int]) -> Dataset:
    """Good credit is the target, and an age over 25 is sensitive."""
    table = pd.read_csv(folder / "german.data", sep=" ", header=None)
    y, s = table.pop(GERMAN_CREDIT) == 1, table.pop(GERMAN_AGE) > 25
    encode = partial(_encoded_parts, _standard_features, table.rename(columns=str), y, s)
    return resampled_splits(encode, y.to_numpy(), s.to_numpy(), seeds)


def yaleb(
    folder: Path, seeds: Sequence[int], *, flipped: bool, exchanged: bool, as_authors: bool
) -> Dataset:
    """Identity is the target and lighting is sensitive; `flipped` reverses them.

    We standardise each pixel. The authors divide all by the largest value.
    """
    file = loadmat(folder / "yaleb.mat")
    images = [file["D_train"].T, file["D_test"].T]
    train, test = reversed(images) if exchanged else images
    both = np.vstack([train, test])
    identity, lighting = (np.unique(both[:, k], return_inverse=True)[1] for k in (-2, -1))
    y, s = (lighting, identity) if flipped else (identity, lighting)
    training, testing = np.split(np.arange(len(both)), [len(train)])
    # Shifted by the pair, so that the folds stay balanced where each pair has a single image.
    repeat = pd.DataFrame({"y": y, "s": s}).iloc[training].groupby(["y", "s"]).cumcount()
    fold = ((identity + lighting)[training] + repeat.to_numpy()) % FOLDS
    scaling = _by_largest if as_authors else lambda _: StandardScaler()
    encode = partial(_encoded_parts, scaling, both[:, :-2].astype(float), y, s)
    tuning_seed = authors.TUNING_SEED if as_authors else seeds[0]
    final = encode(train=training, test=testing)
    return [
        *(
            Split(tuning_seed, encode(train=training[fold != k], validation=training[fold == k]))
            for k in range(FOLDS)
        ),
        *(Split(seed, final) for seed in seeds),
    ]


def _encoded_parts(
    preprocessing: Callable, table: pd.DataFrame | np.ndarray, y: Any, s: Any, **rows: np.ndarray
) -> dict[str, Rows]:
    """The named sets of rows, through preprocessing that saw the `train` rows only."""
    train = table.take(rows["train"], axis=0)
    x = preprocessing(train).fit(train).transform(table).astype(np.float32)
    everything = Rows.of_classes(x, np.asarray(y), np.asarray(s))
    return {name: everything.take(chosen) for name, chosen in rows.items()}


def _by_largest(train: np.ndarray) -> FunctionTransformer:
    return FunctionTransformer(lambda x: x / train.max())


def _one_hot() -> OneHotEncoder:
    return OneHotEncoder(handle_unknown="ignore", sparse_output=False)


def _standard_features(train: pd.DataFrame) -> ColumnTransformer:
    return make_column_transformer(
        (StandardScaler(), make_column_selector(dtype_include="number")), remainder=_one_hot()
    )


def _adult_features(train: pd.DataFrame) -> ColumnTransformer:
    """Binary columns, as the authors used: one-hot categories, and quintiles of the numbers."""
    numeric = train.select_dtypes("number")
    return make_column_transformer(
        *((make_pipeline(_quintiles(numeric[name]), _one_hot()), [name]) for name in numeric),
        remainder=_one_hot(),
    )


def _quintiles(column: pd.Series) -> FunctionTransformer:
    """Zero has a bin of its own: nine in ten rows have no capital gain or loss."""
    edges = column[column > 0].quantile([0.2, 0.4, 0.6, 0.8]).dropna()
    return FunctionTransformer(partial(np.digitize, bins=np.unique([0, *edges]), right=True))


LOADERS: dict[str, Callable[..., Dataset]] = {
    "gaussians": gaussians,
    "adult": adult,
    "german": german,
    "gaussians-authors": authors.gaussians,
    "adult-authors": authors.adult,
    "german-authors": authors.german,
    "cifar100-authors": authors.cifar100,
    **{
        f"yaleb{flip}{ex}{arm}": partial(
            yaleb, flipped=bool(flip), exchanged=bool(ex), as_authors=bool(arm)
        )
        for flip in ("", "-flipped")
        for ex in ("", "-ex")
        for arm in ("", "-authors")
    },
}
