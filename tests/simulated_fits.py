"""Whole fits on populations whose true leak is known: `python tests/simulated_fits.py [RUNS]`.

A population has a finite number of inputs, so the best attacker's AUC is a finite sum.
"""

import itertools
import sys
import warnings

import numpy as np
import pandas as pd
from scipy.special import softmax

from fairrep import BudgetError, Guarded, NothingToKeepError

PATTERNS = np.array(list(itertools.product(range(6), repeat=3)), dtype=float)
SHARES = {"small": [0.5, 0.5], "uneven": [0.93, 0.07], "many": [1 / 6] * 6, "people": [0.6, 0.4]}
ROWS = {"small": 300, "uneven": 2000, "many": 3000, "people": 2000}
# Wide budgets and few levels bring real leaks, where the bound has no slack.
SETTINGS = [{}, {"max_auc": 0.7}, {"max_auc": 0.9}, {"max_auc": 0.9, "levels": 2, "balance": 0.3}]
KINDS = list(itertools.product(SHARES, ["independent", "given-target"]))


def population(shares, random):
    """P(x, y, s)."""
    x = (PATTERNS - 2.5) / 1.7
    s = softmax(x @ random.normal(0, 0.7, (3, len(shares))) + np.log(shares), axis=1)
    y = 1 / (1 + np.exp(-(x @ [1.5, 1, 0])[:, None] - random.normal(0, 0.3, len(shares))))
    return np.stack([(1 - y) * s, y * s], axis=1) / len(x)


def true_leak(joint, z, criterion):
    """The best AUC on any group, and the widest gap between two, by summing over all pairs."""
    values = np.unique(z, axis=0, return_inverse=True)[1].ravel()
    tables = np.stack([joint[values == value].sum(0) for value in np.unique(values)])
    strata = tables.transpose(1, 0, 2) if criterion == "given-target" else [tables.sum(1)]
    aucs, gaps = [], []
    for table in strata:
        for own in table.T:
            rest = table.sum(1) - own
            products = np.outer(own / own.sum(), rest / rest.sum())
            aucs.append(np.maximum(products, products.T).sum() / 2)
        shares = (table / table.sum(0)).T
        gaps += [np.abs(one - other).sum() / 2 for one in shares for other in shares]
    return max(aucs), max(gaps)


def simulate(seed):
    random = np.random.default_rng(seed)
    kind, criterion = KINDS[seed % len(KINDS)]
    joint = population(SHARES[kind], random)
    drawn = random.choice(joint.size, ROWS[kind], p=joint.ravel())
    people = None
    if kind == "people":  # the hardest case: a person's rows are copies
        people = np.repeat(np.arange(400), random.integers(1, 10, 400))
        drawn = drawn[people]
    x, y, s = np.unravel_index(drawn, joint.shape)
    setting = SETTINGS[seed // len(KINDS) % len(SETTINGS)]
    encoder = Guarded(criterion=criterion, random_state=seed, **setting)
    try:
        encoder.fit(PATTERNS[x], y, sensitive_features=s, groups=people)
    except BudgetError as error:
        encoder = error.closest
    except NothingToKeepError:
        return None
    auc, gap = true_leak(joint, encoder.transform(PATTERNS, check_rows=False), criterion)
    certificate = encoder.certificate_
    return {
        "kind": kind,
        "criterion": criterion,
        "met": certificate.verdict == "met",
        "auc_missed": certificate.auc_bound < auc,
        "gap_missed": certificate.gap_bound < gap,
        "exact_missed": certificate.exact_auc_bound < auc,
        "met_wrongly": certificate.verdict == "met" and auc > certificate.max_auc,
    }


def simulations(count):
    with warnings.catch_warnings(action="error"):
        return pd.DataFrame(filter(None, map(simulate, range(count))))


def without_deviation(best, spreads, values, risk=None):
    return best


if __name__ == "__main__":
    from fairrep.leakage import bounds

    runs = int(sys.argv[1]) if sys.argv[1:] else 640
    found = simulations(runs)
    print(found.groupby(["kind", "criterion"]).mean().round(3))
    print(f"{len(found)} fits:", found.mean(numeric_only=True).round(3).to_dict())
    bounds.auc_bound = without_deviation
    print("without the deviation term:", simulations(runs // 2)["auc_missed"].mean().round(3))
