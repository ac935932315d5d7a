"""The parts of a caption that depend on what was run."""

from collections.abc import Sequence

import pandas as pd

from fairrep.studies.names import Names, study_name
from fairrep.studies.results import NOT_RUN


def data_sentence(summary: pd.DataFrame, names: Names) -> str:
    """The planned studies that have results in a long table, and then those that have none."""
    run = set(summary.loc[summary["status"] != NOT_RUN, "dataset"])
    described = [text for study, text in names.descriptions.items() if study in run]
    absent = [study_name(study) for study in names.descriptions if study not in run]
    sentences = []
    if described:
        sentences.append(f"Predicting {_listed(described)}.")
    if absent:
        sentences.append(f"Not run: {_listed(absent)}.")
    return " ".join(sentences)


def spread(summary: pd.DataFrame) -> str:
    """How many seeds are behind the means of a long table."""
    counts = summary.groupby("dataset")["seeds"].max()
    counts = counts[counts > 0].astype(int)
    if counts.empty:
        return "no results"
    if counts.max() == 1:
        return "one seed"
    fewest = f"{counts.min()} to " if counts.min() < counts.max() else ""
    return f"mean ± sd over {fewest}{counts.max()} seeds"


def _listed(items: Sequence[str]) -> str:
    return f"{'; '.join(items[:-1])}; and {items[-1]}" if len(items) > 2 else ", and ".join(items)
