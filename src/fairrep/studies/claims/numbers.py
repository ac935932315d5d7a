"""A verdict on each published number, and whether that verdict says anything."""

from typing import Any

import pandas as pd

from fairrep.studies.choice_notes import PENALTY_OFF, seeds_without_penalty
from fairrep.studies.claims.evidence import Evidence, NotRunError
from fairrep.studies.claims.findings import VERDICTS, between
from fairrep.studies.claims.points import chosen, estimate, scored
from fairrep.studies.names import AUTHORS, method_name, study_name
from fairrep.studies.results import NOT_RUN

# Small test sets get the wider default: one standard error on German is 2.5 points.
TOLERANCE, TOLERANCES = 0.03, {"adult": 0.015}
COUNTED, CONSTANT, REPEAT = "yes", "a constant encoder matches it", "Δ repeats the adversary"
UNKNOWN = "Cause unknown."
KEYS = ["dataset", "method", "metric"]
# In %. Low and High are over seeds and test rows both.
VALUES = [
    *("Published", "Ours", "Low", "High", "Seeds low", "Seeds high"),
    *("Tolerance", "Constant", "Our preprocessing"),
]


def judge_numbers(
    evidence: Evidence, published: pd.DataFrame, causes: pd.DataFrame
) -> pd.DataFrame:
    """`causes` has what is known about some numbers. It is shown only where we miss one."""
    known = causes.set_index(KEYS)["cause"].to_dict()
    rows = []
    for study, method, metric, value in published[[*KEYS, "published"]].to_numpy():
        row = {"dataset": study + AUTHORS, "method": method, "metric": metric}
        row |= {"Data": study_name(study), "Method": method_name(method), "Published": value}
        row |= {"Measure": metric.replace("_", " "), "Tolerance": TOLERANCES.get(study, TOLERANCE)}
        row |= {"Cause": "", "Counted": ""}
        row |= _judged(evidence, row) | {
            "Our preprocessing": _mean(evidence, study, method, metric)
        }
        if row["Verdict"] == PENALTY_OFF:
            row["Cause"] = "Validation rows chose no penalty, so this is not that method."
        elif row["Verdict"] not in (VERDICTS[True], NOT_RUN):
            cell = metric.replace("delta", "accuracy")
            row["Cause"] = known.get((study, method, cell), UNKNOWN)
        rows.append(row)
    columns = ["Verdict", "Counted", "Data", "Method", "Measure", *VALUES, "Cause", *KEYS]
    table = pd.DataFrame(rows, columns=columns)
    return table.assign(**(100 * table[VALUES].astype(float)).round(4))


def _judged(evidence: Evidence, number: dict[str, Any]) -> dict[str, Any]:
    metric, published, tolerance = number["metric"], number["Published"], number["Tolerance"] + 1e-9
    try:
        runs = chosen(evidence, number["dataset"], number["method"])
        ours = estimate(runs, metric)
    except NotRunError:
        return {"Verdict": NOT_RUN}
    # The paper scored these same test rows, so only the seeds can move us against its value.
    over_seeds = estimate(runs, metric, rows=False)
    close = between("", over_seeds - published, -tolerance, tolerance).holds
    if metric == "adversary_delta":
        constant, counted = (
            (runs["constant_adversary_accuracy"] - runs["majority_rate"]).abs(),
            REPEAT,
        )
    else:
        constant = runs[f"constant_{metric}"]
        counted = CONSTANT if abs(constant.mean() - published) <= tolerance else COUNTED
    off = seeds_without_penalty(scored(evidence, number["dataset"], number["method"]))
    return {
        "Verdict": PENALTY_OFF if off else VERDICTS[close],
        "Counted": counted,
        "Ours": ours.value,
        "Low": ours.low,
        "High": ours.high,
        "Seeds low": over_seeds.low,
        "Seeds high": over_seeds.high,
        "Constant": constant.mean(),
    }


def _mean(evidence: Evidence, study: str, method: str, metric: str) -> float:
    try:
        return chosen(evidence, study, method)[metric].mean()
    except NotRunError:
        return float("nan")
