"""Tables for the FairGAN paper. Our copy lacks its data section, so these are our stand-ins."""

from collections.abc import Callable, Mapping
from pathlib import Path
from typing import Any

import numpy as np
import pandas as pd

from fairrep.core.files import PathLike
from fairrep.core.messages import require_columns
from fairrep.studies.data.public import read_adult

Parts = dict[str, pd.DataFrame]  # train, validation and test rows
JUVENILE = ["juv_fel_count", "juv_misd_count", "juv_other_count"]
GRADUATE_YEARS = 13


def candidates(folder: Path) -> Parts:
    table = pd.read_csv(folder / "aug_train.csv").drop(columns=["enrollee_id", "city"])
    table = table[table["gender"].isin(["Male", "Female"])]
    years = pd.to_numeric(table["experience"].replace({"<1": "0", ">20": "21"}))
    return _split(table.assign(experience=years.astype("Int64")))


def compas(folder: Path) -> Parts:
    """ProPublica's filter, and two races. The file's names and birth dates are never read."""
    kept = ["age", "priors_count", "c_charge_degree", "race", "sex", "two_year_recid"]
    filters = ["days_b_screening_arrest", "is_recid", "score_text"]
    table = pd.read_csv(folder / "compas-scores-two-years.csv", usecols=kept + filters + JUVENILE)
    table = table[
        table["days_b_screening_arrest"].between(-30, 30)
        & (table["is_recid"] != -1)
        & (table["c_charge_degree"] != "O")
        & table["score_text"].notna()
        & table["race"].isin(["African-American", "Caucasian"])
    ]
    return _split(table[kept].assign(juvenile_count=table[JUVENILE].sum(axis=1)))


def adult(folder: Path) -> Parts:
    """The official test rows, and a fifth of the training rows for validation."""
    train = read_adult(folder / "adult.data")
    held_out = np.random.default_rng(0).permutation(len(train)) % 5 == 0
    parts = {"train": train[~held_out], "validation": train[held_out]}
    return _renumbered(parts | {"test": read_adult(folder / "adult.test")})


def graduates(parts: Parts) -> Parts:
    """Adult's shifted population: those with a bachelor's degree or more."""
    return _renumbered(
        {name: one[one["education_num"] >= GRADUATE_YEARS] for name, one in parts.items()}
    )


def load_parts(folder: PathLike, entry: Mapping[str, Any]) -> Parts:
    """The table that a config entry names, without the columns that it leaves out."""
    parts = TABLES[entry["data"]](Path(folder))
    require_columns(parts["train"], *entry["without"])
    return {name: table.drop(columns=entry["without"]) for name, table in parts.items()}


def _split(table: pd.DataFrame) -> Parts:
    """60/20/20, the same for all seeds: the frozen source must never have seen a test row."""
    fifth = np.random.default_rng(0).permutation(len(table)) % 5
    return _renumbered(
        {"train": table[fifth > 1], "validation": table[fifth == 1], "test": table[fifth == 0]}
    )


def _renumbered(parts: Parts) -> Parts:
    return {name: table.reset_index(drop=True) for name, table in parts.items()}


TABLES: dict[str, Callable[[Path], Parts]] = {
    "candidates": candidates,
    "compas": compas,
    "adult": adult,
}
