"""What `fairrep fit` says of an encoder: in the terminal, as JSON, and on a page to sign."""

import datetime
import math
from collections.abc import Callable, Sequence
from dataclasses import asdict, dataclass
from importlib import metadata
from pathlib import Path
from typing import Any

import pandas as pd

from fairrep.encoders.assessment import Assessment
from fairrep.encoders.budgeted import BudgetedEncoder
from fairrep.leakage.certificate import Certificate
from fairrep.leakage.verdict import UNDECIDED, list_groups
from fairrep.report.encoder_front import draw_front, point_name
from fairrep.report.rendering import render
from fairrep.studies.data.checksums import sha256
from fairrep.studies.names import METHODS
from fairrep.tabular.labelled import Labelled

MEASURES = {
    "target_accuracy": "Target accuracy",
    "target_balanced_accuracy": "Target balanced accuracy",
    "target_auc": "Target AUC",
    "target_r2": "Target R²",
    "parity_gap": "Parity gap of the predictions",
    "worst_group_auc": "An attacker's AUC on the worst group",
}
MOST_GROUPS_SHOWN = 40


@dataclass(frozen=True)
class EncoderReport:
    encoder: BudgetedEncoder
    method: str
    table: Path
    labelled: Labelled
    notes: Sequence[str]
    failure: str  # why there was nothing to judge
    command: Callable[[dict[str, Any]], str]  # the fit's, with changes of parameters

    @property
    def assessment(self) -> Assessment | None:
        return self.encoder.assessment_

    @property
    def certificate(self) -> Certificate | None:
        return getattr(self.encoder, "certificate_", None)

    @property
    def met(self) -> bool:
        return bool(self.assessment and self.assessment.verdict.met)

    def statement(self) -> str:
        """The verdict and, if there is one, the guarantee, in plain words."""
        if not self.assessment:
            return f"No encoder was made, as {self.failure}."
        verdict = self.assessment.verdict
        if not verdict.met:
            return verdict.reason
        targets, sensitive = self.labelled.attributes()
        hidden = " or ".join(
            f"{'group' if one.classes else 'band'} of {one.name}" for one in sensitive
        )
        same = " and ".join(one.name if one.classes else f"band of {one.name}" for one in targets)
        given = self.encoder.criterion == "given-target"
        among = f"among rows with the same {same}, " if given else ""
        limit = (
            f"can tell any {hidden} from the rest with an AUC above "
            f"{verdict.sufficient_budget:g} (0.5 is guessing)"
        )
        if self.certificate:
            gap = math.ceil(1000 * self.certificate.gap_bound) / 10
            promise = (
                f"Certified: for independent rows like these, at 95% confidence, {among}nobody "
                f"who sees only a row's output {limit}, and no model built on the output gives an "
                f"answer over {gap:g} percentage points more often to one of them than to another."
            )
        else:
            promise = (
                f"Audited, not certified: for rows like these, at 95% confidence, {among}none of "
                f"our attackers {limit}. A better attacker may."
            )
        waived = f" This says nothing of {list_groups(verdict.waived)}." if verdict.waived else ""
        return f"The budget is an AUC of {verdict.budget:g}. {promise}{waived}"

    def text(self) -> str:
        if not self.assessment:
            return self.statement()
        found = self.assessment
        lines = [
            f"Verdict: met. {self.statement()}" if self.met else found.refusal(self.command),
            "",
            f"{self._name()}, on {found.rows['held_out']:,} held-out rows:",
            self._before_and_after().set_index("").rename_axis(None).to_string(),
        ]
        if found.proxies:
            strongest = [f"{name} ({auc:.2f})" for name, auc in list(found.proxies.items())[:3]]
            lines.append(f"The columns that tell most on their own: {', '.join(strongest)}.")
        return "\n".join(lines)

    def facts(self, saved: Path | None) -> dict[str, Any]:
        found, certificate, features = self.assessment, self.certificate, self.encoder.features_
        facts: dict[str, Any] = {
            "verdict": found.verdict.state if found else UNDECIDED,
            "met": self.met,
            "statement": self.statement(),
            "max_auc": self.encoder.max_auc,
            "criterion": self.encoder.criterion,
            "auc_bound": certificate and certificate.auc_bound,
            "gap_bound": certificate and certificate.gap_bound,
            "certificate": certificate and asdict(certificate),
            "file": self.table.name,
            "file_sha256": sha256(self.table),
            "targets": list(self.labelled.targets),
            "sensitive": list(self.labelled.sensitive),
            "inputs": [column.name for column in features.columns] if features else [],
            "date": datetime.datetime.now(datetime.UTC).date().isoformat(),
            "version": metadata.version("fairrep"),
            "command": self.command({}),
            "encoder_sha256": saved and sha256(saved),
        }
        if not found:
            return facts
        return facts | {
            "rows": found.rows,
            "rows_needed": found.rows_needed,
            "groups_in_the_way": found.verdict.in_the_way,
            "waived": found.verdict.waived,
            "ways_on": [] if self.met else [self.command(one) for one in found.ways_on().values()],
            "chosen": {"method": self.method, **asdict(found.chosen)},
            "candidates": [{"method": self.method, **asdict(point)} for point in found.front],
            "before": found.before,
            "after": found.after,
            "proxies": found.proxies,
            "target_alone_auc": found.target_alone_auc,
            "unsafe_targets": found.unsafe_targets,
            "error_rates": found.errors.to_dict("records"),
        }

    def write(self, page: Path, front: Path, facts: dict[str, Any]) -> None:
        context = {"report": self, "facts": facts, "found": self.assessment, "front": front}
        if self.assessment:
            draw_front(self.assessment, front)
            context |= {"name": self._name(), "tables": self._tables(self.assessment)}
        page.write_text(render("encoder.html", **context), encoding="utf-8")

    def _name(self) -> str:
        assert self.assessment
        return f"{METHODS[self.method]} with {point_name(self.assessment.chosen)}"

    def _before_and_after(self) -> pd.DataFrame:
        assert self.assessment
        stages = pd.DataFrame({"Before": self.assessment.before, "After": self.assessment.after})
        shown = stages.loc[list(MEASURES)].astype(float).dropna(how="all").rename(MEASURES)
        return shown.map(_number).reset_index(names="")

    def _tables(self, found: Assessment) -> dict[str, pd.DataFrame]:
        groups = found.groups.nlargest(MOST_GROUPS_SHOWN, "upper")
        limit = "No attacker exceeds" if self.certificate else "Our attackers stay below"
        return {
            "before_and_after": self._before_and_after(),
            "groups": pd.DataFrame(
                {
                    "Group, against the rest": groups["group"],
                    "Rows on the smaller side": groups["rows"].map("{:,}".format),
                    "AUC before": groups["before"].map(_number),
                    "AUC after": groups["auc"].map(_number),
                    limit: groups["upper"].map(_limit),
                }
            ),
            "front": pd.DataFrame(
                {
                    "Point": number,
                    "Options": " ".join(
                        f"--{name} {value:g}" for name, value in point.settings.items()
                    ),
                    "Target explained": f"{point.gain:.1%}",
                    "Accuracy": _number(point.accuracy),
                    "Budget needed": _limit(point.bound),
                    "": "chosen" if point.settings == found.chosen.settings else "",
                }
                for number, point in enumerate(found.front, 1)
            ),
            "proxies": pd.DataFrame(
                {"Column": list(found.proxies), "AUC": list(map(_number, found.proxies.values()))}
            ),
            "errors": _error_table(found.errors),
        }


def _error_table(errors: pd.DataFrame) -> pd.DataFrame:
    """A row per target and group, with each rate before and after in one cell."""
    keys = ["target", "group", "rows"]
    before, after = (
        errors[errors["stage"] == stage].drop(columns="stage").set_index(keys).map(_number)
        for stage in ("before", "after")
    )
    cells = (before + " → " + after).replace("– → –", "–").reset_index()
    return cells.rename(columns=lambda name: name.replace("_", " ").capitalize())


def _number(value: float) -> str:
    return "–" if math.isnan(value) else f"{value:z.3f}"


def _limit(value: float) -> str:
    """Rounded up, as a bound must be."""
    return _number(value if math.isnan(value) else min(1, math.ceil(round(1000 * value, 6)) / 1000))
