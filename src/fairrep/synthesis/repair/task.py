"""A table to repair, with the sensitive values and the people of its rows."""

import hashlib
from dataclasses import dataclass, replace
from functools import cached_property
from typing import Any

import numpy as np
import pandas as pd

from fairrep.core.folds import stratified_sample
from fairrep.core.labels import Attribute, Labels, read_attributes
from fairrep.synthesis.columns.sheet import Sheet
from fairrep.tabular.labelled import as_label
from fairrep.tabular.people import People, find_people


@dataclass(frozen=True)
class Task:
    sheet: Sheet
    sensitive: pd.DataFrame  # may have gaps
    people: People

    @classmethod
    def of(cls, sheet: Sheet, sensitive: pd.DataFrame, persons: Any = None) -> Task:
        """`persons` is a label per row, or None to look for one."""
        return cls(sheet, sensitive, find_people(sheet.typed, [], classes_of(sensitive), persons))

    @cached_property
    def labelled(self) -> Task:
        """The rows whose sensitive values are all known."""
        known = self.sensitive.notna().all(axis=1).to_numpy()
        return self if known.all() else self.take(np.flatnonzero(known))

    def attributes(self) -> Labels:
        """Of rows that are all labelled."""
        return read_attributes(self.sensitive, "sensitive_features", len(self.sheet))

    def can_be_audited(self, rows: int) -> bool:
        task, people = self.labelled, self.labelled.people.codes
        count = len(task.sheet) if people is None else len(np.unique(people))
        return count >= rows and bool((task.sensitive.nunique() > 1).all())

    @cached_property
    def digest(self) -> str:
        people = pd.Series(self.people.codes, dtype=float)
        hashes = map(pd.util.hash_pandas_object, [self.sheet.typed, self.sensitive, people])
        return hashlib.sha256(np.concatenate(list(hashes)).tobytes()).hexdigest()

    def take(self, rows: np.ndarray) -> Task:
        return Task(self.sheet.take(rows), self.sensitive.iloc[rows], self.people.take(rows))

    def shuffled(self) -> Task:
        """In an order that only who has the table can work out."""
        task = self.take(np.random.default_rng(int(self.digest, 16)).permutation(len(self.sheet)))
        typed, written = (table.reset_index(drop=True) for table in vars(task.sheet).values())
        return Task(Sheet(typed, written), task.sensitive.reset_index(drop=True), task.people)

    def sample(self, most: int) -> Task:
        """The same rows, in their order, of any table with these labels and people."""
        if len(self.sheet) <= most:
            return self
        keys, share = [classes_of(self.sensitive).crossed().values], most / len(self.sheet)
        return self.take(np.flatnonzero(stratified_sample(keys, share, 0, self.people.codes)))


def classes_of(table: pd.DataFrame) -> Labels:
    """Each column's classes or bands, with its gaps as one more."""
    return Labels(_with_gaps(column) for _, column in table.items())


def _with_gaps(column: pd.Series) -> Attribute:
    known = column.notna().to_numpy()
    found = Attribute(str(column.name), np.zeros(known.sum(), dtype=np.int64), 1, ["any"])
    if (labels := as_label(column[known])).nunique() > 1:
        (found,) = read_attributes(labels, str(column.name), known.sum()).banded()
    if known.all():
        return found
    values = np.full(len(column), found.classes)
    values[known] = found.values
    names = [*found.class_names, "missing"]
    return replace(found, values=values, classes=len(names), class_names=names)
