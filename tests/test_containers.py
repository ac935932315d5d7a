"""Rows and labels mean the same in whatever they are kept."""

import unicodedata

import numpy as np
import pandas as pd
import polars as pl
import pyarrow as pa
import pytest
import torch

from fairrep import SARL, Guarded, audit, load
from fairrep.core.labels import Attribute, Labels, read_attributes
from fairrep.tabular.example import loans
from fairrep.tabular.people import people_from

X = loans(300)
Y, S = X.pop("repaid"), X.pop("sex")
CODES = np.array([2, 0, 1, 1, 0, 2])
CONTAINERS = {
    "list": list,
    "iterator": iter,
    "tensor": torch.tensor,
    "list of tensors": lambda codes: list(torch.tensor(codes)),
    "list of batches of one": lambda codes: list(torch.tensor(codes).split(1)),
    "series of tensors": lambda codes: pd.Series(list(torch.tensor(codes)), dtype=object),
    "list of arrays": lambda codes: list(map(np.array, codes)),
    "dict": lambda codes: {"s": list(torch.tensor(codes))},
    "index": pd.Index,
    "categorical": lambda codes: pd.Categorical(codes / 4),
    "arrow": pa.array,
    "arrow-backed": lambda codes: pd.Series(codes, dtype="int8[pyarrow]"),
    "polars": lambda codes: pl.Series(codes.astype(str)),
}


@pytest.mark.parametrize("kind", CONTAINERS)
def test_labels_and_people_are_the_same_in_any_container(kind):
    (found,) = read_attributes(CONTAINERS[kind](CODES), "s", 6)
    assert (found.classes, list(found.values)) == (3, list(CODES))
    assert list(people_from(CONTAINERS[kind](CODES), 6)) == [0, 1, 2, 2, 1, 0]


def test_labels_that_look_alike_are_one_class():
    labels = ["é", unicodedata.normalize("NFD", "é"), "F", " Ｆ", "f"]
    assert list(read_attributes(labels, "s", 5)[0].values) == [2, 2, 0, 0, 1]


def test_many_integers_are_a_quantity_unless_they_count_classes():
    ages = np.arange(18, 78)
    with pytest.warns(UserWarning, match="read as a quantity"):
        (age,) = read_attributes(ages, "s", 60)
    np.testing.assert_allclose(age.in_units(age.values), ages)
    with pytest.warns(UserWarning, match="read as classes"):
        assert read_attributes(ages - 18, "s", 60)[0].classes == 60
    some_classes = Labels([Attribute("s", ages, 100)]).for_fit()
    for given in (pd.Categorical(ages), ages.astype(str), some_classes):
        assert read_attributes(given, "s", 60)[0].classes == 60


def test_one_index_in_two_orders_is_refused():
    z = (S == "male").to_frame().sample(frac=1, random_state=0)
    for call in (
        lambda: audit(z, Y, S),
        lambda: audit(z.to_numpy(), Y, S[::-1]),
        lambda: SARL().fit(X[::-1], Y, sensitive_features=S),
        lambda: Guarded().fit(X, Y, sensitive_features=S, groups=X["age"][::-1]),
    ):
        with pytest.raises(ValueError, match="same index in another order"):
            call()
    fresh = z.sort_index()[100:].reset_index(drop=True)  # another index: paired by position
    assert audit(fresh, Y[100:], S[100:]).attacker_auc == 1


@pytest.mark.parametrize("encoder", [SARL(), Guarded(None)], ids=repr)
def test_polars_and_arrow_frames_with_text(encoder):
    expected = encoder.fit(X, Y, sensitive_features=S).transform(X)
    for frame in (pl.from_pandas(X), pa.table(X), X.convert_dtypes(dtype_backend="pyarrow")):
        encoder.fit(frame, pl.from_pandas(Y), sensitive_features=S)
        np.testing.assert_array_equal(encoder.transform(frame), expected)


def test_a_first_gap_in_a_numeric_frame_becomes_the_mean(tmp_path):
    numbers = X.select_dtypes("number")
    SARL().fit(numbers, Y, sensitive_features=S).save(tmp_path / "encoder")
    encoder = load(tmp_path / "encoder")
    filled = encoder.transform(numbers.assign(income=numbers["income"].mean()))
    np.testing.assert_allclose(encoder.transform(numbers.assign(income=np.nan)), filled)
    assert not np.allclose(encoder.transform(numbers), filled)


def test_an_array_stands_for_numbered_columns_only():
    x = X.select_dtypes("number").assign(constant=1).to_numpy()
    frame = pd.DataFrame(x).add_prefix("face")
    encoder = Guarded(None).fit(frame, Y, sensitive_features=S)
    np.testing.assert_array_equal(encoder.transform(x), encoder.transform(frame))
    with pytest.raises(ValueError, match="the fit had 5 columns"):
        encoder.transform(x[:, :4])
    with pytest.raises(ValueError, match="needs a data frame"):
        encoder.fit(X, Y, sensitive_features=S).transform(x)
