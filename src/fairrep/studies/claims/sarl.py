"""The SARL paper's claims. A rule takes the ending of its studies' names, which picks the arm."""

from collections.abc import Callable, Sequence
from functools import partial

import pandas as pd

from fairrep.studies.claims.evidence import Claim, Evidence, NotRunError
from fairrep.studies.claims.findings import Finding, all_of, between
from fairrep.studies.claims.intervals import Estimate, largest, mean_of, smallest
from fairrep.studies.claims.points import (
    ADVERSARY,
    TARGET,
    chosen,
    estimate,
    lead,
    lead_with_less_leakage,
    scored,
    spread,
)
from fairrep.studies.names import AUTHORS, method_name, study_name

SARLS = LINEAR, KERNEL = ["linear-sarl", "kernel-sarl"]
ADVERSARIAL = ["ml-arl", "maxent-arl"]
NETWORKS = ["lfr", "vae", "vfae", *ADVERSARIAL]
TABLES = ["adult", "german"]
YALEB = ["yaleb", "yaleb-ex", "yaleb-flipped", "yaleb-flipped-ex"]
BALANCED = "adversary_balanced_accuracy"
POINT = 0.01
THEIR_LAM = 0.1
# Both claims about SSGD read these runs. At λ = 1 its loss has no target, while SARL takes a limit.
SMALL_LAM, LARGE_LAM = "penalty <= 0.5", "0.5 < penalty < 1"

Rule = Callable[[Evidence, str], Finding]


def _outperforms(e: Evidence, arm: str) -> Finding:
    def score(study: str, method: str) -> Estimate:
        runs = chosen(e, study + arm, method)
        return estimate(runs) - estimate(runs, "adversary_delta")

    return all_of(
        between(
            study_name(study),
            smallest(score(study, one) for one in SARLS)
            - largest(score(study, one) for one in NETWORKS),
            least=0,
        )
        for study in TABLES
    )


def _kernel_adds_nothing(e: Evidence, arm: str) -> Finding:
    def target(study: str, method: str) -> Estimate:
        runs = scored(e, study + arm, method)
        settings = chosen(e, study + arm, method)[["seed", "setting"]]
        return estimate(runs[runs["penalty"] == THEIR_LAM].merge(settings))

    return all_of(
        between(study_name(study), target(study, KERNEL) - target(study, LINEAR), most=POINT)
        for study in TABLES
    )


def _yale_hides(e: Evidence, arm: str) -> Finding:
    def excess(study: str, method: str) -> Estimate:
        runs = chosen(e, study + arm, method)
        return estimate(runs, BALANCED) - runs["balanced_chance"].mean()

    return all_of(
        between(
            study_name(study),
            largest(excess(study, one) for one in SARLS),
            most=(5 if study == "yaleb" else 10) * POINT,
        )
        for study in YALEB
    )


def _yale_competes(e: Evidence, arm: str) -> Finding:
    def target(method: str) -> Estimate:
        return estimate(chosen(e, "yaleb" + arm, method))

    best = largest(map(target, ["vfae", *ADVERSARIAL]))
    return all_of(between(method_name(one), target(one) - best, least=-8 * POINT) for one in SARLS)


def _reachable(e: Evidence, arm: str) -> Finding:
    runs = e.points.reindex(columns=["dataset", "budget_miss"]).dropna()
    misses = runs.groupby("dataset", sort=False)["budget_miss"].max()
    misses = misses[[study.endswith(AUTHORS) == bool(arm) for study in misses.index]]
    if misses.empty:
        raise NotRunError
    where = f", on {study_name(misses.idxmax())}" if misses.max() > POINT else ""
    found = f"Largest miss {misses.max():.1%} of the range{where} (exact: no test rows are read)"
    return Finding(bool(misses.max() <= POINT), found)


def _at(e: Evidence, arm: str, method: str, lam: float, metric: str) -> Estimate:
    runs = scored(e, "gaussians" + arm, method)
    return estimate(runs[runs["penalty"] == lam], metric)


def _both_fall(e: Evidence, arm: str) -> Finding:
    return all_of(
        between(
            f"{method_name(method)}'s {metric.removesuffix('_accuracy')}",
            _at(e, arm, method, 1, metric) - _at(e, arm, method, 0, metric),
            most=0,
        )
        for method in ("ssgd", *SARLS)
        for metric in (TARGET, ADVERSARY)
    )


def _ends_at_half(e: Evidence, arm: str) -> Finding:
    return all_of(
        between(method_name(one), _at(e, arm, one, 1, BALANCED), 0.47, 0.53, style=".1f")
        for one in ("ssgd", *SARLS)
    )


def _ahead(name: str, first: pd.DataFrame, second: pd.DataFrame, least: float) -> Finding:
    if gain := lead(first, second):
        return between(name, gain, least=least)
    # More accuracy at less leakage is a lead too. Less accuracy there would prove nothing.
    if (gain := lead_with_less_leakage(first, second)) and gain.low >= least:
        return between(f"{name}, at less leakage than all its points,", gain, least=least)
    return Finding(None, f"{name}: the fronts do not overlap")


