"""Fresh attackers, cross-fitted over rows that the encoder never saw."""

import warnings
from collections.abc import Sequence
from dataclasses import dataclass

import numpy as np
from sklearn.ensemble import HistGradientBoostingClassifier, HistGradientBoostingRegressor

from fairrep.core.labels import Attribute
from fairrep.leakage.metrics import balanced_accuracy, class_aucs, r_squared
from fairrep.leakage.probes import Task, run_probes

ATTACKERS = ("logistic", "mlp", "trees")
FOLDS = 3
MOST_ROUNDS, FEWEST_ROUNDS, TREES = 50, 4, 150  # boosting grows a tree per class and round
SMALL_CLASS = 20
NULL_ROWS, NULL_COLUMNS = 2000, 8  # the noise level hardly depends on the number of columns


@dataclass(frozen=True)
class Attack:
    """Recover `s` from `z`. The target `y`, if given, only shapes the folds."""

    z: np.ndarray
    s: Attribute
    y: Attribute | None = None
    seed: int = 0
    attackers: Sequence[str] = ATTACKERS


@dataclass(frozen=True)
class Leak:
    scores: dict[str, float]  # per attacker: AUC, or R² for a quantity, averaged over the folds
    balanced_accuracy: float  # the best attacker's; NaN for a quantity
    worst_class: float  # the highest score on any one class, which a mean over many can hide

    @property
    def attacker(self) -> str:
        return max(self.scores, key=self.scores.__getitem__)

    @property
    def score(self) -> float:
        return self.scores[self.attacker]


def run_attacks(attacks: Sequence[Attack]) -> list[Leak]:
    """Many attacks at once, their networks trained side by side."""
    folds = [assign_folds(attack.s, attack.y, attack.seed) for attack in attacks]
    scores: list[dict[str, float]] = [{} for _ in attacks]
    extras: list[list[tuple[float, float]]] = [[] for _ in attacks]
    for attacker in ATTACKERS:
        numbers = [number for number, attack in enumerate(attacks) if attacker in attack.attackers]
        outputs = cross_fit(attacker, [attacks[n] for n in numbers], [folds[n] for n in numbers])
        for number, output in zip(numbers, outputs, strict=True):
            rows = judged_rows(attacks[number].s)
            s, output = attacks[number].s.take(rows), output[rows]
            by_class = _scores_by_class(s, output, folds[number][rows])
            scores[number][attacker] = float(by_class.mean())
            extras[number].append((_balanced_accuracy(s, output), float(by_class.max())))
    return [
        Leak(score, *map(max, zip(*found, strict=True)))
        for score, found in zip(scores, extras, strict=True)
    ]


def judged_rows(s: Attribute) -> np.ndarray:
    """All but those of classes so small beside the others that their noise would drown a leak."""
    if not s.classes:
        return np.ones(len(s.values), dtype=bool)
    counts = np.bincount(s.values, minlength=s.classes)
    return (counts >= min(SMALL_CLASS, np.sort(counts)[-2] / 2))[s.values]


def null_score(attack: Attack) -> float:
    """The 95th percentile of the strongest attacker's score when z is shuffled against s.

    It is read off a normal curve through the shuffled scores. Beyond NULL_ROWS it is measured on
    a sample and scaled, as noise falls with the root of the number of rows.
    """
    random = np.random.default_rng(attack.seed)
    rows = random.permutation(len(attack.z))[:NULL_ROWS]
    s, y = attack.s.take(rows), attack.y and attack.y.take(rows)
    permutations = 50 if len(rows) <= 500 and s.classes <= 2 else 20
    leaks = run_attacks(
        [
            Attack(attack.z[random.permutation(rows), :NULL_COLUMNS], s, y, seed, attack.attackers)
            for seed in range(permutations)
        ]
    )
    scores = [leak.score for leak in leaks]
    chance = 0.5 if s.classes else 0.0
    excess = np.mean(scores) + 1.645 * np.std(scores, ddof=1) - chance
    return float(chance + max(excess, 0) * np.sqrt(len(rows) / len(attack.z)))


