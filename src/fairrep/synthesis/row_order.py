"""What the order of a table's rows tells, whatever their cells hold."""

from collections.abc import Iterable, Iterator, Sequence

import numpy as np
import pandas as pd

from fairrep.leakage.attackers import Attack, run_attacks
from fairrep.leakage.groups import Groups
from fairrep.leakage.verdict import EXCEEDED, judge
from fairrep.synthesis.repair.task import Task, classes_of

MOST_ROWS, NEIGHBOURS = 100_000, 15
IN_ORDER = 0.2  # the correlation of each cell with the next, from which a column counts as sorted


def order_tells(
    task: Task, changed: Iterable[pd.Series], given: Sequence[str], max_auc: float, seed: int
) -> bool:
    """Whether a row's place tells its group, as after sorting by it or by a `changed` column."""
    rows = np.flatnonzero(task.sensitive.notna().all(axis=1))
    rows = np.random.default_rng(seed).permutation(rows)[:MOST_ROWS]
    moves = [one[rows] for one in _moves(changed)]
    places = np.column_stack([rows, rows % 2, rows % 3, rows % 4, *moves]).astype(np.float64)
    people = task.people.take(rows).codes
    strata = classes_of(task.sheet.typed[given].iloc[rows]).crossed() if given else None
    divisions = [Groups.of(one, strata, people) for one in classes_of(task.sensitive.iloc[rows])]
    leaks = run_attacks([Attack(places, one, seed=seed, attackers=["trees"]) for one in divisions])
    return any(judge(leak.limits(), max_auc, certified=False).state == EXCEEDED for leak in leaks)


def _moves(columns: Iterable[pd.Series]) -> Iterator[np.ndarray]:
    """In a column that was in order, the neighbours show where each cell was, and so its move."""
    for column in columns:
        ranks = column.rank(pct=True, na_option="bottom")
        if np.square(np.diff(ranks)).mean() < 2 * (1 - IN_ORDER) * ranks.var():
            yield (ranks - ranks.rolling(NEIGHBOURS, 1, center=True).median()).to_numpy()
