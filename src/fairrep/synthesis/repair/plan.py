"""What a repair learns from a table, and applies to that table or to later ones."""

import hashlib
from collections.abc import Mapping, Sequence
from dataclasses import dataclass, replace

import numpy as np
import pandas as pd

from fairrep.core.labels import Labels
from fairrep.core.messages import find_columns, name_key
from fairrep.core.parallel import in_parallel
from fairrep.encoders.likeness import Histogram, require_like
from fairrep.synthesis.columns.domain import Domain
from fairrep.synthesis.columns.model import ColumnModel
from fairrep.synthesis.columns.network import Network
from fairrep.synthesis.columns.ordering import information, tells_nothing
from fairrep.synthesis.columns.sheet import Sheet, domains_of
from fairrep.synthesis.repair.task import Task, classes_of
from fairrep.tabular.cells import Reading
from fairrep.tabular.features import COPY, copies

FEWEST_ROWS, MOST_TRAINING_ROWS, MOST_TESTED_ROWS = 100, 200_000, 50_000
MOST_VARYING = 0.05  # of the people, in a column that counts as their own


@dataclass(frozen=True)
class Plan:
    """After the sensitive columns the model has the given ones, the innocent ones, and the rest."""

    model: ColumnModel
    given: list[str]
    innocent: int  # how many columns tell nothing of the groups, and keep their cells
    kept: list[str]  # copied along, and not modelled
    left_out: dict[str, str]  # column: why
    histograms: list[Histogram]
    own_network: Network  # for the table of the fit
    own_digest: str

    @classmethod
    def fit(
        cls, task: Task, given: Sequence[str], kept: Sequence[str], seed: int, *, named: bool
    ) -> Plan:
        """Unless the columns are `named`, as an array's are not, none is left out."""
        sheet, labelled = task.sheet, task.labelled
        if len(labelled.sheet) < FEWEST_ROWS:
            raise ValueError(
                f"{len(labelled.sheet)} labelled rows are too few to learn from; "
                f"{FEWEST_ROWS} are needed"
            )
        given, kept = (list(dict.fromkeys(find_columns(sheet.typed, one))) for one in (given, kept))
        if both := set(given) & set(kept):
            raise ValueError(f"{both.pop()!r} cannot be both given and kept")
        sensitive = labelled.attributes()
        if named:
            domains, left_out = _columns_to_repair(task, sensitive, given, kept)
        else:
            domains, left_out = (
                [sheet.domain(name) for name in sheet.typed if name not in given],
                {},
            )
        if not domains:
            reasons = "".join(f"; {name!r} {why}" for name, why in left_out.items())
            raise ValueError(f"no column is left to repair{reasons}")
        innocent, others = _ordered(domains, task.sample(MOST_TESTED_ROWS), given)
        hidden = [
            Sheet.of(task.sensitive).domain(name, categorical=bool(attribute.classes))
            for name, attribute in zip(task.sensitive, sensitive, strict=True)
        ]
        domains = [*hidden, *map(sheet.domain, given), *innocent, *others]
        sample = task.sample(MOST_TRAINING_ROWS)
        bins = _bins(domains, sample)
        model, own_model = in_parallel(
            lambda rows: ColumnModel.fit(domains, rows, len(hidden), seed),
            [bins, bins[:, _resampled(sample, seed)]],
        )
        histograms = [
            Histogram.of(_known(domain, own), len(domain.keys))
            for domain, own in zip(domains, bins, strict=True)
        ]
        plan = cls(model, given, len(innocent), kept, left_out, histograms, own_model.network, "")
        return replace(plan, own_digest=plan.matched(task).digest)

    @property
    def sensitive(self) -> list[Domain]:
        return self.model.domains[: len(self.model.groups)]

    @property
    def columns(self) -> list[Domain]:
        return self.model.domains[len(self.model.groups) :]

    @property
    def repaired(self) -> list[Domain]:
        return self.columns[len(self.given) :]

    def readings(self, known: Mapping[str, Reading]) -> dict[str, Reading]:
        """Of the columns that a later file must have: the `known` ones, or as the cells imply."""
        implied = dict.fromkeys(self.kept, Reading("text"))
        for one in self.model.domains:
            kind = "date" if one.cells["typed"].dtype.kind == "M" else "number"
            implied[one.name] = Reading(kind if one.numeric else "text")
        return {name: known.get(name, reading) for name, reading in implied.items()}

    def suspicious(self) -> Plan:
        """With every column repaired: some tell nothing alone, but do together."""
        return replace(self, innocent=0)

    def matched(self, task: Task) -> Task:
        """Another table's columns under the names that the plan has, and without any others."""
        names, table = [*(one.name for one in self.columns), *self.kept], task.sheet.typed
        own = dict(zip(find_columns(table, names), names, strict=True))
        sheet = task.sheet.only(own)
        sheet = Sheet(sheet.typed.rename(columns=own), sheet.written.rename(columns=own))
        hidden, sensitive = [one.name for one in self.sensitive], task.sensitive
        if sensitive.shape[1] != len(hidden):
            raise ValueError(
                f"this repair needs the sensitive values of {', '.join(map(repr, hidden))}"
            )
        if set(map(name_key, sensitive)) == set(map(name_key, hidden)):
            sensitive = sensitive[find_columns(sensitive, hidden)]
        return replace(task, sheet=sheet, sensitive=sensitive.set_axis(hidden, axis=1))

    def require_like(self, task: Task) -> None:
        """Cells come from the values of the fit, so other units or later dates would be lost."""
        bins = _bins(self.model.domains, task.sample(MOST_TESTED_ROWS))
        columns = [
            (domain.name, _known(domain, own))
            for domain, own in zip(self.model.domains, bins, strict=True)
        ]
        # The groups' shares may change: each row is repaired for its own group.
        hidden, people = len(self.sensitive), task.people.codes
        rows = bins.shape[1] if people is None else min(bins.shape[1], len(np.unique(people)))
        require_like(columns[hidden:], self.histograms[hidden:], rows)

    def apply(self, task: Task, seed: int) -> Task:
        """The task with its table repaired. Its columns are those of `matched`."""
        bins, sheet = _bins(self.model.domains, task), task.sheet
        for domain, seen, own in zip(self.sensitive, self.model.groups, bins, strict=False):
            if not domain.numeric and (unseen := ~np.isin(own, seen)).any():
                value = task.sensitive[domain.name][unseen].iloc[0]
                raise ValueError(f"the repair never saw a row whose {domain.name!r} is {value}")
        people = np.arange(len(sheet)) if task.people.codes is None else task.people.codes
        # Each table has its own draws, which only who has the table can repeat.
        digest = hashlib.sha256(f"{seed}".encode() + bins.tobytes())
        digest.update(pd.util.hash_pandas_object(sheet.typed.index).to_numpy().tobytes())
        fixed = len(self.given) + self.innocent
        is_own = task.digest == self.own_digest
        model = replace(self.model, network=self.own_network) if is_own else self.model
        positions = model.repair(bins, fixed, people, int.from_bytes(digest.digest()[:8]))
        moves = list(zip(self.columns, positions, strict=True))[len(self.given) :]
        tables = []
        for form, table in vars(sheet).items():
            new = {one.name: one.replaced(table[one.name], own, form) for one, own in moves}
            columns = {name: new.get(name, column) for name, column in table.items()}
            tables.append(pd.concat(columns, axis=1))
        return replace(task, sheet=Sheet(*tables))


