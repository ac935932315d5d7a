"""What a reader can work out from a table, but the audit's attackers would not find unaided."""

from collections.abc import Iterator

import numpy as np
import pandas as pd

from fairrep.synthesis.columns.ordering import chance_of, details_of
from fairrep.synthesis.repair.plan import Plan
from fairrep.synthesis.repair.task import Task, classes_of
from fairrep.tabular.cells import as_days

FALSE_ALARMS, MOST_CLUES, FEW_VALUES, RANGES = 0.01, 12, 64, 16
MOST_PAIRS, LEAST_CORRELATION, CORRELATED_ROWS = 50, 0.3, 2000
MOST_SUMS, LEAST_EXPLAINED, ROUNDS = 8, 0.5, 12
Clues = Iterator[tuple[str, np.ndarray]]


def telling_clues(plan: Plan, task: Task) -> pd.DataFrame:
    """Only those in which the groups differ, as the rest would drown what the columns tell."""
    divisions = [one.values for one in classes_of(task.sensitive)]
    found, tried = [], 0
    for name, clue in _clues(plan, task):
        ranks = pd.Series(clue).rank(pct=True).fillna(0).to_numpy()
        view = ranks if len(np.unique(ranks)) <= FEW_VALUES else np.ceil(RANGES * ranks)
        tried += len(divisions)
        if (chance := min(chance_of(view, groups) for groups in divisions)) < FALSE_ALARMS:
            found.append((chance, name, ranks))
    best = sorted(found, key=lambda one: one[0])[:MOST_CLUES]
    clear = {name: ranks for chance, name, ranks in best if chance * tried < FALSE_ALARMS}
    return pd.DataFrame(clear, task.sheet.typed.index)


def _clues(plan: Plan, task: Task) -> Clues:
    typed, written = task.sheet.typed, task.sheet.written
    for name in [*plan.kept, *(one.name for one in plan.repaired[: plan.innocent])]:
        for detail, codes in details_of(typed[name], written[name]).items():
            yield f"{detail} of {name}", codes
    found = {name: _numbers(column, written[name]) for name, column in typed.items()}
    numbers = pd.DataFrame({name: one for name, one in found.items() if one is not None})
    yield from _pairs(numbers)
    yield from _remainders(numbers)
    yield from _remainders(np.log(numbers.where(numbers > 0)).add_prefix("log "))
    if task.people.codes is not None:
        yield from _of_people(plan, typed, task.people.codes)


def _numbers(typed: pd.Series, written: pd.Series) -> np.ndarray | None:
    """Dates are days with their fractions."""
    if typed.dtype.kind in "iuf":
        return typed.to_numpy(float, na_value=np.nan)
    if (days := as_days(typed)) is None:
        return None
    clock = written.astype("string").str.extract(r"[ T](\d\d?):(\d\d):?(\d\d)?").fillna("0")
    return days.to_numpy() + clock.to_numpy(float) @ [1 / 24, 1 / 1440, 1 / 86_400]


def _of_people(plan: Plan, typed: pd.DataFrame, people: np.ndarray) -> Clues:
    yield "number of a person's rows", np.bincount(people)[people]
    for one in plan.repaired:
        cells = one.plain(typed[one.name])
        if not one.numeric:
            bins = one.bins(cells)
            cells = pd.Series(bins == np.bincount(bins).argmax(), dtype=float)
            yield f"a person's usual {one.name}", cells.groupby(people).transform("mean").to_numpy()
        yield f"spread of a person's {one.name}", cells.groupby(people).transform("std").to_numpy()


def _pairs(numbers: pd.DataFrame) -> Clues:
    """Numbers that go together can differ by far less than either varies, as two dates do."""
    strengths = np.triu(_sample(numbers).rank().corr().abs().fillna(0), 1)
    for place in np.argsort(-strengths, axis=None, kind="stable")[:MOST_PAIRS]:
        if strengths.flat[place] > LEAST_CORRELATION:
            first, second = (numbers.iloc[:, k] for k in divmod(int(place), len(strengths)))
            yield f"{first.name} less {second.name}", (first - second).to_numpy()
            yield f"{first.name} over {second.name}", (first / second).to_numpy()


def _remainders(numbers: pd.DataFrame) -> Clues:
    """What is left of a number that is nearly a weighted sum of the others."""
    numbers = numbers.loc[:, _sample(numbers).std() > 0]
    if numbers.shape[1] < 2:
        return
    scaled = ((numbers - numbers.mean()) / numbers.std()).fillna(0)
    sample = _sample(scaled).to_numpy()
    unexplained = 1 / np.diag(np.linalg.inv(np.corrcoef(sample.T) + 1e-9 * np.eye(sample.shape[1])))
    for k in np.argsort(unexplained, kind="stable")[:MOST_SUMS]:
        if unexplained[k] < 1 - LEAST_EXPLAINED:
            yield f"remainder of {scaled.columns[k]}", scaled.to_numpy() @ _relation(sample, k)


def _relation(sample: np.ndarray, k: int) -> np.ndarray:
    """Weights that are 1 on column `k` and leave the least absolute remainder.

    Least squares would let a few exceptions blur a rule that most rows follow.
    """
    others = np.where(np.arange(sample.shape[1]) == k, 1, sample)  # with a constant in its place
    weights = np.ones((len(sample), 1))
    for _ in range(ROUNDS):
        weighted = (weights * others).T
        slopes = np.linalg.lstsq(weighted @ others, weighted @ sample[:, k])[0]
        weights = 1 / (np.abs(sample[:, k] - others @ slopes)[:, None] + 1e-6)
    slopes[k] = -1
    return -slopes


def _sample(numbers: pd.DataFrame) -> pd.DataFrame:
    return numbers[:: max(1, len(numbers) // CORRELATED_ROWS)]
