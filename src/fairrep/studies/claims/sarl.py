"""The SARL paper's claims."""

from collections.abc import Callable

import numpy as np

from fairrep.studies.claims.evidence import (
    Claim,
    Evidence,
    NotRunError,
    Test,
    hold_for_all,
    in_points,
)
from fairrep.studies.names import method_name, study_name

TOLERANCE = 0.03  # in accuracy
SARLS = LINEAR, KERNEL = ["linear-sarl", "kernel-sarl"]
ADVERSARIAL = ["ml-arl", "maxent-arl"]
NETWORKS = ["lfr", "vae", "vfae", *ADVERSARIAL]
YALEB = ["yaleb", "yaleb-ex", "yaleb-flipped", "yaleb-flipped-ex"]


def _outperforms(e: Evidence) -> Test:
    margins = {
        study_name(study): min(e.value(study, one) for one in SARLS)
        - max(e.value(study, one) for one in NETWORKS)
        for study in ("adult", "german")
    }
    return hold_for_all(margins, lambda margin: margin > 0)


def _kernel_adds_nothing(e: Evidence) -> Test:
    gains = {
        study_name(study): e.value(study, KERNEL) - e.value(study, LINEAR)
        for study in ("adult", "german")
    }
    return hold_for_all(gains, lambda gain: gain <= 0.01)


def _yale(e: Evidence) -> Test:
    excess = max(
        e.value(study, one, "adversary_balanced_accuracy")
        - e.runs(study, one)["balanced_chance"].mean()
        for study in YALEB
        for one in SARLS
    )
    lead = min(e.value("yaleb", one) for one in SARLS) - max(
        e.value("yaleb", one) for one in ("vfae", *ADVERSARIAL)
    )
    found = in_points(
        [("adversary above chance", excess), ("target against the best baseline", lead)]
    )
    return excess <= TOLERANCE and lead >= -TOLERANCE, found


def _reachable(e: Evidence) -> Test:
    if "budget_miss" not in e.points:
        raise NotRunError
    misses = e.points.groupby("dataset", sort=False)["budget_miss"].max().dropna()
    return hold_for_all(misses.rename(study_name).to_dict(), lambda miss: miss <= 0.01, "")


def _falls_to_chance(e: Evidence) -> Test:
    sweeps = {method_name(one): e.sweep("gaussians", one) for one in ("ssgd", *SARLS)}
    falls = all((sweep.iloc[-1] < sweep.iloc[0]).all() for sweep in sweeps.values())
    ends = {name: sweep["adversary_accuracy"].iloc[-1] for name, sweep in sweeps.items()}
    holds, found = hold_for_all(ends, lambda end: abs(end - 0.5) <= TOLERANCE, "")
    return holds and falls, f"both fall: {'yes' if falls else 'no'}; last adversary: {found}"


def _ssgd_falls_short(e: Evidence) -> Test:
    start = (e.sweep("gaussians", LINEAR) - e.sweep("gaussians", "ssgd")).iloc[0].abs().max()
    lead = e.lead("gaussians", LINEAR, "ssgd")
    return start <= 0.01 < lead, in_points(
        [("apart at λ = 0", start), ("Linear-SARL's lead", lead)]
    )


def _leads(study: str, others: list[str], least: float) -> Callable[[Evidence], Test]:
    return lambda e: hold_for_all(
        {f"over {method_name(one)}": e.lead(study, KERNEL, one) for one in others},
        lambda lead: lead > least,
    )


def _ssgd_unstable(e: Evidence) -> Test:
    def spread(study: str, method: str) -> float:
        return e.sweep(study, method, "std")["target_accuracy"].median()

    extra = {
        study_name(one): spread(one, "ssgd") - spread(one, LINEAR)
        for one in ("gaussians", "cifar100")
    }
    if np.isnan(list(extra.values())).any():
        raise NotRunError
    return max(extra.values()) > 0.01, in_points(extra.items())


CLAIMS = [
    Claim(
        "Both SARL variants outperform all network baselines on Adult and German.",
        "The weaker SARL's target accuracy is above the best baseline's.",
        _outperforms,
    ),
    Claim(
        "The kernel adds nothing on Adult and German.",
        "Kernel-SARL gains at most 1 point.",
        _kernel_adds_nothing,
    ),
    Claim(
        "On Yale B the adversary falls to chance while the target stays competitive.",
        "Both within 3 points, under the paper's protocol.",
        _yale,
    ),
    Claim(
        "Every α between its bounds is reached by some λ.",
        "Nine evenly spaced budgets are each met to within 1% of the range.",
        _reachable,
    ),
    Claim(
        "On the Gaussians both accuracies fall with λ, and every adversary ends at 50%.",
        "Both end lower than they start; the adversary within 3 points of 50%.",
        _falls_to_chance,
    ),
    Claim(
        "SSGD is near Linear-SARL at small λ, but does not reach its front.",
        "On the Gaussians: within 1 point at λ = 0; over 1 point behind at equal leakage (λ < 1).",
        _ssgd_falls_short,
    ),
    Claim(
        "Kernel-SARL is well ahead of Linear-SARL and SSGD on the Gaussians.",
        "It leads both by over 2 points at equal leakage.",
        _leads("gaussians", [LINEAR, "ssgd"], 0.02),
    ),
    Claim(
        "Kernel-SARL is well ahead of Linear-SARL and SSGD on CIFAR-100.",
        "It leads both by over 2 points at equal leakage.",
        _leads("cifar100", [LINEAR, "ssgd"], 0.02),
        stand_in=True,
    ),
    Claim(
        "On CIFAR-100 Kernel-SARL compares with ML-ARL and MaxEnt-ARL, and is ahead on the target.",
        "It leads both at equal leakage.",
        _leads("cifar100", ADVERSARIAL, 0),
        stand_in=True,
    ),
    Claim(
        "SSGD is unstable across runs.",
        "Its target accuracy's median sd is over 1 point above Linear-SARL's, on either data set.",
        _ssgd_unstable,
    ),
    Claim("The values drawn in Figure 5.", "They are not published as numbers."),
]