def assign_folds(s: Attribute, y: Attribute | None, seed: int) -> np.ndarray:
    """A fold for each row, stratified by s and y.

    Where each (y, s) pair occurs about once, the held-out pair is the very one that training
    lacks, and attackers learn the opposite of the truth. Whole classes of y are held out then.
    """
    random = np.random.default_rng(seed)
    if y is not None and y.classes and s.classes:
        pairs = len(np.unique(y.values * s.classes + s.values))
        crossed = pairs >= y.classes * s.classes / 2 and y.classes >= FOLDS
        if crossed and len(s.values) < 2 * pairs:
            return random.permutation(y.classes)[y.values] % FOLDS
    return deal(s, y, FOLDS, random)


def deal(s: Attribute, y: Attribute | None, hands: int, random: np.random.Generator) -> np.ndarray:
    """Deal the rows out in turn, in order of s, then of y's class, then at random."""
    keys = [random.random(len(s.values)), *([y.values] if y and y.classes else []), s.values]
    return np.argsort(np.lexsort(keys)) % hands


def cross_fit(
    attacker: str, attacks: Sequence[Attack], folds: Sequence[np.ndarray]
) -> list[np.ndarray]:
    """Per attack, each row's prediction by a model that was trained on the other folds."""
    tasks = [
        Task(attack.z[fold != k], attack.s.take(fold != k), [attack.z[fold == k]], attack.seed)
        for attack, fold in zip(attacks, folds, strict=True)
        for k in range(FOLDS)
    ]
    predictions = iter(map(_boost, tasks) if attacker == "trees" else run_probes(attacker, tasks))
    outputs = []
    for attack, fold in zip(attacks, folds, strict=True):
        outputs.append(np.empty((len(fold), attack.s.classes or 1), dtype=np.float32))
        for k in range(FOLDS):
            outputs[-1][fold == k] = next(predictions)[0]
    return outputs


def _boost(task: Task) -> list[np.ndarray]:
    classes, (held_out,) = task.labels.classes, task.held_out
    rounds = MOST_ROUNDS if classes <= 2 else max(FEWEST_ROUNDS, TREES // classes)
    options = {
        "max_iter": rounds,
        "learning_rate": 0.15 if classes <= 2 else 0.3,
        "max_leaf_nodes": 31 if len(task.z) > 2000 else 8,
        "max_bins": 255 if len(task.z) > 2000 else 32,
        "min_samples_leaf": int(np.clip(len(task.z) // 20, 2, 20)),
        "l2_regularization": 1.0,
        "early_stopping": False,
        "random_state": task.seed,
    }
    if not classes:
        regressor = HistGradientBoostingRegressor(**options).fit(task.z, task.labels.values)
        return [regressor.predict(held_out)[:, None]]
    with warnings.catch_warnings():
        warnings.filterwarnings("ignore", "The number of unique classes")
        trees = HistGradientBoostingClassifier(**options).fit(task.z, task.labels.values)
    probabilities = np.zeros((len(held_out), classes))
    probabilities[:, trees.classes_] = trees.predict_proba(held_out)[:, : len(trees.classes_)]
    return [probabilities]


def _scores_by_class(s: Attribute, output: np.ndarray, fold: np.ndarray) -> np.ndarray:
    """The AUC of each class that has one, or the one R², averaged over the folds."""
    scores = np.column_stack(
        [
            class_aucs(s.values[rows], output[rows])
            if s.classes
            else [r_squared(s.values[rows], output[rows, 0])]
            for rows in (fold == k for k in range(FOLDS))
        ]
    )
    scored = ~np.isnan(scores).all(1)
    return np.nanmean(scores[scored], axis=1) if scored.any() else np.array([np.nan])


def _balanced_accuracy(s: Attribute, output: np.ndarray) -> float:
    """Of an attacker who aims for it, by dividing out how common each class is."""
    if not s.classes:
        return float("nan")
    counts = np.bincount(s.values, minlength=s.classes)
    return balanced_accuracy(s.values, (output / np.where(counts, counts, np.inf)).argmax(1))
