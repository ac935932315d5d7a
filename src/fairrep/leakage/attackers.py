"""Fresh attackers, cross-fitted over rows that the encoder never saw."""

from collections.abc import Iterator, Mapping, Sequence
from dataclasses import dataclass, field
from functools import cached_property

import numpy as np
from scipy import sparse

from fairrep.core.folds import stratified_folds
from fairrep.core.labels import Attribute
from fairrep.core.parallel import in_parallel
from fairrep.leakage.groups import Groups
from fairrep.leakage.leak import Leak, group_aucs
from fairrep.leakage.metrics import balanced_accuracy
from fairrep.leakage.models import MODELS
from fairrep.leakage.text import read_clues

NETWORKS = ("logistic", "mlp")
ATTACKERS = (*NETWORKS, *MODELS)
FOLDS = 3
MOST_ONE_HOT = 64


@dataclass(frozen=True)
class Attack:
    """Recover the groups from `z`. The target `y`, if given, only shapes the folds."""

    z: np.ndarray
    groups: Groups
    y: Attribute | None = None
    seed: int = 0
    attackers: Sequence[str] = ATTACKERS
    # More labelled rows, which are learned from and never scored: the encoder's training rows.
    taught: tuple[np.ndarray, Groups] | None = None
    clues: Mapping[str, sparse.csr_array] = field(default_factory=dict)  # per column of text

    @cached_property
    def folds(self) -> np.ndarray:
        return assign_folds(self.groups.s, self.y, self.seed, self.groups.people)


def run_attacks(attacks: Sequence[Attack]) -> list[Leak]:
    """Many attacks at once, their networks trained side by side."""
    aucs: list[dict[str, np.ndarray]] = [{} for _ in attacks]
    accuracies = np.zeros(len(attacks))
    for number, attacker, output in _outputs(attacks):
        attack = attacks[number]
        aucs[number][attacker] = group_aucs(attack.groups, output, attack.folds)
        found = _balanced_accuracy(attack.groups.s, output)
        accuracies[number] = max(accuracies[number], found)
    return [
        Leak(attack.groups, found, float(accuracy))
        for attack, found, accuracy in zip(attacks, aucs, accuracies, strict=True)
    ]


def assign_folds(
    s: Attribute, y: Attribute | None, seed: int, people: np.ndarray | None = None
) -> np.ndarray:
    """A fold for each row, stratified by s and y.

    Where each (y, s) pair occurs about once, the held-out pair is the very one that training
    lacks, and attackers learn the opposite of the truth. Whole classes of y are held out then.
    """
    if people is not None and len(np.unique(people)) < FOLDS:
        raise ValueError(f"the rows must be of {FOLDS} people or more")
    if y is None or not y.classes:
        return stratified_folds([s.values], FOLDS, seed, people)
    if s.classes and people is None:
        pairs = len(np.unique(y.values * s.classes + s.values))
        crossed = pairs >= y.classes * s.classes / 2 and y.classes >= FOLDS
        if crossed and len(s.values) < 2 * pairs:
            return np.random.default_rng(seed).permutation(y.classes)[y.values] % FOLDS
    return stratified_folds([s.values, y.values], FOLDS, seed, people)


def cross_fit(
    attacker: str, problems: Sequence[tuple[np.ndarray, Attribute, np.ndarray, int]]
) -> list[np.ndarray]:
    """Per (z, labels, folds, seed), each row's prediction by a model of the other folds."""
    tasks = [
        (z[folds != k], labels.take(folds != k), z[folds == k], seed)
        for z, labels, folds, seed in problems
        for k in range(FOLDS)
    ]
    if attacker in NETWORKS:
        from fairrep.leakage.probes import Task, run_probes  # torch takes seconds to import

        probes = [Task(z, labels, [new], seed) for z, labels, new, seed in tasks]
        predictions = [output for (output,) in run_probes(attacker, probes)]
    else:
        predictions = in_parallel(lambda task: MODELS[attacker](*task), tasks)
    return [
        _in_row_order(predictions[FOLDS * number : FOLDS * (number + 1)], folds)
        for number, (_, _, folds, _) in enumerate(problems)
    ]


def _outputs(attacks: Sequence[Attack]) -> Iterator[tuple[int, str, np.ndarray]]:
    """Each attack's number, an attacker's name, and its (rows, classes) probabilities."""
    problems = [
        (_with_given(attack.z, attack.groups), attack.groups.s, attack.folds, attack.seed)
        for attack in attacks
    ]
    for attacker in NETWORKS:
        numbers = [number for number, attack in enumerate(attacks) if attacker in attack.attackers]
        outputs = cross_fit(attacker, [problems[number] for number in numbers]) if numbers else []
        yield from zip(numbers, [attacker] * len(numbers), outputs, strict=True)
    for number, (attack, problem) in enumerate(zip(attacks, problems, strict=True)):
        z, s, folds, seed = problem
        for attacker in (name for name in MODELS if name in attack.attackers):
            yield number, attacker, cross_fit(attacker, [problem])[0]
            if attack.taught:
                rows, labels = _with_given(*attack.taught), attack.taught[1].s
                yield number, f"taught {attacker}", MODELS[attacker](rows, labels, z, seed)
        for name, clues in attack.clues.items():
            parts = [
                read_clues(clues[folds != k], s.take(folds != k), clues[folds == k])
                for k in range(FOLDS)
            ]
            yield number, f"text of {name!r}", _in_row_order(parts, folds)


def _with_given(z: np.ndarray, groups: Groups) -> np.ndarray:
    """Under given-target the attackers see the target's class too."""
    given = groups.given
    if given.classes == 1:
        return z
    few = given.classes <= MOST_ONE_HOT
    return np.column_stack([z, np.eye(given.classes)[given.values] if few else given.values])


def _in_row_order(parts: Sequence[np.ndarray], folds: np.ndarray) -> np.ndarray:
    output = np.empty((len(folds), parts[0].shape[1]), dtype=np.float32)
    for k, part in enumerate(parts):
        output[folds == k] = part
    return output


def _balanced_accuracy(s: Attribute, output: np.ndarray) -> float:
    """Of an attacker who aims for it, by dividing out how common each class is."""
    counts = np.bincount(s.values, minlength=s.classes)
    return balanced_accuracy(s.values, (output / np.where(counts, counts, np.inf)).argmax(1))
