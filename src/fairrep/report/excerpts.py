"""The results that the manual quotes, each between two marks and written from a published run.

`<!--= NAME -->text<!--=-->` holds a sentence or table of `Excerpts`, or one mean of a table's CSV,
as in `<!--= table1 adult raw target_accuracy -->`.
"""

import re
from dataclasses import dataclass
from functools import cached_property
from pathlib import Path

import pandas as pd

from fairrep.core.files import write_text
from fairrep.report.markup import markdown
from fairrep.report.tables import show_value
from fairrep.report.verdict_tables import read_verdicts, shown_numbers
from fairrep.studies.claims.findings import VERDICTS
from fairrep.studies.claims.numbers import COUNTED, REPEAT
from fairrep.studies.claims.verdicts import tally_claims, tally_numbers, tally_uncounted
from fairrep.studies.results import NOT_RUN

PAGES = ["README.md", "docs/results.md"]
MARKED = re.compile(r"(<!--= ([^>]+?) -->)(.*?)(<!--=-->)", re.DOTALL)


@dataclass(frozen=True)
class Excerpts:
    folder: Path  # as results/reference/

    @cached_property
    def numbers(self) -> pd.DataFrame:
        return read_verdicts(self.folder / "verdicts/numbers.csv")

    @cached_property
    def claims(self) -> pd.DataFrame:
        return read_verdicts(self.folder / "verdicts/claims.csv")

    def text(self, key: str) -> str:
        match key.split():
            case ["tally"]:
                return tally_numbers(self.numbers)
            case ["uncounted"]:
                return tally_uncounted(self.numbers)
            case ["claims"]:
                return tally_claims(self.claims)
            case ["claims", paper]:
                rows = self.claims[self.claims["Paper"].str.startswith(paper)]
                other = (rows["Other arm"] + ": " + rows["Verdict there"]).str.strip(": ")
                shown = rows[["Verdict", "Claim", "Found"]]
                return _table(shown.assign(**{"On another arm": other}))
            case ["misses"]:
                missed = self.numbers[~self.numbers["Verdict"].isin([VERDICTS[True], NOT_RUN])]
                missed = missed[missed["Counted"] != REPEAT]
                aside = missed["Counted"].map(lambda why: "" if why == COUNTED else ", not counted")
                shown = shown_numbers(missed).assign(Verdict=missed["Verdict"] + aside)
                return _table(shown.drop(columns=["Constant encoder", "Our preprocessing"]))
            case [table, study, method, metric]:
                return self._mean(table, study, method, metric)
        raise ValueError(f"no excerpt is called {key!r}")

    def _mean(self, table: str, study: str, method: str, metric: str) -> str:
        """`METRIC:published` is the paper's value."""
        metric, _, column = metric.partition(":")
        rows = pd.read_csv(self.folder / f"tables/{table}.csv")
        found = rows[(rows[["dataset", "method", "metric"]] == [study, method, metric]).all(axis=1)]
        values = found[column or "mean"].dropna()
        if len(values) != 1:
            raise ValueError(f"{table}.csv has {len(values)} values of {study} {method} {metric}")
        return show_value(values.iloc[0], metric)

    def refreshed(self, page: str) -> str:
        return MARKED.sub(lambda found: found[1] + self.text(found[2]) + found[4], page)


def _table(cells: pd.DataFrame) -> str:
    return markdown(cells, "") + "\n"


def refresh_pages(folder: Path, checkout: Path) -> None:
    for page in (checkout / name for name in PAGES):
        write_text(page, Excerpts(folder).refreshed(page.read_text(encoding="utf-8")))


if __name__ == "__main__":
    refresh_pages(Path("results/reference"), Path())
