"""Guarded on real tables: what it certifies, what other attackers find, and its speed."""

from functools import partial
from typing import Any

import numpy as np
import pandas as pd
from fairlearn.reductions import DemographicParity, ExponentiatedGradient
from harness import folder_of, publish, report, timed
from lightgbm import LGBMClassifier
from sklearn.base import ClassifierMixin
from sklearn.ensemble import HistGradientBoostingClassifier, RandomForestClassifier
from sklearn.kernel_approximation import RBFSampler
from sklearn.linear_model import LogisticRegression
from sklearn.metrics import roc_auc_score
from sklearn.pipeline import make_pipeline
from sklearn.preprocessing import StandardScaler

from fairrep import BudgetError, Guarded
from fairrep.encoders.guarded.predictor import TREE_OPTIONS
from fairrep.leakage.metrics import parity_gap
from fairrep.studies.data.public import read_adult
from fairrep.tabular.features import TableFeatures

Part = tuple[pd.DataFrame, np.ndarray, pd.DataFrame]  # inputs, target, sensitive columns
SEEDS = range(5)
FITS: list[tuple[str, str, dict[str, Any]]] = [
    ("Adult", "sex", {}),
    ("Adult", "sex", {"levels": 2}),
    ("Adult", "sex", {"levels": 8}),
    ("Adult", "sex, White or not", {}),
    ("Adult", "sex", {"criterion": "given-target"}),
    ("Dutch census", "sex", {}),
    ("Dutch census", "sex", {"criterion": "given-target"}),
]


def parts_of(data: str, hidden: str = "sex") -> tuple[Part, Part]:
    """Adult's official split, and a fixed 70/30 one of the census."""
    if data == "Adult":
        tables = [read_adult(folder_of("adult") / name) for name in ("adult.data", "adult.test")]
    else:
        table = pd.read_csv(folder_of("dutch") / "dutch.csv").sample(frac=1, random_state=0)
        tables = [table[: 7 * len(table) // 10].copy(), table[7 * len(table) // 10 :].copy()]
    parts = []
    for table in tables:
        y = table.pop("income") == ">50K" if data == "Adult" else table.pop("occupation") == 1
        s = table.pop("sex").to_frame()
        if hidden != "sex":
            s["white"] = table.pop("race") == "White"
        parts.append((table, y.to_numpy(dtype=int), s))
    return parts[0], parts[1]


def certificates() -> None:
    for data, hidden, setting in FITS:
        train, test = parts_of(data, hidden)
        runs = pd.DataFrame(_scores(train, test, setting, seed) for seed in SEEDS)
        means, options = runs.mean(), ", ".join(f"{name} {one}" for name, one in setting.items())
        cells = [
            f"{runs['met'].sum()} of {len(runs)}",
            f"{means['accuracy']:.2%} ± {100 * runs['accuracy'].std():.2f}",
            f"{means['target_auc']:.3f}",
            f"{means['gap']:.3f}",
            f"{means['bound']:.3f} ({runs['bound'].max():.3f})",
            f"{means['attacker']:.3f} ({runs['attacker'].max():.3f})",
        ]
        publish("| Data | Hidden |", [data, hidden, options or "defaults"], cells)


def _scores(train: Part, test: Part, setting: dict[str, Any], seed: int) -> dict[str, float]:
    encoder = Guarded(**setting, random_state=seed)
    try:
        encoder.fit(train[0], train[1], sensitive_features=train[2])
    except BudgetError as error:
        encoder = error.closest
    (known, z), (_, y, s) = (encoder.transform(part[0]) for part in (train, test)), test
    given = encoder.criterion == "given-target"
    strata = [(train[1] == one, y == one) for one in (0, 1)] if given else [(slice(None),) * 2]
    groups = [part[2].astype(str).sum(axis=1).to_numpy() for part in (train, test)]
    codes, predicted = pd.factorize(groups[1])[0], (z[:, 0] > 0.5) * 1
    return {
        "met": encoder.certificate_.verdict == "met",
        "accuracy": np.mean(predicted == y),
        "target_auc": roc_auc_score(y, z[:, 0]),
        "gap": max(parity_gap(predicted[rows], codes[rows]) for _, rows in strata),
        "bound": encoder.certificate_.auc_bound,
        "attacker": max(
            roc_auc_score(
                groups[1][rows] == group,
                model.fit(known[old], groups[0][old] == group).predict_proba(z[rows])[:, 1],
            )
            for old, rows in strata
            for group in np.unique(groups[1])[int(s.shape[1] == 1) :]
            for model in _outside_attackers()
        ),
    }


def _outside_attackers() -> list[ClassifierMixin]:
    """None of these is in the audit."""
    fourier = RBFSampler(gamma=10, n_components=24, random_state=0)
    return [
        RandomForestClassifier(10, random_state=0),
        HistGradientBoostingClassifier(max_iter=20, random_state=0),
        make_pipeline(StandardScaler(), fourier, LogisticRegression(solver="newton-cholesky")),
    ]


def reductions() -> None:
    """Both get the same matrix, and trees of the same shape and number."""
    for data in ("Adult", "Dutch census"):
        (table, y, s), (new_table, new_y, new_s) = parts_of(data)
        x, new_x = map(TableFeatures.fit(table).encode, (table, new_table))
        codes = pd.factorize(new_s["sex"])[0]

        def quality(answers: list[np.ndarray]) -> np.ndarray:
            scores = [(np.mean(one == new_y), parity_gap(one, codes)) for one in answers]  # noqa: B023
            return np.mean(scores, axis=0)

        fit = partial(_fit_guarded, x, y, s)
        ours, encoder = timed(fit, repeats=3)
        rounds = len(encoder.models_.predictors[0].trees.num_leaves) // 3  # per fold
        trees = LGBMClassifier(n_estimators=rounds, **TREE_OPTIONS | {"num_threads": 2})
        peer = ExponentiatedGradient(trees, DemographicParity(difference_bound=0.005))
        theirs, _ = timed(partial(peer.fit, x, y, sensitive_features=s))
        accuracy, gap = quality([peer.predict(new_x, random_state=seed) for seed in SEEDS])
        front = np.array(
            [
                quality([(fit(balance, seed).transform(new_x)[:, 0] > 0.5) * 1 for seed in SEEDS])
                for balance in (1, 0.9, 0.75)
            ]
        )
        equal = np.interp(gap, front[:, 1], front[:, 0])
        check = f"accuracy at its parity gap of {gap:.3f}: {equal:.2%} against {accuracy:.2%}"
        work = f"Guarded on {data}, two levels, with its certificate"
        report(work, ours, "fairlearn's ExponentiatedGradient", theirs, check)


def _fit_guarded(
    x: np.ndarray, y: np.ndarray, s: pd.DataFrame, balance: float = 1, seed: int = 0
) -> Guarded:
    return Guarded(0.6, levels=2, balance=balance, random_state=seed).fit(
        x, y, sensitive_features=s
    )
