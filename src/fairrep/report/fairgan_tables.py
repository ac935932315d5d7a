"""The FairGAN paper's scenarios: the selected runs, and the sweeps that chose them."""

from collections.abc import Iterable, Sequence

import pandas as pd

from fairrep.core.files import PathLike
from fairrep.report.outputs import FAIRGAN, FAIRGAN_SWEEPS
from fairrep.report.tables import write_summary
from fairrep.studies.fairgan.files import read_runs
from fairrep.studies.names import Names
from fairrep.studies.results import NOT_RUN, SUMMARY, summarise

SETTINGS = ["protected", "gamma", "rate", "delta"]
ABOUT = ["seed", "selected", "penalty", "steps", "shifted", *SETTINGS]


def write_fairgan_tables(
    files: Iterable[PathLike],
    runs: Sequence[str],
    selected_paths: Sequence[PathLike],
    sweep_paths: Sequence[PathLike],
) -> None:
    """`files` are the scores of those of `runs` whose data could be had."""
    found = read_runs(files)
    selected: list[dict] = []
    sweeps: list[dict] = []
    for run in runs:
        if run not in found:
            gap = {"dataset": run, "method": "fairgan-paper" if run == "adult" else "fair-paper"}
            selected.append(gap | {"metric": "target_balanced_accuracy", "status": NOT_RUN})
            continue
        scores = found[run].reindex(columns=found[run].columns.union(ABOUT, sort=False))
        metrics = [name for name in scores.select_dtypes("number") if name not in ABOUT]
        scores["dataset"] = scores["shifted"].notna().map({False: run, True: f"{run}-graduates"})
        keys = ["dataset", "method", "part", *SETTINGS]
        for (chosen, *key), group in scores.groupby(["selected", *keys], sort=False, dropna=False):
            (selected if chosen else sweeps).extend(
                dict(zip(keys, key, strict=True)) | record
                for record in summarise(group, metrics)
                if record["seeds"]
            )
    write_summary(pd.DataFrame(selected), FAIRGAN, Names(), selected_paths)
    write_summary(
        pd.DataFrame(sweeps, columns=[*SUMMARY, *FAIRGAN_SWEEPS.keys]),
        FAIRGAN_SWEEPS,
        Names(),
        sweep_paths,
    )
