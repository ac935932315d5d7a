"""The replication report: verdicts first, then everything that they rest on."""

import re
from collections.abc import Mapping, Sequence
from pathlib import Path
from typing import Any

import pandas as pd
import yaml

from fairrep.core.files import PathLike, write_text
from fairrep.report import provenance
from fairrep.report.claims import SARLS, Evidence, judge_claims, judge_numbers
from fairrep.report.markup import read_markdown
from fairrep.report.names import method_name, study_name
from fairrep.report.page import bullets, element, folded, page, picture, table
from fairrep.report.results import sound

TITLES = {
    "table1": "Table 1: Adult and German",
    "table2": "Table 2: Yale B",
    "figure4": "Figure 4: the Gaussians and their embedding",
    "figure5a": "Figure 5a: the trade-off on the Gaussians",
    "figure5b": "Figure 5b: the trade-off on CIFAR-100",
    "bounds": "The path and its bounds",
    "fronts": "All methods against the strongest attacker",
    "fairgan": "FairGAN and its reprogramming",
    "fairgan-sweeps": "FairGAN's sweeps",
    "ssgd-gap": "SSGD's distance from the optimum",
    "penalties": "The baselines with and without their penalty",
}
LONG_TABLES = {"fairgan-sweeps", "ssgd-gap", "penalties"}


def write_report(
    path: PathLike,
    points: pd.DataFrame,
    outputs: Sequence[PathLike],
    backbone: PathLike | None,
    published: pd.DataFrame,
    missing: Sequence[PathLike],
    config: Mapping[str, Any],
    checkout: Path,
) -> None:
    """`outputs` are the files of all tables and figures; `missing`, notes on failed downloads."""
    files = [Path(output) for output in outputs]
    tables = [
        pd.read_csv(file)
        for file in files
        if file.parent.name == "tables" and file.name in ("table1.csv", "table2.csv", "fairgan.csv")
    ]
    empty = pd.DataFrame(columns=["dataset", "method", "metric", "mean"])
    evidence = Evidence(points, pd.concat(tables) if tables else empty)
    claims, numbers = judge_claims(evidence), judge_numbers(evidence, published)
    agreeing = numbers["Verdict"] == "replicated"
    blocks = [
        element(
            "p",
            "A replication of SARL (Sadeghi, Yu and Boddeti, 2019) and of FairGAN reprogramming "
            "(Nobile, Santin, Lepri and Brutti, 2022). Every verdict is computed from this run.",
        ),
        bullets(f"{_tally(numbers, 'published numbers')}.", f"{_tally(claims, 'claims')}."),
        *([element("h2", "Missing data")] if missing else []),
        *(element("pre", Path(note).read_text()) for note in missing),
        element("h2", "Claims"),
        element("p", "Differences and accuracies are in percentage points."),
        table(claims),
        element("h2", "Published numbers"),
        element("p", "Within the tolerance, on either side, counts as replicated. These do not:"),
        table(numbers[~agreeing]),
        folded(f"The {agreeing.sum()} that do", table(numbers[agreeing])),
        *_outputs(files),
        *(_backbone(backbone) if backbone else []),
        element("h2", "What the audit adds"),
        element(
            "p",
            "The paper's adversary learns on the encoder's own training rows and is scored by "
            "plain accuracy. The audit's attackers learn on rows that the encoder never saw.",
        ),
        table(_audit_findings(points)),
        element("h2", "Deviations from the papers"),
        bullets(*_list_items(checkout / "docs/deviations.md")),
        element("h2", "Provenance"),
        table(provenance.setting(checkout)),
        table(provenance.checksums(Path("data/downloads"))),
        table(provenance.costs(Path("logs"))),
        folded(
            "Configuration", element("pre", yaml.safe_dump(dict(config), default_flow_style=None))
        ),
    ]
    write_text(path, page("fairrep: replication report", *blocks))


def _tally(verdicts: pd.DataFrame, what: str) -> str:
    counts = verdicts["Verdict"].value_counts()
    return f"{len(verdicts)} {what}: " + ", ".join(f"{name} ({n})" for name, n in counts.items())


def _outputs(files: Sequence[Path]) -> list[str]:
    blocks = []
    for name in dict.fromkeys([*TITLES, *(file.stem for file in files)]):
        title, content = TITLES.get(name, name), []
        for file in files:
            if file.name == f"{name}.md":
                caption, cells = read_markdown(file.read_text(encoding="utf-8"))
                shown = folded("Table", table(cells)) if name in LONG_TABLES else table(cells)
                content += [element("p", caption), shown]
            elif file.name == f"{name}.png":
                content.append(picture(file, title))
        blocks += [element("h2", title), *content] if content else []
    return blocks


def _backbone(path: PathLike) -> list[str]:
    rates = ", ".join(f"{rate:.1%} on {part} rows" for part, rate in pd.read_csv(path).to_numpy())
    return [element("h2", "The image backbone"), element("p", f"Top-1 on fine labels: {rates}.")]


def _audit_findings(points: pd.DataFrame) -> pd.DataFrame:
    chosen = sound(points)[lambda runs: runs["selected"].astype(bool)]
    chosen = chosen[chosen["method"].isin([*SARLS, "leace", "guarded"])]
    rows = [
        {
            "Data": study_name(study),
            "Method": method_name(method),
            "Target accuracy": f"{runs['target_accuracy'].mean():.1%}",
            "Paper's adversary, AUC": f"{runs['adversary_auc'].mean():.3f}",
            "Strongest attacker, AUC": f"{runs['attacker_auc'].mean():.3f}",
            "Noise": f"{runs['null_auc'].mean():.3f}",
            "Finding": "leaks"
            if (runs["attacker_auc"] - runs["null_auc"]).mean() > 0
            else "no leak found",
        }
        for (study, method), runs in chosen.groupby(["dataset", "method"], sort=False)
    ]
    return pd.DataFrame(rows)


def _list_items(path: Path) -> list[str]:
    """The bullets of a Markdown page, as plain text."""
    items = re.findall(r"^- (.*(?:\n  .*)*)", path.read_text(encoding="utf-8"), re.MULTILINE)
    return [" ".join(re.sub(r"\*\*|`", "", item).split()) for item in items]
