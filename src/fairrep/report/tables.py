"""Tables of the selected points, ours beside the published values."""

import json
from collections.abc import Sequence
from functools import partial
from pathlib import Path

import pandas as pd

from fairrep.core.files import PathLike, write_csv, write_text
from fairrep.report.captions import data_sentence, spread
from fairrep.report.markup import latex, markdown
from fairrep.report.outputs import Table
from fairrep.studies.names import AUTHORS, Names, study_name
from fairrep.studies.results import NOT_RUN, Plan, selected_summary, sweep_summary

COLUMNS = ["dataset", "method", "metric", "mean", "sd", "seeds", "published", "status"]
METRICS = [
    *("target_accuracy", "adversary_accuracy", "adversary_delta", "majority_rate"),
    *("adversary_balanced_accuracy", "adversary_auc", "target_balanced_accuracy"),
    *("attacker_auc", "null_auc", "attacker_balanced_accuracy", "parity_gap"),
    *("worst_group_auc", "null_worst_group_auc", "auc_bound"),
]


def write_table(
    layout: Table,
    points: pd.DataFrame,
    plan: Plan,
    names: Names,
    published: pd.DataFrame,
    paths: Sequence[PathLike],
) -> None:
    if layout.rows == "sweep":
        summary = sweep_summary(points.assign(status="ok"), list(layout.headings))
    elif layout.rows == "penalties":
        summary = pd.concat(
            selected_summary(points.assign(selected=points[flag]), plan, METRICS).assign(point=flag)
            for flag in ("unpenalised", "selected")
        ).sort_index(kind="stable")
    else:
        summary = selected_summary(points, plan, METRICS)
        both_arms = pd.concat([published, published.assign(dataset=published["dataset"] + AUTHORS)])
        summary = summary.merge(both_arms[["dataset", "method", "metric", "published"]], how="left")
    write_summary(summary, layout, names, paths)


def write_summary(
    summary: pd.DataFrame, layout: Table, names: Names, paths: Sequence[PathLike]
) -> None:
    """Write the CSV, Markdown, LaTeX and JSON `paths`, in that order."""
    summary = summary.reindex(columns=[*COLUMNS, *summary.columns.difference(COLUMNS)])
    rows, previous = [], None
    groups = summary.groupby(["dataset", "method", *layout.keys], sort=False, dropna=False)
    for (study, method, *keys), group in groups:
        records = group.set_index("metric")
        remarks = group.iloc[0].reindex(["status", "note"]).dropna()
        rows.append(
            {
                "Data": "" if study == previous else study_name(study),
                "Method": names.method(method),
                **dict(zip(layout.keys.values(), map(_key, keys), strict=True)),
                **{title: _cell(records, metric) for metric, title in layout.headings.items()},
                "Status": "; ".join(remark for remark in remarks if remark not in ("", "ok")),
            }
        )
        previous = study
    table = pd.DataFrame(rows or [{"Status": NOT_RUN}])
    table = table if table["Status"].any() else table.drop(columns="Status")
    brackets = (
        ", with the published value in brackets" if summary["published"].notna().any() else ""
    )
    caption = layout.caption.format(
        data=data_sentence(summary, names), spread=spread(summary), published=brackets
    )
    write_csv(paths[0], summary)
    write_text(paths[1], markdown(table, caption))
    write_text(paths[2], latex(table, caption, Path(paths[2]).stem))
    shown = {"caption": caption, "rows": table.to_dict("records")}
    write_text(paths[3], json.dumps(shown, ensure_ascii=False, indent=1))


def read_shown(path: PathLike) -> tuple[str, pd.DataFrame]:
    """The caption and the cells of a table's JSON file."""
    shown = json.loads(Path(path).read_text(encoding="utf-8"))
    return shown["caption"], pd.DataFrame(shown["rows"])


def _key(value: str | float) -> str:
    return "" if pd.isna(value) else value if isinstance(value, str) else f"{value:g}"


def show_value(value: float, metric: str) -> str:
    if metric.endswith(("accuracy", "delta", "rate")):
        return f"{100 * value:z.1f}"
    return f"{value:.{6 if metric == 'objective_gap' else 3}f}"


def _cell(records: pd.DataFrame, metric: str) -> str:
    if metric not in records.index:
        return "–"
    mean, sd, published = records.loc[metric, ["mean", "sd", "published"]]
    show = partial(show_value, metric=metric)
    text = "–" if pd.isna(mean) else show(mean)
    if pd.notna(sd) and not metric.startswith("null_"):
        text += f" ± {show(sd)}"
    return text if pd.isna(published) else f"{text} ({show(published)})"
