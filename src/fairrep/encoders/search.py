"""The most useful of SARL's and Guarded's encoders that stays within a leakage budget."""

import contextlib
import warnings
from collections.abc import Callable, Iterator, Sequence
from dataclasses import dataclass

import numpy as np

from fairrep.encoders.base import Encoder, NothingToKeepError
from fairrep.encoders.guarded.estimator import BudgetError, Guarded, UnconfirmedBudgetWarning
from fairrep.encoders.sarl.estimator import SARL
from fairrep.leakage.budget import Verdict, attacker_aucs, choose_within_budget, gain, least_gain
from fairrep.leakage.probes import Task, run_probes
from fairrep.tabular.labelled import Labelled

LAMS = (0.0, 0.25, 0.5, 0.75, 0.9, 1.0)
PROBED_ROWS = 50_000


@dataclass(frozen=True)
class Candidate:
    method: str
    setting: str
    encoder: Encoder
    gain: float  # on validation rows: the target's AUC less a half, or its R²
    aucs: np.ndarray  # the strongest attacker's, per sensitive attribute


def search(
    x: np.ndarray,
    labelled: Labelled,
    train: np.ndarray,
    validation: np.ndarray,
    max_auc: float,
    kernels: Sequence[str],
    seed: int,
    progress: Callable[[str, float], None],
) -> tuple[list[Candidate], Verdict | None]:
    """All candidates, the most useful first, and the verdict on the useful ones, if any."""
    target, sensitive = labelled.attributes()
    y, s = target.take(validation), [one.take(validation) for one in sensitive]
    probed = train[:PROBED_ROWS]
    candidates: list[Candidate] = []
    for method, setting, encoder in _encoders(
        x[train], labelled.take(train), max_auc, kernels, seed
    ):
        progress(f"Attacking {method}", 0.8 * len(candidates) / (len(kernels) * len(LAMS) + 2))
        z = encoder.transform(x[validation])
        task = Task(encoder.transform(x[probed]), target.take(probed), [z], seed)
        useful = gain(y, run_probes("logistic", [task])[0][0])
        candidates.append(Candidate(method, setting, encoder, useful, attacker_aucs(z, y, s, seed)))
    candidates.sort(key=lambda candidate: -candidate.gain)
    aucs = [candidate.aucs for candidate in candidates if candidate.gain > least_gain(y)]
    return candidates, choose_within_budget(aucs, s, max_auc) if aucs else None


def _encoders(
    x: np.ndarray, train: Labelled, max_auc: float, kernels: Sequence[str], seed: int
) -> Iterator[tuple[str, str, Encoder]]:
    for kernel in kernels:
        with contextlib.suppress(NothingToKeepError):
            path = SARL(0.0, kernel, random_state=seed)
            path.fit(x, train.target, sensitive_features=train.sensitive)
            for lam in LAMS:
                method = "linear-sarl" if kernel == "linear" else "kernel-sarl"
                yield method, f"λ = {lam:g}", path.at(lam)
    guarded = Guarded(max_auc, random_state=seed)
    try:
        with warnings.catch_warnings(action="ignore", category=UnconfirmedBudgetWarning):
            guarded.fit(x, train.target, sensitive_features=train.sensitive)
    except NothingToKeepError:
        return
    except BudgetError as error:  # the search's own validation rows judge it again
        guarded = error.closest
    yield "guarded", f"penalty {guarded.penalty_:g}", guarded
