"""A table that is to be handed over: what its cells mean, and which columns must stay behind."""

from collections.abc import Collection, Sequence
from dataclasses import dataclass

import numpy as np
import pandas as pd

from fairrep.core.labels import Attribute
from fairrep.synthesis.columns.domain import Domain
from fairrep.tabular.cells import is_text
from fairrep.tabular.features import FEWEST_ROWS_A_CATEGORY, NAMES_PEOPLE, is_identifier
from fairrep.tabular.people import People, named_like_an_id, person_columns

MOST_COLUMNS = 300
ID_DIGITS = 9  # eight may be a date
ID_NEIGHBOURS = 30  # pairs that are one apart, for each repeat; amounts have two by chance
TIMED = r"\d\d?:[\d:.,]+ ?(?:[AaPp]\.?[Mm]\.?)? ?(?:Z|[A-Z]{1,3}[TC]|Uhr|h)? ?(?:[-+][\d:]+)?\s*$"


@dataclass(frozen=True)
class Sheet:
    typed: pd.DataFrame  # as `read_table` gives it
    written: pd.DataFrame  # the same cells, in the types or spellings that are to come out

    @classmethod
    def of(cls, typed: pd.DataFrame, written: pd.DataFrame | None = None) -> Sheet:
        """A column that `written` lacks, such as a part of a vector, comes out as it was read."""
        if written is None:
            return cls(typed, typed)
        written = written.set_axis(typed.index)
        return cls(typed, pd.DataFrame({name: written.get(name, typed[name]) for name in typed}))

    def __len__(self) -> int:
        return len(self.typed)

    def take(self, rows: np.ndarray) -> Sheet:
        return Sheet(self.typed.iloc[rows], self.written.iloc[rows])

    def only(self, names: Collection[str]) -> Sheet:
        kept = [name for name in self.typed if name in names]
        return Sheet(self.typed[kept], self.written[kept])

    def domain(
        self, name: str, people: np.ndarray | None = None, *, categorical: bool = False
    ) -> Domain:
        return Domain.of(self.typed[name], self.written[name], people, categorical=categorical)


def domains_of(
    sheet: Sheet, sensitive: Sequence[Attribute] = (), people: People | None = None
) -> tuple[list[Domain], dict[str, str]]:
    """Those of the columns that may be handed over, and why each other one may not."""
    if (width := sheet.typed.shape[1]) > MOST_COLUMNS:
        raise ValueError(f"the table has {width:,} columns and the limit is {MOST_COLUMNS}")
    people = people or People(None, person_columns(sheet.typed, sensitive))
    domains, left_out = [], {}
    for name, column in sheet.typed.items():
        if name in people.columns:
            left_out[name] = NAMES_PEOPLE
        elif is_identifier(column) or _holds_identifiers(column):
            left_out[name] = "looks like an identifier"
        elif _is_free_text(domain := sheet.domain(name, people.codes), column, sheet.written[name]):
            left_out[name] = "looks like free text"
        else:
            domains.append(domain)
    return domains, left_out


def notes_on(left_out: dict[str, str], domains: Sequence[Domain], table: pd.DataFrame) -> list[str]:
    notes = [f"{name!r} {why} and is left out" for name, why in left_out.items()]
    for domain in domains:
        if rare := domain.is_rare(table[domain.name]).sum():
            notes.append(
                f"{domain.name!r} has a rare value in {rare:,} of {len(table):,} rows; as it could "
                "name a person, common values take its place"
            )
    return notes


def _holds_identifiers(column: pd.Series) -> bool:
    """Numbers are handed over as they are, so a few IDs among zeros or gaps matter too."""
    if column.dtype.kind not in "iuf":
        return False
    counts = column.value_counts().iloc[1:]  # the commonest may stand for none
    rare = counts[counts < FEWEST_ROWS_A_CATEGORY]
    numbers = rare.index.to_numpy(np.float64)
    if rare.sum() <= counts.sum() / 2 or np.any(numbers != numbers.round()):
        return False
    digits = np.floor(np.log10(numbers.clip(1))) + 1
    long = digits.max() >= ID_DIGITS and np.mean(digits == digits.max()) > 0.8
    return (
        named_like_an_id(column)
        or bool(long and np.mean(numbers % 10 > 0) > 1 / 2)
        or np.sum(np.diff(np.sort(numbers)) == 1) >= ID_NEIGHBOURS * (1 + (counts - 1).sum())
    )


def _is_free_text(domain: Domain, column: pd.Series, written: pd.Series) -> bool:
    """Mostly one-off remarks, those and a single stock phrase, or remarks that follow a time."""
    if column.dtype.kind == "M" and is_text(written):
        return bool(
            written.astype("string").str.replace(TIMED, "", regex=True).str.contains(":").any()
        )
    rare = domain.is_rare(column).sum()
    return rare > column.count() / 2 or (rare > 0 and domain.drawable.sum() < 2)
