"""A table as generators learn it: floats and category keys, with nothing that names a person."""

from collections.abc import Mapping, Sequence
from dataclasses import dataclass

import numpy as np
import pandas as pd

from fairrep.core.labels import MAX_FLOAT_CLASSES, read_attributes
from fairrep.synthesis.columns.domain import Domain
from fairrep.synthesis.columns.sheet import Sheet, domains_of, notes_on
from fairrep.tabular.features import FEWEST_ROWS_A_CATEGORY
from fairrep.tabular.labelled import Labelled
from fairrep.tabular.people import find_people

FEWEST_ROWS = 300


@dataclass(frozen=True)
class PlainTable:
    rows: pd.DataFrame  # those that have every label, under their numbers in the file
    domains: dict[str, Domain]  # in the file's order
    label: str
    sensitive: list[str]
    people: np.ndarray | None
    notes: list[str]

    @classmethod
    def of(cls, labelled: Labelled, sheet: Sheet, seed: int) -> PlainTable:
        """`sheet` is the whole file that `labelled` was taken from."""
        if labelled.target_count > 1:
            raise ValueError("this command takes one --target")
        persons, guessed = labelled.people()
        attributes = read_attributes(labelled.labels, "column", len(labelled.labels))
        people = find_people(labelled.inputs, attributes[:1], attributes[1:], persons)
        own = sheet.take(sheet.typed.index.get_indexer(labelled.labels.index))
        found, left_out = domains_of(own.only(set(labelled.inputs)), attributes[1:], people)
        notes = [*labelled.notes, *guessed, *people.notes(), *notes_on(left_out, found, own.typed)]
        if not found:
            raise ValueError("; ".join(["no column is left to learn from", *notes]))
        labels = [
            own.domain(one.name, people.codes, categorical=bool(one.classes)) for one in attributes
        ]
        labels[0].require_classes(own.typed[labels[0].name])
        common = np.ones(len(own), dtype=bool)
        for domain in labels:
            rare = domain.is_rare(own.typed[domain.name])
            if rare.any():
                notes.append(
                    f"{rare.sum():,} rows are left out: fewer than {FEWEST_ROWS_A_CATEGORY} share "
                    f"their {domain.name!r}"
                )
            if domain.drawable.sum() < 2:
                raise ValueError(f"{domain.name!r} has no two values that are common enough")
            common &= ~rare
        if common.sum() < FEWEST_ROWS:
            raise ValueError(
                f"{common.sum()} labelled rows are too few to learn from; {FEWEST_ROWS} are needed"
            )
        by_name = {one.name: one for one in [*found, *labels]}
        domains = {name: by_name[name] for name in sheet.typed if name in by_name}
        rows = plain_rows(domains, own.typed[common], seed)
        label, *sensitive = (one.name for one in labels)
        codes = people.take(np.flatnonzero(common)).codes
        return cls(rows, domains, label, sensitive, codes, notes)

    @property
    def inputs(self) -> list[str]:
        return [name for name in self.domains if name not in (self.label, *self.sensitive)]

    def one_sensitive(self, method: str) -> str:
        name, *others = self.sensitive
        if others or self.domains[name].numeric or len(self.domains[name].keys) > MAX_FLOAT_CLASSES:
            raise ValueError(
                f"{method} takes one --sensitive column, of 2 to {MAX_FLOAT_CLASSES} classes"
            )
        return name

    def bins(self, rows: pd.DataFrame, names: Sequence[str]) -> np.ndarray:
        return np.array([self.domains[name].bins(rows[name]) for name in names])

    def as_written(self, rows: pd.DataFrame) -> pd.DataFrame:
        """Generated rows in the file's own types and spellings."""
        columns = {name: self.domains[name].spelt(column) for name, column in rows.items()}
        return pd.DataFrame(columns)


def plain_rows(domains: Mapping[str, Domain], typed: pd.DataFrame, seed: int) -> pd.DataFrame:
    """A rare value becomes that of a random other row."""
    random, columns = np.random.default_rng([seed, len(typed)]), {}
    for name, domain in domains.items():
        column, rare = domain.plain(typed[name]), domain.is_rare(typed[name])
        if rare.any():
            column[rare] = column[~rare].sample(rare.sum(), replace=True, random_state=random).array
        columns[name] = column
    return pd.DataFrame(columns)
