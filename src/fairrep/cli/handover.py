"""What the commands that hand over a table share: its spellings, and the words for the result."""

import math
from collections.abc import Mapping, Sequence
from dataclasses import dataclass, replace
from pathlib import Path
from typing import Any

import pandas as pd

from fairrep.cli.outcome import Outcome
from fairrep.leakage.verdict import EXCEEDED, MET
from fairrep.synthesis.columns.sheet import Sheet
from fairrep.tabular.cells import Reading, is_text, unaltered
from fairrep.tabular.reading import TEXT_SUFFIXES, ReadOptions, TableFile, read_file
from fairrep.tabular.writing import write_table

NOT_ANONYMOUS = "numbers and dates are drawn from the real ones, so the rows are not anonymous"


@dataclass(frozen=True)
class Original:
    """A file, with its cells as they are to be written to another."""

    file: TableFile
    sheet: Sheet
    verbatim: pd.DataFrame

    @classmethod
    def read(
        cls,
        path: Path,
        expected: Sequence[str],
        options: ReadOptions,
        out: Path,
        readings: Mapping[str, Reading] | None = None,
    ) -> Original:
        """Within one format the cells keep their spellings, and between two their meaning."""
        file = read_file(path, expected, options, readings)
        verbatim = read_file(path, expected, options, verbatim=True).table.infer_objects()
        formats = {".csv" if one in TEXT_SUFFIXES else one for one in map(_suffix, [path, out])}
        if len(formats) == 1:
            return cls(file, Sheet.of(file.table, verbatim), verbatim)
        dates = file.table.select_dtypes("datetime")
        timed = {name: verbatim[name] for name in dates if _has_times(verbatim[name])}
        return cls(file, Sheet.of(file.table, file.table.assign(**timed)), verbatim)

    def with_copies(self, names: Sequence[str]) -> Sheet:
        """Between formats too, a kept ID such as 007 must not become 7."""
        written = self.sheet.written
        whole = [name for name in names if name in self.verbatim]  # a part of a vector is not
        copied = {name: unaltered(written[name], self.verbatim[name]) for name in whole}
        return replace(self.sheet, written=written.assign(**copied))

    def write(self, out: Path, table: pd.DataFrame, force: bool) -> None:
        write_table(out, table, force, self.file.separator)


def refused(
    verdict: str, reason: str, ways: Sequence[str], facts: dict[str, Any], notes: Sequence[str]
) -> Outcome:
    lines = [f"Verdict: {verdict}, so nothing was written. {reason}"]
    if ways:
        lines.append(f"To go on, run the same command with {' or with '.join(ways)}.")
    facts = {"verdict": verdict, "met": False, "ways_on": list(ways), **facts}
    return Outcome("\n".join(lines), facts, notes, failed=True)


def refused_order(notes: Sequence[str]) -> Outcome:
    reason = "The order of the rows tells their groups, or which way their cells have moved."
    return refused(EXCEEDED, reason, ["--shuffle"], {}, notes)


def generated(
    out: Path, rows: int, scores: Mapping[str, float], notes: Sequence[str], *, judged: bool = True
) -> Outcome:
    lines = [
        "Verdict: met; measured, not certified." if judged else "This level hides nothing.",
        f"Wrote {rows:,} rows to {out}. Accuracy and realism are on held-out real rows.",
        *(
            f"  {name.replace('_', ' ')}: {value:.3f}"
            for name, value in scores.items()
            if not (name.startswith("distance_") or name.endswith("_lower") or math.isnan(value))
        ),
    ]
    verdict = {"verdict": MET, "met": True} if judged else {}
    facts = {**verdict, "out": str(out), "rows": rows, **scores}
    return Outcome("\n".join(lines), facts, [*notes, NOT_ANONYMOUS])


def as_options(parameters: Mapping[str, float]) -> list[str]:
    return [f"--{name.replace('_', '-')} {value:g}" for name, value in parameters.items()]


def _has_times(cells: pd.Series) -> bool:
    """Text is read as days, which would lose its times."""
    return is_text(cells) and bool(cells.astype("string").str.contains(r"[1-9]0?:|:0*[1-9]").any())


def _suffix(path: Path) -> str:
    return path.suffix.lower()
