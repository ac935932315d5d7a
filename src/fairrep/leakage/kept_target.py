"""What an output tells of the sensitive attribute when it is released beside the target."""

from collections.abc import Sequence

import numpy as np
import pandas as pd
from scipy.special import ndtri

from fairrep.core.labels import Labels
from fairrep.leakage.bounds import RISK
from fairrep.leakage.groups import Groups
from fairrep.leakage.leak import group_aucs
from fairrep.leakage.models import MODELS
from fairrep.leakage.verdict import limits_table

MOST_TAUGHT_ROWS = 30_000


def limits_beside_target(
    z: np.ndarray,
    targets: Labels,
    groups: Sequence[Groups],
    train: np.ndarray,
    held_out: np.ndarray,
) -> pd.DataFrame:
    """Limits for `judge` on a half plus the AUC that z adds to the targets' own.

    `alone` and `together` are the two AUCs. A `z` of integers is taken for levels.
    """
    train = train[:MOST_TAUGHT_ROWS]
    y = np.column_stack([target.values for target in targets])

    def strongest(columns: np.ndarray, one: Groups) -> np.ndarray:
        discrete = columns.dtype.kind == "i"
        task = columns[train], one.s.take(train), columns[held_out], 0
        attackers = ["lookup"] if discrete else ["lookup", "trees", "quadratic"]
        scores = (MODELS[attacker](*task) for attacker in attackers)
        return np.fmax.reduce([group_aucs(one.take(held_out), score) for score in scores])

    tables = []
    for one in groups:
        alone = np.maximum(strongest(y, one), 0.5)
        together = strongest(np.column_stack([z, y]), one)
        added, new = 0.5 + together - alone, one.take(held_out)
        margin = -ndtri(RISK) * new.spreads / 12**0.5
        table = limits_table(new, added, added - margin, added + margin)
        tables.append(table.assign(alone=alone, together=together))
    return pd.concat(tables, ignore_index=True)
