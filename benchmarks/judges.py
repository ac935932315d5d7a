"""Models that judge a table from outside: fairrep itself uses none of them."""

import numpy as np
import pandas as pd
from scipy.stats import ks_2samp
from sklearn.ensemble import ExtraTreesClassifier, HistGradientBoostingClassifier
from sklearn.model_selection import cross_val_score


def matrices(*tables: pd.DataFrame) -> list[np.ndarray]:
    """One-hot over the categories of all the tables."""
    whole = pd.get_dummies(pd.concat(tables)).to_numpy(dtype=float)
    return np.split(whole, np.cumsum([len(table) for table in tables])[:-1])


def accuracy_and_gap(
    train: pd.DataFrame, labels: pd.Series, test: pd.DataFrame, truth: pd.Series, groups: pd.Series
) -> tuple[float, float]:
    """Of boosted trees that learn from `train`."""
    known, asked = matrices(train, test)
    answers = HistGradientBoostingClassifier(random_state=0).fit(known, labels).predict(asked)
    rates = pd.Series(answers == answers[0]).groupby(groups.to_numpy()).mean()
    return float(np.mean(answers == truth)), float(np.ptp(rates))


def leak(table: pd.DataFrame, groups: pd.Series) -> float:
    """The better AUC of two attackers, in three folds of the table."""
    attackers = [
        HistGradientBoostingClassifier(random_state=0),
        ExtraTreesClassifier(50, min_samples_leaf=5, random_state=0, n_jobs=-1),
    ]
    (x,) = matrices(table)
    return max(cross_val_score(one, x, groups, scoring="roc_auc", cv=3).mean() for one in attackers)


def worst_column(real: pd.DataFrame, other: pd.DataFrame) -> float:
    """Kolmogorov–Smirnov for numbers, total variation for categories."""

    def distance(first: pd.Series, second: pd.Series) -> float:
        if pd.api.types.is_numeric_dtype(first):
            return ks_2samp(first, second, method="asymp").statistic
        shares = [one.astype(str).value_counts(normalize=True) for one in (first, second)]
        return shares[0].sub(shares[1], fill_value=0).abs().sum() / 2

    return max(distance(real[name], other[name]) for name in real)
