"""Guarded's candidates, and the choice among them. Only training rows take part."""

import math
import warnings
from dataclasses import dataclass

import numpy as np
from sklearn.cluster import KMeans
from sklearn.exceptions import ConvergenceWarning

from fairrep.encoders.guarded.balance import Balancer, Rule
from fairrep.encoders.problem import Problem
from fairrep.leakage.certificate import forecast
from fairrep.leakage.exposure import exposures
from fairrep.leakage.metrics import explained_share

LADDER = (3, 4, 6, 8, 12, 16, 24, 32)
BALANCES = (0.98, 0.96, 0.94, 0.9, 0.85, 0.75, 0.65, 0.5, 0.25, 0.0)
SHOWN_BALANCES = (0.9, 0.75, 0.5, 0.0)
MOST_COMBINATIONS = 64
BALANCED_ROWS, BALANCED_VALUES, CLUSTERED_ROWS = 100_000, 10**7, 5000
ALIKE = 0.08  # centres nearer than this share of p's spread are one
# The first 0.05 of a budget is kept for sampling error, but for a sliver: the last bit of balance
# costs the most accuracy.
RESERVED_AUC, SLIVER = 0.05, 0.004
WORTH_A_LEVEL = 0.003  # the gain for which a more complex candidate is preferred
SPARE_ACCURACY = 0.004  # that finer predictions may cost, as a level can straddle the decision
CENTRE_ROWS = 5  # a level's centre weighs as so many rows, which steadies small levels
WORTH_A_STEP = 0.0005
LEAST_GAIN, LEAST_KEPT = 0.002, 0.05


@dataclass(frozen=True)
class Candidate:
    levels: int  # as asked for; the rule may need fewer
    balance: float
    rule: Rule
    predictions: np.ndarray  # (levels, width of p): the mean target of each level's rows
    gain: float  # the share of the targets' variance that the levels explain
    accuracy: float  # over the targets that have classes, if any
    useful: bool
    leak: float  # the worst group's AUC on the training rows
    expected_bound: float
    exposes: bool  # whether a level is one group's

    def passes(self, max_auc: float) -> bool:
        return max_auc == 1 or (self.expected_bound <= max_auc and not self.exposes)


