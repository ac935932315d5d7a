"""What `fairrep repair` says of a table: in the terminal, as JSON, and on a page."""

import datetime
from collections.abc import Sequence
from dataclasses import dataclass
from importlib import metadata
from pathlib import Path
from typing import Any

import pandas as pd

from fairrep.leakage.findings import AuditResult
from fairrep.leakage.verdict import list_groups
from fairrep.report.rendering import render
from fairrep.studies.data.checksums import sha256
from fairrep.synthesis.repair.changes import changes_of
from fairrep.synthesis.repair.release import Release, audit_table

ROWS_BEFORE = 10_000  # the original leaks so plainly that few rows show it
MOST_GROUPS_SHOWN, MOST_COLUMNS_PRINTED = 40, 20
ROLES = {"given": "given", "innocent": "tells nothing", "repaired": "repaired"}


@dataclass(frozen=True)
class RepairReport:
    release: Release
    before: AuditResult
    changes: pd.DataFrame
    table: Path
    notes: Sequence[str]

    @classmethod
    def of(cls, release: Release, table: Path, notes: Sequence[str]) -> RepairReport:
        before = audit_table(release.plan, release.before, 0, ROWS_BEFORE)
        return cls(release, before, changes_of(release), table, notes)

    def statement(self) -> str:
        verdict, plan = self.release.verdict, self.release.plan
        hidden = " or ".join(
            f"{'band' if one.numeric else 'group'} of {one.name}" for one in plan.sensitive
        )
        among = f"among rows that are alike in {' and '.join(plan.given)}, " if plan.given else ""
        waived = f" This says nothing of {list_groups(verdict.waived)}." if verdict.waived else ""
        return (
            f"The budget is an AUC of {verdict.budget:g}. Audited, not certified: at 95% "
            f"confidence, {among}none of our attackers can tell any {hidden} from the rest with an "
            f"AUC above {verdict.sufficient_budget:g} (0.5 is guessing). A better attacker may."
            f"{waived}"
        )

    def text(self) -> str:
        old, new = self.before.worst_group_auc, self.release.audit.worst_group_auc
        more = len(self.changes) - MOST_COLUMNS_PRINTED
        return "\n".join(
            [
                f"Verdict: met. {self.statement()}",
                f"The attackers' best AUC on any group: {old:.3f} before, {new:.3f} after.",
                "",
                self._columns()[:MOST_COLUMNS_PRINTED].to_string(index=False),
                *([f"The report has {more} more columns."] if more > 0 else []),
            ]
        )

    def facts(self, written: Path) -> dict[str, Any]:
        release, plan = self.release, self.release.plan
        names = ("rows", "attacker_auc", "worst_group_auc", "null_worst_group_auc")
        return {
            "verdict": release.verdict.state,
            "met": release.verdict.met,
            "certified": False,
            "statement": self.statement(),
            "max_auc": release.verdict.budget,
            "auc_upper": release.verdict.bound,
            "before": {name: getattr(self.before, name) for name in names},
            "after": {name: getattr(release.audit, name) for name in names},
            "rows": len(release.after.sheet),
            "sensitive": [one.name for one in plan.sensitive],
            "given": plan.given,
            "kept": plan.kept,
            "left_out": plan.left_out,
            "waived": release.verdict.waived,
            "columns": self.changes.to_dict("records"),
            "file": self.table.name,
            "file_sha256": sha256(self.table),
            "out_sha256": sha256(written),
            "date": datetime.datetime.now(datetime.UTC).date().isoformat(),
            "version": metadata.version("fairrep"),
        }

    def write(self, page: Path, facts: dict[str, Any]) -> None:
        tables = {
            "attackers": self._attackers(),
            "groups": self._groups(),
            "columns": self._columns(),
        }
        text = render("repair.html", facts=facts, tables=tables, notes=self.notes)
        page.write_text(text, encoding="utf-8")

    def _columns(self) -> pd.DataFrame:
        changes = self.changes
        cells = {
            "Column": changes["column"],
            "Treated as": changes["role"].map(ROLES),
            "AUC before": changes["auc_before"].map(_figure),
            "AUC after": changes["auc_after"].map(_figure),
            "Cells changed": changes["changed"].map("{:.1%}".format),
            "Ranks moved": changes["rank_shift"].map("{:.1%}".format, "ignore").fillna(""),
            "Distance": changes["distance"].map(_figure),
        }
        return pd.DataFrame(cells)

    def _attackers(self) -> pd.DataFrame:
        sides = [
            pd.DataFrame([one.leak.scores for one in result.findings]).max()
            for result in (self.before, self.release.audit)
        ]
        # Which columns get an attacker of their own differs between the two tables.
        sides = [
            one.groupby(one.index.str.replace(r"^text of .*", "text", regex=True), sort=False).max()
            for one in sides
        ]
        return _side_by_side(sides).rename_axis("Attacker").reset_index()

    def _groups(self) -> pd.DataFrame:
        before, after = (
            pd.concat([one.limits for one in result.findings]).set_index("group")
            for result in (self.before, self.release.audit)
        )
        worst = after.sort_values("upper", ascending=False)[:MOST_GROUPS_SHOWN]
        cells = _side_by_side([before["auc"].reindex(worst.index), worst["auc"]])
        cells.insert(0, "Rows", worst["rows"].map("{:,}".format))
        cells["Upper limit"] = worst["upper"].map(_figure)
        return cells.rename_axis("Group").reset_index()


def _side_by_side(sides: list[pd.Series]) -> pd.DataFrame:
    return pd.concat(sides, axis=1, keys=["AUC before", "AUC after"]).map(_figure)


def _figure(value: float) -> str:
    return "" if pd.isna(value) else f"{value:.3f}"
