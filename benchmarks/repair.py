"""`Repair` beside other ways to take a sensitive attribute out of a whole table."""

import warnings
from collections.abc import Callable
from functools import partial
from typing import NamedTuple

import numpy as np
import pandas as pd
from guarded import parts_of
from harness import folder_of, in_new_process, peak_megabytes, publish, report_alone, timed
from judges import accuracy_and_gap, leak, matrices, worst_column

from fairrep import Repair, audit
from fairrep.studies.data.stand_ins import compas
from fairrep.tabular.example import loans


class Part(NamedTuple):
    x: pd.DataFrame
    y: pd.Series
    s: pd.Series


Repaired = list[pd.DataFrame]  # the rows of the fit, and new ones


def repairs() -> None:
    # Imports are not timed.
    import fairlearn.preprocessing  # noqa: F401

    import fairrep.encoders.methods.leace  # noqa: F401

    for data in ("Adult", "Dutch census", "COMPAS, two races"):
        train, test = _parts(data)
        for name, method in METHODS.items():
            with warnings.catch_warnings(action="ignore"):
                seconds, (seen, new) = timed(partial(method, train, test))
            accuracy, gap = accuracy_and_gap(seen, train.y, new, test.y, test.s)
            cells = [
                f"{audit(seen, None, train.s).worst_group_auc:.3f}",
                f"{leak(seen, train.s):.3f} / {leak(new, test.s):.3f}",
                *_changes(train.x, seen),
                f"{accuracy:.1%}",
                f"{gap:.3f}",
                f"{seconds:.1f} s",
            ]
            publish("| Data | Repair |", [data, name], cells)


def _parts(data: str) -> list[Part]:
    if data.startswith("COMPAS"):
        train, validation, test = compas(folder_of("compas")).values()
        tables = pd.concat([train, validation], ignore_index=True), test
        return [Part(one, one.pop("two_year_recid"), one.pop("race")) for one in tables]
    parts = [Part(x, pd.Series(y, x.index), s["sex"]) for x, y, s in parts_of(data)]
    codes = data == "Dutch census"
    return [
        one._replace(x=one.x.astype(str).map("code {}".format)) if codes else one for one in parts
    ]


def _changes(old: pd.DataFrame, new: pd.DataFrame) -> list[str]:
    if list(old) != list(new):
        return ["a matrix", ""]
    categories = list(old.select_dtypes(exclude="number"))
    unchanged = np.mean(old[categories].to_numpy() == new[categories].to_numpy())
    return [f"{unchanged:.1%}", f"{worst_column(old, new):.3f}"]


def _ours(train: Part, test: Part) -> Repaired:
    """With its audit of the rows of the fit. New rows are shown as they come, unchecked."""
    repair = Repair().fit(train.x, sensitive_features=train.s)
    return [
        repair.transform(x, sensitive_features=s, check_rows=False) for x, _, s in (train, test)
    ]


def _linear_inputs(train: Part, test: Part) -> list[tuple[np.ndarray, np.ndarray]]:
    xs = matrices(train.x, test.x)
    spreads = np.maximum(xs[0].std(0), 1e-3)
    groups = [(part.s == train.s.iloc[0]).to_numpy(dtype=float) for part in (train, test)]
    return [(x / spreads, s) for x, s in zip(xs, groups, strict=True)]


def _correlation_remover(train: Part, test: Part) -> Repaired:
    from fairlearn.preprocessing import CorrelationRemover

    tables = [np.column_stack([s, x]) for x, s in _linear_inputs(train, test)]
    remover = CorrelationRemover(sensitive_feature_ids=[0]).fit(tables[0])
    return [pd.DataFrame(remover.transform(table)) for table in tables]


def _leace(train: Part, test: Part) -> Repaired:
    import torch

    from fairrep.encoders.methods.leace import LeaceEraser

    parts = [list(map(torch.from_numpy, part)) for part in _linear_inputs(train, test)]
    eraser = LeaceEraser.fit(*parts[0])
    return [pd.DataFrame(eraser(x).numpy()) for x, _ in parts]


def _quantile_repair(train: Part, test: Part) -> Repaired:
    """Each cell keeps its rank within its group (Feldman et al., 2015). Ties are broken at random,
    which makes every column, a category too, tell nothing alone."""
    random = np.random.default_rng(0)

    def repaired(name: str, part: Part) -> np.ndarray:
        known, cells, ranks = (
            train.x[name].to_numpy(),
            part.x[name].to_numpy(),
            np.zeros(len(part.x)),
        )
        for group in train.s.unique():
            own, rows = np.sort(known[train.s == group]), (part.s == group).to_numpy()
            low, high = (np.searchsorted(own, cells[rows], side) for side in ("left", "right"))
            ranks[rows] = random.uniform(low, high) / len(own)
        return np.sort(known)[(ranks * len(known)).astype(int).clip(max=len(known) - 1)]

    return [pd.DataFrame({name: repaired(name, one) for name in one.x}) for one in (train, test)]


METHODS: dict[str, Callable[[Part, Part], Repaired]] = {
    "none": lambda train, test: [train.x, test.x],
    "CorrelationRemover": _correlation_remover,
    "LEACE": _leace,
    "quantiles, column by column": _quantile_repair,
    "fairrep": _ours,
}


def _measured_repair(count: int) -> tuple[float, int]:
    table = loans(count).drop(columns="repaid")
    sex, before = table.pop("sex"), peak_megabytes()
    seconds, _ = timed(lambda: Repair().fit_transform(table, sensitive_features=sex))
    return seconds, peak_megabytes() - before


def scale() -> None:
    for count in (250_000, 1_000_000, 4_000_000):
        seconds, megabytes = in_new_process(_measured_repair, count)
        work = f"`Repair`, {count:,} rows of the example, with its audit"
        report_alone(work, seconds, f"{megabytes} MB beyond the data")
