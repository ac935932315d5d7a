"""Tables of the selected points, ours beside the published values."""

from collections.abc import Mapping, Sequence
from dataclasses import dataclass, field

import pandas as pd

from fairrep.core.files import PathLike, write_csv, write_text
from fairrep.report.markup import latex, markdown
from fairrep.report.names import method_name, study_name
from fairrep.report.results import NOT_RUN, Plan, selected_summary, sweep_summary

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
BRACKETS = ", with the published value in brackets"
LEGEND = (
    f"Test rows, mean ± sd over seeds{BRACKETS}; accuracies in %. "
    "The columns from Attacker AUC on are the audit: the strongest of three fresh attackers, and "
    "the AUC that noise alone reaches 1 time in 20."
)


@dataclass(frozen=True)
class Layout:
    caption: str
    headings: Mapping[str, str]  # of the metrics that the readable table shows
    keys: Mapping[str, str] = field(default_factory=dict)  # of settings that tell its rows apart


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
    "ssgd-gap": Layout(
        "SSGD's training objective, with predictor and adversary refitted by least squares, less "
        "SARL's optimum without a ridge; mean ± sd over seeds.",
        {"objective_gap": "Gap", "j_y": "Target's loss", "j_s": "Adversary's loss"},
        {"lam": "λ"},
    ),
    "penalties": Layout(
        "Each trained baseline at its selected penalty and with the penalty off, under the "
        "paper's protocol. Test rows, mean ± sd over seeds; accuracies in %.",
        {
            "target_accuracy": "Target",
            "adversary_auc": "Adversary AUC",
            "parity_gap": "Parity gap",
        },
        {"point": "Point", "penalty": "Penalty"},
    ),
}
OWN_STUDY = Layout(
    f"Each method at the setting that validation rows chose. {LEGEND.replace(BRACKETS, '')}",
    {"target_accuracy": "Target", "adversary_accuracy": "Adversary", "majority_rate": "Majority"}
    | AUDIT,
)


def write_table(
    name: str, points: pd.DataFrame, plan: Plan, published: pd.DataFrame, paths: Sequence[PathLike]
) -> None:
    """Write the CSV, Markdown and LaTeX `paths`, in that order."""
    layout = LAYOUTS.get(name, OWN_STUDY)
    if name == "ssgd-gap":
        summary = sweep_summary(points.assign(status="ok"), list(layout.headings))
    elif name == "penalties":
        summary = pd.concat(
            selected_summary(points.assign(selected=points[flag]), plan, METRICS).assign(point=flag)
            for flag in ("unpenalised", "selected")
        ).sort_index(kind="stable")
    else:
        summary = selected_summary(points, plan, METRICS)
        summary = summary.merge(published[["dataset", "method", "metric", "published"]], how="left")
    write_summary(summary, layout, paths)


def write_summary(summary: pd.DataFrame, layout: Layout, paths: Sequence[PathLike]) -> None:
    summary = summary.reindex(columns=[*COLUMNS, *summary.columns.difference(COLUMNS)])
    rows, previous = [], None
    groups = summary.groupby(["dataset", "method", *layout.keys], sort=False, dropna=False)
    for (study, method, *keys), group in groups:
        records = group.set_index("metric")
        status = group["status"].iloc[0]
        rows.append(
            {
                "Data": "" if study == previous else study_name(study),
                "Method": method_name(method),
                **dict(zip(layout.keys.values(), map(_key, keys), strict=True)),
                **{title: _cell(records, metric) for metric, title in layout.headings.items()},
                "Status": "" if status == "ok" else status,
            }
        )
        previous = study
    table = pd.DataFrame(rows or [{"Status": NOT_RUN}])
    table = table if table["Status"].any() else table.drop(columns="Status")
    write_csv(paths[0], summary)
    write_text(paths[1], markdown(table, layout.caption))
    write_text(paths[2], latex(table, layout.caption))


def _key(value: str | float) -> str:
    return "" if pd.isna(value) else value if isinstance(value, str) else f"{value:g}"


def _cell(records: pd.DataFrame, metric: str) -> str:
    if metric not in records.index:
        return "–"
    mean, sd, published = records.loc[metric, ["mean", "sd", "published"]]
    digits = 6 if metric == "objective_gap" else 3
    percent = metric.endswith(("accuracy", "delta", "rate"))

    def show(value: float) -> str:
        return f"{100 * value:.1f}" if percent else f"{value:.{digits}f}"

    text = "–" if pd.isna(mean) else show(mean)
    if pd.notna(sd) and metric != "null_auc":
        text += f" ± {show(sd)}"
    return text if pd.isna(published) else f"{text} ({show(published)})"
