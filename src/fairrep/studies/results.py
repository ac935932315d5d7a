"""The studies' result files as one table, and its summary over seeds."""

from collections.abc import Iterable, Mapping, Sequence
from pathlib import Path
from typing import Any

import pandas as pd

from fairrep.core.files import PathLike
from fairrep.studies.choice_notes import choice_note
from fairrep.studies.selection import FAILED

Plan = Mapping[str, Sequence[str]]  # the methods of each study that an output is to show
NOT_RUN = "not run"
SUMMARY = ["dataset", "method", "metric", "mean", "sd", "seeds", "status"]


def read_points(paths: Iterable[PathLike]) -> pd.DataFrame:
    """Join `STUDY/METHOD/points.csv` files: a row per point and seed."""
    tables = [
        pd.read_csv(file).assign(dataset=file.parts[-3], method=file.parts[-2])
        for file in map(Path, paths)
    ]
    if not tables:
        columns = ["dataset", "method", "seed", "setting", "penalty", "status", "selected"]
        return pd.DataFrame(columns=[*columns, "unpenalised"])
    return pd.concat(tables, ignore_index=True)


def sound(points: pd.DataFrame) -> pd.DataFrame:
    return points[~points["status"].isin(FAILED)]


def summarise(runs: pd.DataFrame, metrics: Sequence[str]) -> list[dict[str, Any]]:
    """Mean and spread of one point over its seeds. Failed runs are counted, not averaged."""
    unusual = runs.loc[runs["status"] != "ok", "status"].value_counts()
    status = "; ".join(f"{count} of {len(runs)} {name}" for name, count in unusual.items())
    values = sound(runs).reindex(columns=list(metrics))
    return [
        {
            "metric": metric,
            "mean": column.mean(),
            "sd": column.std(),
            "seeds": column.count(),
            "status": status or "ok",
        }
        for metric, column in values.items()
    ]


def selected_summary(points: pd.DataFrame, plan: Plan, metrics: Sequence[str]) -> pd.DataFrame:
    """The long table of each planned method's selected point, with a status where there is none."""
    records = []
    for study, methods in plan.items():
        for method in methods:
            runs = points[(points["dataset"] == study) & (points["method"] == method)]
            chosen = runs[runs["selected"].astype(bool)]
            about = {
                "dataset": study,
                "method": method,
                "penalty": " ".join(f"{value:g}" for value in chosen["penalty"].unique()),
                "setting": " ".join(chosen["setting"].unique()),
                "note": choice_note(runs),
            }
            if runs.empty:
                about["status"] = NOT_RUN
            elif (runs["status"] == "crashed").all():
                about["status"] = "crashed"
            elif chosen.empty:
                about["status"] = "every setting failed"
            records += [record | about for record in summarise(chosen, metrics)]
    return pd.DataFrame(records, columns=[*SUMMARY, "penalty", "setting", "note"])


def sweep_summary(points: pd.DataFrame, metrics: Sequence[str]) -> pd.DataFrame:
    """The long table of every point; `lam` is λ, or the method's own penalty."""
    keys = ["dataset", "method", "setting", "lam"]
    records = [
        dict(zip(keys, key, strict=True)) | record
        for key, runs in points.rename(columns={"penalty": "lam"}).groupby(keys, sort=False)
        for record in summarise(runs, metrics)
    ]
    return pd.DataFrame(records, columns=[*SUMMARY, "lam", "setting"])