def _resampled(task: Task, seed: int) -> np.ndarray:
    """A bootstrap sample of the people's rows.

    A network that knows a table's very rows also evens out their chance differences. Whatever some
    rows then show, the others show the opposite, and an attacker need only turn the guesses round.
    One that learned from a sample errs by as much as chance does.
    """
    rows = np.arange(len(task.sheet))
    people = rows if task.people.codes is None else pd.factorize(task.people.codes)[0]
    drawn = np.random.default_rng([seed, len(rows)]).choice(people.max() + 1, people.max() + 1)
    return rows.repeat(np.bincount(drawn, minlength=len(drawn))[people])


def _columns_to_repair(
    task: Task, sensitive: Labels, given: list[str], kept: list[str]
) -> tuple[list[Domain], dict[str, str]]:
    hidden, table = set(map(name_key, task.sensitive)), task.labelled.sheet.typed
    twins = {
        name: COPY
        for name, column in table.items()
        if name_key(name) in hidden or any(copies(column, one) for one in sensitive)
    }
    for name in set(twins) & {*given, *kept}:
        raise ValueError(f"{name!r} {COPY}, and cannot stay in the table")
    others = task.sheet.only(set(table) - {*twins, *kept})
    domains, left_out = domains_of(others, sensitive, task.people)
    for name in set(given) & set(left_out):
        raise ValueError(f"{name!r} {left_out[name]}, so it cannot be given; it can be kept")
    return [one for one in domains if one.name not in given], twins | left_out


def _ordered(
    domains: list[Domain], task: Task, given: list[str]
) -> tuple[list[Domain], list[Domain]]:
    """The innocent columns, and the others. What tells least comes first, and so changes least."""
    typed, written = task.sheet.typed, task.sheet.written
    divisions = Labels([*classes_of(task.sensitive), *classes_of(typed[given])])
    groups = [one.values for one in (*divisions, divisions.crossed())]
    plain = {one.name: one.plain(typed[one.name]) for one in domains}
    told = {one.name: information(one.bins(plain[one.name]), groups[-1]) for one in domains}
    # Of a category and its own code number, the category goes first: it changes fewer cells.
    ranked = sorted(domains, key=lambda one: (round(told[one.name], 9), one.numeric, one.name))
    tried = groups if len(divisions) > 1 else groups[:1]
    innocent = {
        one.name for one in ranked if tells_nothing(one, typed[one.name], written[one.name], tried)
    }
    # A person's own columns precede those that vary between their rows, or they would vary too.
    steady = _steady(plain, task.people.codes)
    if steady - innocent:
        innocent &= steady
        ranked.sort(key=lambda one: one.name not in steady)
    first = [one for one in ranked if one.name in innocent]
    return first, [one for one in ranked if one.name not in innocent]


def _steady(plain: Mapping[str, pd.Series], people: np.ndarray | None) -> set[str]:
    """The columns in which nearly every person with several rows has one value."""
    if people is None:
        return set()
    several = np.bincount(people)[people] > 1
    varies = pd.DataFrame(plain)[several].groupby(people[several]).nunique(dropna=False) > 1
    return set(varies.columns[varies.mean() < MOST_VARYING])


def _bins(domains: Sequence[Domain], task: Task) -> np.ndarray:
    columns = [column for _, column in task.sensitive.items()]
    columns += [task.sheet.typed[one.name] for one in domains[len(columns) :]]
    return np.array([one.bins(one.plain(own)) for one, own in zip(domains, columns, strict=True)])


def _known(domain: Domain, bins: np.ndarray) -> np.ndarray:
    return np.where(bins < len(domain.keys), bins, np.nan)
