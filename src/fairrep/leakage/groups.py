"""What is judged: each group against the rest, within each class of the target if it is given."""

import itertools
from dataclasses import dataclass, replace
from functools import cached_property

import numpy as np
import pandas as pd
from scipy import sparse

from fairrep.core.labels import BAND_QUANTILES, Attribute, Labels

CRITERIA = ("independent", "given-target")
MOST_CELLS, MOST_FINE_CELLS = 5000, 40
STAGGERED_QUANTILES = (0.2, 0.5, 0.8)  # these bands straddle the edges of the usual ones
FINE_QUANTILES = tuple(step / 20 for step in range(1, 20))


@dataclass(frozen=True)
class Groups:
    """One way to divide the rows: a column's classes or bands, or several columns' combinations.

    A *cell* is a class of `s` within a class of `given`. Each cell is compared with the other
    rows of its class of `given`. Arrays "per group" follow `judged`.
    """

    s: Attribute
    given: Attribute  # a single class, unless the criterion is given-target
    cells: np.ndarray  # each row's
    cell_classes: np.ndarray
    cell_strata: np.ndarray  # each cell's class of `given`
    judged: np.ndarray  # the cells that have a rest; of two that mirror each other, the smaller
    people: np.ndarray | None

    @classmethod
    def of(
        cls, s: Attribute, given: Attribute | None = None, people: np.ndarray | None = None
    ) -> Groups:
        given = given or Attribute("", np.zeros(len(s.values), dtype=np.int64), 1)
        pairs, cells, sizes = np.unique(
            given.values * s.classes + s.values, return_inverse=True, return_counts=True
        )
        if len(pairs) > MOST_CELLS:
            raise ValueError(
                f"{s.name} makes {len(pairs):,} groups and the limit is {MOST_CELLS:,}; "
                "merge rare classes"
            )
        strata, classes = np.divmod(pairs, s.classes)
        peers = np.bincount(strata)[strata]
        smallest = pd.Series(sizes).groupby(strata).rank(method="first").to_numpy() == 1
        judged = np.flatnonzero((peers > 2) | ((peers == 2) & smallest))
        return cls(s, given, cells, classes, strata, judged, people)

    def take(self, rows: np.ndarray) -> Groups:
        """The same groups among fewer rows, in which some may be empty."""
        people = None if self.people is None else self.people[rows]
        s, given = self.s.take(rows), self.given.take(rows)
        return replace(self, s=s, given=given, cells=self.cells[rows], people=people)

    def per_cell(self, values: np.ndarray) -> np.ndarray:
        """Of values that are equal within each cell, the first row's. No cell may be empty."""
        return values[np.unique(self.cells, return_index=True)[1]]

    @cached_property
    def names(self) -> list[str]:
        return [self.cell_name(cell) for cell in self.judged]

    def cell_name(self, cell: int) -> str:
        name = f"{self.s.name} = {self.s.class_name(self.cell_classes[cell])}"
        if self.given.classes == 1:
            return name
        return f"{name} where {self.given.name} = {self.given.class_name(self.cell_strata[cell])}"

    @property
    def are_pairs(self) -> bool:
        """Whether the rest of every group is just one other group."""
        return bool(np.bincount(self.cell_strata).max() <= 2)

    def tables(self, values: np.ndarray, count: int) -> tuple[np.ndarray, np.ndarray]:
        """(groups, count) twice: how many rows of each group, and of its rest, have each value."""
        shape = len(self.cell_classes), count
        inside = np.bincount(self.cells * count + values, minlength=np.prod(shape)).reshape(shape)
        totals = np.zeros((self.given.classes, count), dtype=np.int64)
        np.add.at(totals, self.cell_strata, inside)
        return inside[self.judged], (totals[self.cell_strata] - inside)[self.judged]

    @cached_property
    def sides(self) -> tuple[np.ndarray, np.ndarray]:
        """The rows in each group, and in its rest."""
        inside, rest = self.tables(np.zeros_like(self.cells), 1)
        return inside[:, 0], rest[:, 0]

    @property
    def sizes(self) -> np.ndarray:
        """The rows on each group's smaller side."""
        return np.minimum(*self.sides)

    @cached_property
    def spreads(self) -> np.ndarray:
        """√(1/n₁ + 1/n₀) per group, the scale of all sampling errors; infinite for an empty side.

        The rows of one person count as if they were copies of one row.
        """
        inside, rest = (1 / np.maximum(side, 1) for side in self.sides)
        squares = inside + rest
        if self.people is not None:
            ones = np.ones(len(self.cells))
            shape = self.people.max(initial=0) + 1, len(self.cell_classes)
            own = sparse.csc_array((ones, (self.people, self.cells)), shape)[:, self.judged]
            strata = sparse.csc_array(
                (ones, (self.people, self.given.values)), (shape[0], self.given.classes)
            )
            of_group = self.cell_strata[self.judged]
            mixed = (own.T @ strata).toarray()[np.arange(len(of_group)), of_group]
            # Σ over people of (own/n₁ + (stratum − own)/n₀)², multiplied out to stay sparse.
            squares = (
                (inside - rest) ** 2 * own.power(2).sum(0)
                + 2 * (inside - rest) * rest * mixed
                + rest**2 * strata.power(2).sum(0)[of_group]
            )
        return np.where(self.sizes > 0, np.sqrt(squares), np.inf)


def groups_of(
    sensitive: Labels, targets: Labels, criterion: str, people: np.ndarray | None = None
) -> list[Groups]:
    """Each sensitive column, each quantity in other bands, each two columns, and all together."""
    given = _given(targets, criterion)
    divisions = list(sensitive.banded())
    for quantity in (one for one in sensitive if not one.classes):
        staggered = quantity.banded(quantiles=STAGGERED_QUANTILES)
        divisions.append(replace(staggered, name=f"{quantity.name} (staggered)"))
    for size in sorted({2, len(sensitive)} - {1}):
        divisions += [Labels(some).crossed() for some in itertools.combinations(sensitive, size)]
    return [Groups.of(division, given, people) for division in divisions]


def finest_groups(sensitive: Labels, targets: Labels, criterion: str) -> Groups:
    """Cells of which every judged group is a union.

    Quantities are cut finer than they are judged: levels that were balanced on the judged bands
    alone would learn to swing within them.
    """
    given = _given(targets, criterion)
    for quantiles in (FINE_QUANTILES, (*BAND_QUANTILES, *STAGGERED_QUANTILES)):
        cells = Labels(one.banded(quantiles=quantiles) for one in sensitive).crossed()
        if cells.classes * (given.classes if given else 1) <= MOST_FINE_CELLS:
            break
    return Groups.of(cells, given)


def _given(targets: Labels, criterion: str) -> Attribute | None:
    if criterion not in CRITERIA:
        raise ValueError(f"criterion must be one of {', '.join(CRITERIA)}, not {criterion!r}")
    return targets.crossed() if criterion == "given-target" else None