class Front:
    def __init__(self, problem: Problem, p: np.ndarray, q: np.ndarray, waive_under: int) -> None:
        """`p` and `q` are out of fold. Of the held-out rows only the groups' sizes are read."""
        self.p, self.q, self.waive_under = p, q, waive_under
        self.targets = targets = problem.training_targets
        self.seen, self.unseen = map(problem.groups_among, (problem.train, problem.held_out))
        self.truth = np.hstack([target.as_columns() for target in targets])
        self.best_gain = explained_share(targets, p)
        rows = np.arange(min(len(p), BALANCED_ROWS, BALANCED_VALUES // q.shape[1]))
        self.balancer = Balancer(p[rows], q[rows], problem.cells.take(problem.train[rows]))
        combinations = math.prod(target.classes or 2 for target in targets)
        most = max(MOST_COMBINATIONS, *(target.classes for target in targets))
        self.fewest_levels = min(combinations, most)
        self.has_a_level_per_class = combinations <= most and all(one.classes for one in targets)

    def climb(self, max_auc: float) -> list[Candidate]:
        """From a level per class upward, until the budget is out of reach or nothing is gained."""
        most = max(12, 2 * self.fewest_levels)
        found = [self.candidate(self.fewest_levels)]
        for levels in (count for count in LADDER if self.fewest_levels < count <= most):
            if found[-1].expected_bound > max_auc + 0.01 and found[-1].useful:
                break
            if found[-1].gain > self.best_gain - WORTH_A_LEVEL:
                break
            found.append(self.candidate(levels))
        return found

    def candidate(self, levels: int) -> Candidate:
        centres, movable = self._start(levels)
        return self._measured(levels, 1.0, self.balancer.rule(centres, movable=movable))

    def loosened(self, balanced: Candidate, max_auc: float) -> Candidate:
        """The same levels at the lowest balance that the budget leaves room for."""
        most = max(balanced.leak + SLIVER, max_auc - RESERVED_AUC if max_auc < 1 else 1)
        found = balanced
        for balance in BALANCES:
            weaker = self.weakened(balanced, balance)
            if weaker.leak > most or not weaker.passes(max_auc):
                break
            found = weaker if weaker.gain > found.gain + WORTH_A_STEP else found
        return found

    def weakened(self, balanced: Candidate, balance: float) -> Candidate:
        rule = balanced.rule.weakened(balance)
        if balance == 0:  # balancing may have drawn the centres together
            centres, _ = self._start(balanced.levels)
            rule = Rule(centres, np.zeros((len(centres), self.q.shape[1])))
        return self._measured(balanced.levels, balance, rule)

    def _start(self, levels: int) -> tuple[np.ndarray, bool]:
        """The centres before balancing, and whether it may move them."""
        if levels == self.fewest_levels and self.has_a_level_per_class:
            # The most accurate rule may never predict a rare class, and then tells nothing.
            predicted = np.bincount(self.p.argmax(1), minlength=2)
            if levels > 2 or predicted.min() > self.truth.sum(0).min() / 4:
                return self._class_centres(), False
        return self._clusters(levels), True

    def _measured(self, levels: int, balance: float, rule: Rule) -> Candidate:
        assigned, count = rule(self.p, self.q), len(rule.centres)
        sums = np.zeros_like(rule.centres)
        np.add.at(sums, assigned, self.truth)
        sizes = np.bincount(assigned, minlength=count)[:, None]
        predictions = (sums + CENTRE_ROWS * rule.centres) / (sizes + CENTRE_ROWS)
        luck = (count - 1) / len(assigned)
        gain = explained_share(self.targets, predictions[assigned]) - luck
        hits = [
            np.mean(block.argmax(1)[assigned] == target.values)
            for target, block in self.targets.divide(predictions)
            if target.classes
        ]
        accuracy = float(np.mean(hits or [np.nan]))
        useful = is_useful(gain, len(assigned), count) and gain > LEAST_KEPT * self.best_gain
        leak, bound = forecast(self.seen, assigned, count, self.unseen, self.waive_under)
        exposes = any(exposures(assigned[:, None], one) for one in self.seen)
        return Candidate(
            levels, balance, rule, predictions, gain, accuracy, useful, leak, bound, exposes
        )

    def _class_centres(self) -> np.ndarray:
        counts = [target.classes for target in self.targets]
        codes = np.indices(counts).reshape(len(counts), -1)
        return np.hstack([np.eye(count)[own] for count, own in zip(counts, codes, strict=True)])

    def _clusters(self, levels: int) -> np.ndarray:
        sample = self.p[:CLUSTERED_ROWS]
        with warnings.catch_warnings(action="ignore", category=ConvergenceWarning):
            clusters = KMeans(min(levels, len(sample)), n_init=1, random_state=0).fit(sample)
        apart = max(ALIKE * np.sqrt(sample.var(0).sum()), 1e-9)
        centres: list[np.ndarray] = []
        for centre in clusters.cluster_centers_:
            if all(np.linalg.norm(centre - other) > apart for other in centres):
                centres.append(centre)
        return np.array(centres)


def choose(candidates: list[Candidate], max_auc: float) -> list[Candidate]:
    """The most useful one that is expected to pass, and the safest to fall back on.

    `candidates` come simplest first. The result has one entry if those two are the same.
    """
    useful = [one for one in candidates if one.useful]
    if not useful:
        return candidates[:1]  # its verdict tells whether the rows are simply too few
    best = safest = min(useful, key=lambda one: (-one.balance, one.expected_bound))
    least_accuracy = safest.accuracy - SPARE_ACCURACY
    for one in useful:
        margin = WORTH_A_STEP if one.levels == best.levels else WORTH_A_LEVEL
        inaccurate = one.accuracy < least_accuracy
        if one.passes(max_auc) and one.gain > best.gain + margin and not inaccurate:
            best = one
    return [best] if best is safest else [best, safest]


def is_useful(gain: float, rows: int, freedom: int) -> bool:
    """Whether the gain is beyond what so many free numbers would find in noise."""
    return bool(gain > LEAST_GAIN + (4 + 3 * np.sqrt(2 * freedom)) / rows)
