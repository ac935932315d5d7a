"""Which columns tell the groups apart, and so in which order a repair takes them."""

import itertools
from collections.abc import Iterator, Sequence

import numpy as np
import pandas as pd
from scipy.special import chdtrc, rel_entr

from fairrep.synthesis.columns.domain import Domain

FALSE_ALARMS = 0.02  # how often a column that tells nothing is repaired all the same


def information(bins: np.ndarray, groups: np.ndarray) -> float:
    """The mutual information, less what noise would show."""
    counts = _crossed(bins, groups)
    found = rel_entr(counts, _expected(counts)).sum()
    return float(found - _freedom(counts) / 2) / len(bins)


def tells_nothing(
    domain: Domain, plain: pd.Series, written: pd.Series, divisions: Sequence[np.ndarray]
) -> bool:
    """Whether each division's groups are alike in the values, last digits, hours and spellings."""
    chances = []
    for view, groups in itertools.product(_views(domain, plain, written), divisions):
        counts = _crossed(view, groups)
        if _freedom(counts):
            statistic = np.sum(np.square(counts - _expected(counts)) / _expected(counts))
            chances.append(chdtrc(_freedom(counts), statistic))
    return bool(min(chances, default=1) > FALSE_ALARMS / max(len(chances), 1))


def _views(domain: Domain, plain: pd.Series, written: pd.Series) -> Iterator[np.ndarray]:
    yield domain.bins(plain)
    spelt = written.astype("string").fillna("")
    yield pd.factorize(spelt.where(spelt.duplicated(keep=False), ""))[0]
    if domain.numeric:
        ranks = plain.rank(pct=True).fillna(0.5).to_numpy()
        yield np.digitize(ranks, [0.25, 0.75])
        yield np.digitize(ranks, [0.02, 0.1, 0.9, 0.98])
        digits = spelt.str.replace(r"\.0$", "", regex=True)
        hours = spelt.str.replace(r"^.*?[ T](\d\d?):.*$|^.*$", r"\1", regex=True)
        yield from (pd.factorize(one)[0] for one in (digits.str[-1:], spelt.str.len(), hours))


def _crossed(first: np.ndarray, second: np.ndarray) -> np.ndarray:
    first, second = (np.unique(one, return_inverse=True)[1] for one in (first, second))
    shape = first.max() + 1, second.max() + 1
    return np.bincount(first * shape[1] + second, minlength=np.prod(shape)).reshape(shape)


def _expected(counts: np.ndarray) -> np.ndarray:
    return np.outer(counts.sum(1), counts.sum(0)) / counts.sum()


def _freedom(counts: np.ndarray) -> int:
    return (counts.shape[0] - 1) * (counts.shape[1] - 1)
