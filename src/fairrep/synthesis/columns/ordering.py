"""Which columns tell the groups apart, and so in which order a repair takes them."""

import itertools
from collections.abc import Iterator, Sequence

import numpy as np
import pandas as pd
from scipy.special import chdtrc, rel_entr

from fairrep.synthesis.columns.domain import Domain
from fairrep.tabular.cells import as_days

FALSE_ALARMS = 0.02  # how often a column that tells nothing is repaired all the same


def information(bins: np.ndarray, groups: np.ndarray) -> float:
    """The mutual information, less what noise would show."""
    counts = _crossed(bins, groups)
    found = rel_entr(counts, _expected(counts)).sum()
    return float(found - _freedom(counts) / 2) / len(bins)


def tells_nothing(
    domain: Domain, typed: pd.Series, written: pd.Series, divisions: Sequence[np.ndarray]
) -> bool:
    """Whether each division's groups are alike in the values, their details and spellings."""
    pairs = itertools.product(_views(domain, typed, written), divisions)
    chances = [chance for pair in pairs if (chance := chance_of(*pair)) < 1]
    return bool(min(chances, default=1) > FALSE_ALARMS / max(len(chances), 1))


def chance_of(view: np.ndarray, groups: np.ndarray) -> float:
    """That groups which are alike would differ so much in the view's codes."""
    counts = _crossed(view, groups)
    statistic = np.sum(np.square(counts - _expected(counts)) / _expected(counts))
    return float(chdtrc(_freedom(counts), statistic)) if _freedom(counts) else 1.0


def details_of(typed: pd.Series, written: pd.Series) -> dict[str, np.ndarray]:
    """Codes for what a reader sees in a cell, and a model of its value does not."""
    spelt = written.astype("string").fillna("")
    digits = spelt.str.replace(r"\.0$|\D", "", regex=True)
    found = {
        "last digit": digits.str[-1:],
        "roundness": digits.str.len() - digits.str.rstrip("0").str.len(),
        "length": spelt.str.len(),
        "form": spelt.replace({"[a-z]+": "a", "[A-Z]+": "A", r"\d+": "9"}, regex=True),
    }
    if (days := as_days(typed)) is not None:
        dates = pd.Series(days.fillna(0).to_numpy(np.int64).astype("M8[D]")).dt
        hours = spelt.str.replace(r"^.*?[ T](\d\d?):.*$|^.*$", r"\1", regex=True)
        found |= {
            "hour": hours,
            "weekday": dates.day_of_week,
            "day": dates.day,
            "month": dates.month,
        }
    return {name: pd.factorize(one, sort=True)[0] for name, one in found.items()}


def _views(domain: Domain, typed: pd.Series, written: pd.Series) -> Iterator[np.ndarray]:
    yield domain.bins(plain := domain.plain(typed))
    spelt = written.astype("string").fillna("")
    yield pd.factorize(spelt.where(spelt.duplicated(keep=False), ""))[0]
    if domain.numeric:
        ranks = plain.rank(pct=True).fillna(0.5).to_numpy()
        yield np.digitize(ranks, [0.25, 0.75])
        yield np.digitize(ranks, [0.02, 0.1, 0.9, 0.98])
        yield from details_of(typed, written).values()


def _crossed(first: np.ndarray, second: np.ndarray) -> np.ndarray:
    first, second = (np.unique(one, return_inverse=True)[1] for one in (first, second))
    shape = first.max() + 1, second.max() + 1
    return np.bincount(first * shape[1] + second, minlength=np.prod(shape)).reshape(shape)


def _expected(counts: np.ndarray) -> np.ndarray:
    return np.outer(counts.sum(1), counts.sum(0)) / counts.sum()


def _freedom(counts: np.ndarray) -> int:
    return (counts.shape[0] - 1) * (counts.shape[1] - 1)
