"""A user's table reprogrammed: the parts that train, choose and test, and the run that is kept."""

from collections.abc import Callable, Mapping
from dataclasses import dataclass
from functools import cache
from typing import Any

import numpy as np
import pandas as pd

from fairrep.core.folds import positions
from fairrep.core.messages import name_key
from fairrep.leakage.attackers import Attack, run_attacks
from fairrep.leakage.groups import Groups
from fairrep.leakage.leak import Leak
from fairrep.synthesis import tuning
from fairrep.synthesis.columns.domain import Domain
from fairrep.synthesis.columns.plain import FEWEST_ROWS, PlainTable, plain_rows
from fairrep.synthesis.columns.sheet import Sheet, domains_of, notes_on
from fairrep.synthesis.realism import measure_realism
from fairrep.synthesis.repair.task import Task, classes_of
from fairrep.synthesis.reprogram import Target
from fairrep.synthesis.scores import Scores, attribute, leak_scores, row_scores
from fairrep.synthesis.source import Source
from fairrep.synthesis.synthetic.closeness import measure_closeness
from fairrep.tabular.cells import require_typed
from fairrep.tabular.people import People, find_people

PARTS, MOST_HELD_OUT, CHECKED_ROWS = 7, 10_000, 30_000


@dataclass(frozen=True)
class Parts:
    """Plain rows, under their numbers in the file."""

    table: PlainTable
    whole: pd.DataFrame  # with the rows that lack a label
    train: pd.DataFrame
    validation: pd.DataFrame
    test: pd.DataFrame

    @classmethod
    def of(cls, table: PlainTable, sheet: Sheet, seed: int) -> Parts:
        places = positions([np.zeros(len(table.rows))], seed, table.people)
        part = places % max(PARTS, len(places) // MOST_HELD_OUT)
        rows = table.rows.iloc[np.argsort(places, kind="stable")]
        part = part[np.argsort(places, kind="stable")]
        whole = plain_rows(table.domains, sheet.typed, seed)
        return cls(table, whole, rows[part > 1], rows[part == 1], rows[part == 0])


@dataclass(frozen=True)
class Origin:
    """The source's plain rows, none of which is held out of the table."""

    rows: pd.DataFrame
    domains: dict[str, Domain]
    notes: list[str]

    @classmethod
    def of(cls, sheet: Sheet, label: str, twin_rows: np.ndarray, parts: Parts, seed: int) -> Origin:
        """`twin_rows` is from `twins`."""
        typed, hidden = sheet.typed, set(map(name_key, parts.table.sensitive))
        require_typed(typed)
        groups = classes_of(typed[[name for name in typed if name_key(name) in hidden] or [label]])
        people = find_people(typed.drop(columns=label), [], groups)
        found, left_out = domains_of(sheet.only(set(typed) - {label}), groups, people)
        labels = sheet.domain(label, people.codes, categorical=True)
        labels.require_classes(typed[label])
        by_name = {one.name: one for one in [*found, labels]}
        domains = {name: by_name[name] for name in typed if name in by_name}
        held_out = np.isin(twin_rows, parts.validation.index.append(parts.test.index))
        usable = typed[label].notna().to_numpy() & ~labels.is_rare(typed[label]) & ~held_out
        if usable.sum() < FEWEST_ROWS / 2 or not found:
            raise ValueError(
                f"the source has {usable.sum()} rows of {len(found)} columns to learn from"
            )
        notes = notes_on(left_out, found, typed)
        if held_out.any():
            notes.append(
                f"{held_out.sum():,} rows of the source equal held-out rows of the table, and are "
                "not trained on"
            )
        return cls(plain_rows(domains, typed[usable], seed), domains, notes)


@dataclass(frozen=True)
class Moved:
    """The run that validation rows chose."""

    run: tuning.Trained
    leak: Leak
    parts: Parts
    seed: int

    @classmethod
    def of(
        cls,
        source: Source,
        target: Target,
        parts: Parts,
        level: str,
        settings: Mapping[str, Any],
        waive_under: int,
        seed: int,
        progress: Callable[[float], None],
    ) -> Moved:
        swept = tuning.sweep_reprogramming(source, target, level, settings, seed, progress)
        table = parts.table
        # The budget is checked on the very rows that are written: attackers gain from every row.
        checked = np.random.default_rng(seed).permutation(len(table.rows))[:CHECKED_ROWS]
        people = None if table.people is None else table.people[checked]
        groups = Groups.of(attribute(table.rows[target.protected].iloc[checked]), people=people)

        @cache
        def leak(number: int) -> Leak:
            model, member = swept[number].model, swept[number].member
            released = model.released(model.generate(parts.whole, member, seed))
            return run_attacks([Attack(released[table.rows.index[checked]], groups, seed=seed)])[0]

        rows = parts.validation.reset_index(drop=True)
        scores = [
            row_scores(one.model, one.model.generate(rows, one.member, seed), rows) for one in swept
        ]

        def measure(number: int) -> Scores:
            return scores[number] | (
                leak_scores(leak(number), waive_under) if level == "fair" else {}
            )

        accuracies = [one["target_balanced_accuracy"] for one in scores]
        number = tuning.best_run(accuracies, measure, settings["limits"].get(level, {}))
        return cls(swept[number], leak(number), parts, seed)

    def scores(self, waive_under: int) -> Scores:
        model, test = self.run.model, self.parts.test.reset_index(drop=True)
        generated = model.generate(test, self.run.member, self.seed)
        return (
            {"delta": self.run.run.delta}
            | leak_scores(self.leak, waive_under)
            | row_scores(model, generated, test)
            | measure_realism(test, generated.carried, model.carried, self.seed)
            | measure_closeness(self.parts.train, test, generated.carried)
        )

    def released(self, origin: Origin) -> Task:
        """Every row of the table in the source's columns, and its predicted label."""
        table, real = self.parts.table, self.parts.whole
        whole, label = self.run.model.generate(real, self.run.member, self.seed), table.label
        plain = whole.rows.assign(**{f"predicted_{label}": whole.predicted})
        domains = origin.domains | {f"predicted_{label}": table.domains[label]}
        written = pd.DataFrame({name: domains[name].spelt(one) for name, one in plain.items()})
        people = None
        if table.people is not None:  # a row without a label is a person of its own
            people = len(real) + np.arange(len(real))
            people[table.rows.index] = table.people
        return Task(Sheet.of(plain, written), real[table.sensitive], People(people, []))
