"""The FairGAN paper's scenarios: the selected runs, and the sweeps that chose them."""

from collections.abc import Iterable, Sequence
from pathlib import Path

import pandas as pd

from fairrep.core.files import PathLike
from fairrep.report.results import NOT_RUN, SUMMARY, summarise
from fairrep.report.tables import Layout, write_summary

SETTINGS = ["protected", "gamma", "rate", "delta"]
ABOUT = ["seed", "selected", "penalty", "steps", "shifted", *SETTINGS]
STAND_INS = "The paper does not identify its data: these data sets are our stand-ins."
SHARED = {
    "target_balanced_accuracy": "Balanced accuracy",
    "worst_column_distance": "Worst column",
    "attacker_auc": "Attacker AUC",
    "d2_balanced_accuracy": "D2",
    "label_parity_gap": "Label gap",
}
SELECTED = Layout(
    f"FairGAN and its reprogramming. {STAND_INS} Test rows, mean ± sd over seeds, accuracies in %. "
    "Worst column: the largest Kolmogorov–Smirnov or total-variation distance. Detection: a fresh "
    "real-against-generated classifier. D2: its balanced accuracy on validation rows. The noise "
    "floor compares real rows with real rows, and attacks mere noise.",
    {"target_accuracy": "Accuracy", "target_majority_rate": "Majority"}
    | SHARED
    | {
        "parity_gap": "Prediction gap",
        "correlation_difference": "Correlations",
        "detection_auc": "Detection AUC",
        "input_distance": "From input",
    },
)
SWEEPS = Layout(
    f"Every run of the sweeps, first seed. Validation rows alone choose. {STAND_INS}",
    {"target_accuracy": "Accuracy"} | SHARED,
    {"protected": "Protected", "gamma": "γ", "rate": "Rate", "delta": "δ", "part": "Rows"},
)


def write_fairgan_tables(
    files: Iterable[PathLike],
    runs: Sequence[str],
    selected_paths: Sequence[PathLike],
    sweep_paths: Sequence[PathLike],
) -> None:
    """`files` are the `RUN/scores.csv` of those of `runs` whose data could be had."""
    found = {Path(file).parent.name: pd.read_csv(file) for file in files}
    selected: list[dict] = []
    sweeps: list[dict] = []
    for run in runs:
        if run not in found:
            gap = {"dataset": run, "method": "fairgan" if run == "adult" else "fair"}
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
    write_summary(pd.DataFrame(selected), SELECTED, selected_paths)
    write_summary(pd.DataFrame(sweeps, columns=[*SUMMARY, *SWEEPS.keys]), SWEEPS, sweep_paths)
