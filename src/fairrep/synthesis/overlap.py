"""Rows of one table that are also rows of another."""

import numpy as np
import pandas as pd

from fairrep.core.messages import name_key
from fairrep.tabular.cells import category_keys


def twins(source: pd.DataFrame, table: pd.DataFrame) -> np.ndarray:
    """For each row of `source`, a row of `table` that agrees in all shared columns, or −1.

    Equal rows are paired in turn. So a table is its own twin row for row, and where rows agree by
    chance, any part of `table` has the twins of about its share of them.
    """
    names = {name_key(name): name for name in table}
    pairs = [(own, names[name_key(own)]) for own in source if name_key(own) in names]
    if not pairs:
        return np.full(len(source), -1)
    keys = [
        pd.concat([category_keys(source[own]), category_keys(table[other])], ignore_index=True)
        for own, other in pairs
    ]
    codes = pd.factorize(pd.util.hash_pandas_object(pd.concat(keys, axis=1), index=False))[0]
    asked, known = np.split(codes, [len(source)])
    counts = np.bincount(known, minlength=codes.max() + 1)
    turns = pd.Series(asked).groupby(asked).cumcount().to_numpy() % np.maximum(counts[asked], 1)
    places = ((counts.cumsum() - counts)[asked] + turns).clip(max=len(known) - 1)
    return np.where(counts[asked] > 0, np.argsort(known, kind="stable")[places], -1)
