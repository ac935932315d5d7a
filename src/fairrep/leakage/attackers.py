"""Fresh attackers, cross-fitted over rows that the encoder never saw."""

from collections.abc import Callable, Hashable, Iterator, Mapping, Sequence
from dataclasses import dataclass, field
from functools import cached_property, partial

import numpy as np
from scipy import sparse

from fairrep.core.folds import stratified_folds
from fairrep.core.labels import Attribute
from fairrep.core.parallel import in_parallel
from fairrep.leakage.groups import Groups
from fairrep.leakage.leak import Leak, group_aucs
from fairrep.leakage.metrics import balanced_accuracy
from fairrep.leakage.models import MODELS
from fairrep.leakage.probes import Task, run_probes
from fairrep.leakage.text import read_clues

NETWORKS = ("logistic", "mlp")
ATTACKERS = (*NETWORKS, *MODELS)
FOLDS = 3
MOST_ONE_HOT = 64

Work = Callable[[], np.ndarray]  # gives (rows, classes) probabilities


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
    """Many attacks at once, their attackers side by side."""
    jobs: dict[Hashable, tuple[Work, list[tuple[int, str]]]] = {}
    results: list[dict[str, tuple[np.ndarray, float]]] = [{} for _ in attacks]
    names = []
    for number, attack in enumerate(attacks):
        work = list(_work(attack))
        names.append([name for name, _, _ in work])
        for name, key, learn in work:
            jobs.setdefault(key or (number, name), (learn, []))[1].append((number, name))

    def run(job: tuple[Work, list[tuple[int, str]]]) -> None:
        learn, takers = job
        output = learn()
        for number, name in takers:
            groups, folds = attacks[number].groups, attacks[number].folds
            aucs = group_aucs(groups, output, folds)
            results[number][name] = aucs, _balanced_accuracy(groups.s, output)

    in_parallel(run, jobs.values())
    return [
        Leak(
            attack.groups,
            {name: found[name][0] for name in order},
            max(accuracy for _, accuracy in found.values()),
        )
        for attack, order, found in zip(attacks, names, results, strict=True)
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
        probes = [Task(z, labels, [new], seed) for z, labels, new, seed in tasks]
        predictions = [output for (output,) in run_probes(attacker, probes)]
    else:
        predictions = in_parallel(lambda task: MODELS[attacker](*task), tasks)
    return [
        _in_row_order(predictions[FOLDS * number : FOLDS * (number + 1)], folds)
        for number, (_, _, folds, _) in enumerate(problems)
    ]


def _work(attack: Attack) -> Iterator[tuple[str, Hashable, Work]]:
    """Each attacker's name, a key if other attacks may ask for the very same work, and the work."""
    z, s, folds = _with_given(attack.z, attack.groups), attack.groups.s, attack.folds

    def cross_fitted(attacker: str) -> np.ndarray:
        return cross_fit(attacker, [(z, s, folds, attack.seed)])[0]

    def read(clues: sparse.csr_array) -> np.ndarray:
        parts = [
            read_clues(clues[folds != k], s.take(folds != k), clues[folds == k])
            for k in range(FOLDS)
        ]
        return _in_row_order(parts, folds)

    for attacker in (name for name in ATTACKERS if name in attack.attackers):
        yield attacker, None, partial(cross_fitted, attacker)
        if attack.taught and attacker in MODELS:
            rows, labels = _with_given(*attack.taught), attack.taught[1].s
            # On a fixed split, a deterministic encoder hands every seed the same arrays.
            key = attacker, id(rows), id(z), labels.classes, labels.values.tobytes()
            yield f"taught {attacker}", key, partial(MODELS[attacker], rows, labels, z, 0)
    for name, clues in attack.clues.items():
        yield f"text of {name!r}", None, partial(read, clues)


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
