"""The replication report: verdicts first, then everything that they rest on."""

from collections.abc import Mapping, Sequence
from pathlib import Path
from typing import Any

import pandas as pd
import yaml
from markdown_it import MarkdownIt

from fairrep.core.files import PathLike, write_text
from fairrep.report import provenance
from fairrep.report.outputs import output_named
from fairrep.report.rendering import render
from fairrep.report.tables import read_shown
from fairrep.report.verdict_tables import shown_claims, shown_numbers
from fairrep.studies.claims.numbers import CONSTANT, COUNTED, REPEAT
from fairrep.studies.claims.sarl import SARLS
from fairrep.studies.claims.verdicts import (
    NOT_TESTABLE,
    tally_claims,
    tally_numbers,
    tally_uncounted,
)
from fairrep.studies.names import method_name, study_name
from fairrep.studies.results import NOT_RUN, sound

NUMBERS = {
    COUNTED: "Counted",
    CONSTANT: "Not counted: a constant encoder matches them",
    REPEAT: "Not counted: Δ repeats the adversary's cell",
    "": "Not run",
}


def write_report(
    path: PathLike,
    *,
    claims: pd.DataFrame,
    numbers: pd.DataFrame,
    agreement: PathLike,
    points: pd.DataFrame,
    outputs: Sequence[PathLike],
    backbone: PathLike | None,
    missing: Sequence[Path],
    config: Mapping[str, Any],
    deviations: Path,
) -> None:
    """`outputs` are the files of all tables and figures; `missing`, notes on failed downloads."""
    page = render(
        "replication.html",
        tallies=[tally_numbers(numbers), tally_uncounted(numbers), tally_claims(claims)],
        statements=_statements(claims),
        agreement=agreement,
        claims={paper: shown_claims(rows) for paper, rows in claims.groupby("Paper", sort=False)},
        numbers={
            title: shown_numbers(rows)
            for reason, title in NUMBERS.items()
            if len(rows := numbers[numbers["Counted"] == reason])
        },
        missing=[note.read_text() for note in missing],
        sections=_sections([Path(file) for file in outputs]),
        backbone=pd.read_csv(backbone).to_numpy().tolist() if backbone else [],
        findings=_audit_findings(points),
        deviations=_as_section(deviations),
        provenance=[
            provenance.setting(deviations.parents[1]),
            provenance.checksums(Path("data/downloads")),
            provenance.costs(Path("logs/costs")),
        ],
        config=yaml.safe_dump(dict(config), default_flow_style=None),
    )
    write_text(path, page)


def _statements(claims: pd.DataFrame) -> dict[str, dict[str, list[str]]]:
    """For each paper and verdict, the claims that got it."""
    tested = claims[~claims["Verdict"].isin([NOT_RUN, NOT_TESTABLE])]
    return {
        paper: rows.groupby("Verdict")["Claim"].agg(list).sort_index(ascending=False).to_dict()
        for paper, rows in tested.groupby("Paper", sort=False)
    }


def _sections(files: Sequence[Path]) -> list[dict[str, Any]]:
    sections: dict[str, dict[str, Any]] = {}
    for file in files:
        section = sections.setdefault(file.stem, {"output": output_named(file.stem)})
        if file.suffix == ".json":
            section["caption"], section["cells"] = read_shown(file)
        elif file.suffix == ".png":
            section["picture"] = file
    return list(sections.values())


def _above_noise(runs: pd.DataFrame) -> bool:
    pairs = {"attacker_auc": "null_auc", "worst_group_auc": "null_worst_group_auc"}
    return any((runs[found] - runs[noise]).mean() > 0 for found, noise in pairs.items())


def _audit_findings(points: pd.DataFrame) -> pd.DataFrame:
    chosen = sound(points)[lambda runs: runs["selected"].astype(bool)]
    chosen = chosen[chosen["method"].isin([*SARLS, "leace", "guarded"])]
    chosen = chosen[chosen.reindex(columns=["attacker_auc"])["attacker_auc"].notna()]
    rows = [
        {
            "Data": study_name(study),
            "Method": method_name(method),
            "Target accuracy": f"{runs['target_accuracy'].mean():.1%}",
            "Paper's adversary, AUC": f"{runs['adversary_auc'].mean():.3f}",
            "Strongest attacker, AUC": f"{runs['attacker_auc'].mean():.3f}",
            "Noise": f"{runs['null_auc'].mean():.3f}",
            "Worst group, AUC": f"{runs['worst_group_auc'].mean():.3f}",
            "Its noise": f"{runs['null_worst_group_auc'].mean():.3f}",
            "Finding": "leaks" if _above_noise(runs) else "no leak found",
        }
        for (study, method), runs in chosen.groupby(["dataset", "method"], sort=False)
    ]
    return pd.DataFrame(rows)


def _as_section(path: Path) -> str:
    """A page of the manual as HTML, each heading one level down. HTML in it stays text."""
    markdown = MarkdownIt("commonmark", {"html": False})
    tokens = markdown.parse(path.read_text(encoding="utf-8"))
    for token in tokens:
        if token.type in ("heading_open", "heading_close"):
            token.tag = f"h{int(token.tag[1]) + 1}"
    return markdown.renderer.render(tokens, markdown.options, {})
