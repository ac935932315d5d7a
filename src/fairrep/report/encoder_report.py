"""The page that `fairrep fit` writes beside an encoder."""

import math
from collections.abc import Sequence
from pathlib import Path

import pandas as pd

from fairrep.core.files import atomic, write_text
from fairrep.encoders.search import Candidate
from fairrep.leakage.audit import AuditResult
from fairrep.report.page import bullets, element, page, picture, table
from fairrep.report.style import GUIDE, look_of, new_figure
from fairrep.studies.names import method_name

COVERAGE = (
    "The attackers are logistic regression, a two-layer network and boosted trees. They saw only "
    "the embedding, and learned from a part of the test rows. One with more labelled rows, other "
    "data about the same people, or a better model may do better.",
    "The figures hold for rows like these. Audit again when the population changes.",
    "Each sensitive column is checked alone, not in combination with the others or within the "
    "target's classes. With several classes the budget holds for their mean, not for each.",
    "This is a measurement, not a proof, and not anonymity: a row may still be recognised.",
)


def draw_front(
    candidates: Sequence[Candidate],
    chosen: Candidate,
    max_auc: float,
    before: AuditResult,
    path: Path,
) -> None:
    figure, (axes,) = new_figure(1, 1, (5.5, 3.3))
    classes = math.isnan(before.target_r2)

    def position(candidate: Candidate) -> tuple[float, float]:
        return candidate.aucs.max(), candidate.gain + 0.5 * classes

    for method in dict.fromkeys(candidate.method for candidate in candidates):
        points = [position(one) for one in candidates if one.method == method]
        axes.plot(*zip(*points, strict=True), label=method_name(method), **look_of(method))
    axes.plot(
        *position(chosen), "o", markersize=13, color="black", fillstyle="none", label="Chosen"
    )
    axes.axvline(0.5, linestyle="--", label="Chance", **GUIDE)
    axes.axvspan(0.5, max_auc, color="0.9", zorder=0, label="Within the budget")
    axes.set(
        title="Candidates on validation rows; upper left is best",
        xlabel="Strongest attacker's AUC",
        ylabel="Target AUC" if classes else "Target R²",
    )
    axes.legend()
    with atomic(path) as scratch:
        figure.savefig(scratch, dpi=130)


def write_report(
    path: Path,
    name: str,
    max_auc: float,
    before: AuditResult,
    after: AuditResult,
    notes: Sequence[str],
    front: Path,
    method: str,
) -> None:
    holds_rows = method == "kernel-sarl"
    write_text(
        path,
        page(
            "What this encoder hides",
            element(
                "p", f"{name} was the most useful encoder within an attacker AUC of {max_auc}."
            ),
            element("h2", f"Before and after, on {after.rows:,} rows that chose nothing"),
            table(
                pd.DataFrame({"Before": _measures(before), "After": _measures(after)}).reset_index(
                    names=""
                )
            ),
            *([element("h2", "Notes"), bullets(*notes)] if notes else []),
            element("h2", "The trade-off"),
            picture(front, "Each candidate's usefulness against its strongest attacker"),
            element("h2", "What this covers"),
            bullets(
                *COVERAGE,
                "The encoder's file holds training rows: share it as you would share them."
                if holds_rows
                else "The encoder's file holds weights, column statistics and the names of common "
                "categories, but no training rows.",
            ),
        ),
    )


def _measures(result: AuditResult) -> pd.Series:
    values = {
        "Target accuracy": result.target_accuracy,
        "Target balanced accuracy": result.target_balanced_accuracy,
        "Target R²": result.target_r2,
    }
    for found in result.findings:
        score = "AUC" if found.categorical else "R²"
        exposed = found.leak.worst_class if found.leak.worst_class > found.leak.score else math.nan
        values |= {
            f"{found.name}: strongest attacker's {score}": found.leak.score,
            f"{found.name}: the same on the most exposed class": exposed,
            f"{found.name}: {score} that noise alone reaches 1 time in 20": found.null,
            f"{found.name}: attacker's balanced accuracy": found.leak.balanced_accuracy,
            f"{found.name}: parity gap of the target's predictions": found.parity_gap,
        }
    return pd.Series(values).dropna().map("{:.3f}".format)
