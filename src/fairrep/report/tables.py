"""Tables of the selected points, ours beside the published values."""

from collections.abc import Mapping, Sequence
from dataclasses import dataclass

import pandas as pd

from fairrep.files import PathLike, write_csv, write_text
from fairrep.report.markup import latex, markdown
from fairrep.report.names import method_name, study_name
from fairrep.report.results import Plan, selected_summary

COLUMNS = ["dataset", "method", "metric", "mean", "sd", "seeds", "published", "status"]
METRICS = [
    *("target_accuracy", "adversary_accuracy", "adversary_delta", "majority_rate"),
    *("adversary_balanced_accuracy", "adversary_auc", "target_balanced_accuracy"),
    *("attacker_auc", "null_auc", "attacker_balanced_accuracy", "parity_gap"),
]
AUDIT = {
    "attacker_auc": "Attacker AUC",
    "null_auc": "Noise AUC",
    "attacker_balanced_accuracy": "Attacker balanced",
    "parity_gap": "Parity gap",
}
LEGEND = (
    "Test rows, mean ± sd over seeds, with the published value in brackets; accuracies in %. "
    "The columns from Attacker AUC on are the audit: the strongest of three fresh attackers, and "
    "the AUC that noise alone reaches 1 time in 20."
)


@dataclass(frozen=True)
class Layout:
    caption: str
    headings: Mapping[str, str]


LAYOUTS = {
    "table1": Layout(
        "Income on Adult with sex hidden, and credit on German with age hidden. Δ is the "
        f"adversary's distance from the majority rate. {LEGEND}",
        {"target_accuracy": "Target", "adversary_accuracy": "Adversary", "adversary_delta": "Δ"}
        | AUDIT,
    ),
    "table2": Layout(
        "Extended Yale B; [EX] swaps the training and test images. Where lighting is hidden, a "
        "constant guess gets two thirds of the 1,096 test images right, so read the balanced "
        f"column. {LEGEND}",
        {
            "target_accuracy": "Target",
            "adversary_accuracy": "Adversary",
            "adversary_balanced_accuracy": "Adversary balanced",
        }
        | AUDIT,
    ),
}


def write_table(
    name: str, points: pd.DataFrame, plan: Plan, published: pd.DataFrame, paths: Sequence[PathLike]
) -> None:
    """Write the CSV, Markdown and LaTeX `paths`, in that order."""
    summary = selected_summary(points, plan, METRICS)
    summary = summary.merge(published, how="left", on=["dataset", "method", "metric"])
    write_summary(summary[[*COLUMNS, "penalty", "setting"]], LAYOUTS[name], paths)


def write_summary(summary: pd.DataFrame, layout: Layout, paths: Sequence[PathLike]) -> None:
    rows, previous = [], None
    for (study, method), group in summary.groupby(["dataset", "method"], sort=False):
        records = group.set_index("metric")
        status = group["status"].iloc[0]
        rows.append(
            {
                "Data": "" if study == previous else study_name(study),
                "Method": method_name(method),
                **{title: _cell(records, metric) for metric, title in layout.headings.items()},
                "Status": "" if status == "ok" else status,
            }
        )
        previous = study
    table = pd.DataFrame(rows)
    table = table if table["Status"].any() else table.drop(columns="Status")
    write_csv(paths[0], summary)
    write_text(paths[1], markdown(table, layout.caption))
    write_text(paths[2], latex(table, layout.caption))


def _cell(records: pd.DataFrame, metric: str) -> str:
    if metric not in records.index:
        return "–"
    mean, sd, published = records.loc[metric, ["mean", "sd", "published"]]
    percent = metric.endswith(("accuracy", "delta", "rate"))

    def show(value: float) -> str:
        return f"{100 * value:.1f}" if percent else f"{value:.3f}"

    text = "–" if pd.isna(mean) else show(mean)
    if pd.notna(sd) and metric != "null_auc":
        text += f" ± {show(sd)}"
    return text if pd.isna(published) else f"{text} ({show(published)})"