def _ssgd_falls_short(e: Evidence, arm: str) -> Finding:
    linear, ssgd = (scored(e, "gaussians" + arm, one) for one in (LINEAR, "ssgd"))
    small = sorted(set(linear.query(SMALL_LAM)["penalty"]) & set(ssgd["penalty"]))
    if not small:
        raise NotRunError
    near = [
        between(
            f"{metric.removesuffix('_accuracy')} apart at small λ",
            mean_of(
                _at(e, arm, LINEAR, lam, metric) - _at(e, arm, "ssgd", lam, metric) for lam in small
            ),
            -POINT,
            POINT,
        )
        for metric in (TARGET, ADVERSARY)
    ]
    return all_of([*near, _ahead("lead at large λ", linear, ssgd.query(LARGE_LAM), POINT)])


def _ssgd_unstable(e: Evidence, study: str) -> Finding:
    ssgd, linear = (spread(scored(e, study, one).query(LARGE_LAM)) for one in ("ssgd", LINEAR))
    return between("Extra sd", ssgd - linear, least=POINT)


def _kernel_leads(study: str, others: Sequence[str], least: float) -> Rule:
    def front(e: Evidence, arm: str, method: str) -> pd.DataFrame:
        runs = scored(e, study + arm, method)
        return runs[runs["penalty"] < 1] if method == "ssgd" else runs

    return lambda e, arm: all_of(
        _ahead(f"over {method_name(one)}", front(e, arm, KERNEL), front(e, arm, one), least)
        for one in others
    )


def _as_published(text: str, rule: str, test: Rule, other: str = "Our preprocessing") -> Claim:
    beside = other, lambda e: test(e, "")
    return Claim(text, rule, lambda e: test(e, AUTHORS), arm="As published", beside=beside)


def _on_cifar(text: str, rule: str, test: Rule) -> Claim:
    arm, beside = "Our ResNet-110's features", ("The authors' features", lambda e: test(e, AUTHORS))
    return Claim(text, rule, lambda e: test(e, ""), stand_in=True, arm=arm, beside=beside)


_on_gaussians = partial(_as_published, other="Our draws and kernel")

CLAIMS = [
    _as_published(
        "Both SARL variants outperform all network baselines on Adult and German.",
        "By target accuracy less Δ, the weaker SARL is not behind the best baseline.",
        _outperforms,
    ),
    _as_published(
        "The kernel adds nothing on Adult and German.",
        "With λ = 0.1 in both, Kernel-SARL's target accuracy is at most 1 point higher.",
        _kernel_adds_nothing,
    ),
    _as_published(
        "On Yale B the adversary falls to chance, and is much hindered in every variant.",
        "Its balanced accuracy on either SARL is at most 5 points over chance; 10 in the variants.",
        _yale_hides,
    ),
    _as_published(
        "On Yale B the target stays competitive with the baselines.",
        "Each SARL is at most 8 points behind the best of them, as in the paper's own table.",
        _yale_competes,
    ),
    _as_published(
        "Every α between its bounds appears to be reached by some λ.",
        "Nine evenly spaced budgets are each met to within 1% of the range.",
        _reachable,
    ),
    _on_gaussians(
        "On the Gaussians both accuracies fall as λ grows.",
        "For every method, both are lower at λ = 1 than at λ = 0.",
        _both_fall,
    ),
    _on_gaussians(
        "On the Gaussians every method leaves the adversary at 50% at λ = 1.",
        "Its balanced accuracy is within 3 points of 50%.",
        _ends_at_half,
    ),
    _on_gaussians(
        "SSGD is near Linear-SARL at small λ, but does not reach its front.",
        "On the Gaussians, both accuracies are within 1 point for λ ≤ 0.5. For 0.5 < λ < 1, "
        "Linear-SARL leads by over 1 point at equal leakage.",
        _ssgd_falls_short,
    ),
    Claim(
        "SSGD is unstable across runs.",
        "On the Gaussians, for 0.5 < λ < 1, its target accuracy's sd over seeds is over 1 point "
        "above Linear-SARL's.",
        lambda e: _ssgd_unstable(e, "gaussians" + AUTHORS),
        arm="As published",
        beside=("CIFAR-100, our features", lambda e: _ssgd_unstable(e, "cifar100")),
    ),
    _on_gaussians(
        "Kernel-SARL is well ahead of Linear-SARL and SSGD on the Gaussians.",
        "It leads both by over 2 points at equal leakage, or at less if the fronts do not overlap.",
        _kernel_leads("gaussians", [LINEAR, "ssgd"], 2 * POINT),
    ),
    _on_cifar(
        "Kernel-SARL is well ahead of Linear-SARL and SSGD on CIFAR-100.",
        "It leads both by over 2 points at equal leakage, or at less if the fronts do not overlap.",
        _kernel_leads("cifar100", [LINEAR, "ssgd"], 2 * POINT),
    ),
    _on_cifar(
        "On CIFAR-100 Kernel-SARL compares with ML-ARL and MaxEnt-ARL, and is ahead on the target.",
        "It leads both at equal leakage, or at less where the fronts do not overlap.",
        _kernel_leads("cifar100", ADVERSARIAL, 0),
    ),
    Claim("The values drawn in Figure 5.", "They are not published as numbers."),
]
