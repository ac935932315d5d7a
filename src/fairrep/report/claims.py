"""A verdict on each published number and each claim, computed by stated tolerances."""

from collections.abc import Callable, Iterable
from dataclasses import dataclass
from functools import cached_property

import numpy as np
import pandas as pd

from fairrep.report.names import method_name, study_name
from fairrep.report.results import NOT_RUN, sound

NOT_TESTABLE = "not testable with what is public"
# In accuracy. Small test sets get more room: one standard error on German is 2.5 points.
TOLERANCES = {"adult": 0.015}
TOLERANCE = 0.03
SARLS = ["linear-sarl", "kernel-sarl"]
NETWORKS = ["lfr", "vae", "vfae", "ml-arl", "maxent-arl"]
YALEB = ["yaleb", "yaleb-ex", "yaleb-flipped", "yaleb-flipped-ex"]
SAME, DIFFERENT = ["sdst", "sddt"], ["ddst", "dddt"]
ACCURACIES = ["target_accuracy", "adversary_accuracy"]

Test = tuple[bool, str]  # whether the claim holds, and the evidence


class NotRunError(Exception):
    """A result that a claim needs is missing."""


@dataclass
class Evidence:
    points: pd.DataFrame  # every test point of the SARL studies
    selected: pd.DataFrame  # the long tables of selected points, FairGAN's too

    @cached_property
    def _means(self) -> dict[tuple[str, str, str], float]:
        return self.selected.set_index(["dataset", "method", "metric"])["mean"].dropna().to_dict()

    def value(self, study: str, method: str, metric: str = "target_accuracy") -> float:
        if (study, method, metric) not in self._means:
            raise NotRunError
        return self._means[study, method, metric]

    def runs(self, study: str, method: str) -> pd.DataFrame:
        runs = self.points[(self.points["dataset"] == study) & (self.points["method"] == method)]
        if sound(runs).empty:
            raise NotRunError
        return runs

    def sweep(self, study: str, method: str, summary: str = "mean") -> pd.DataFrame:
        """Accuracies by penalty. Collapsed runs count, as the claims include λ = 1."""
        runs = self.runs(study, method).dropna(subset=ACCURACIES)
        return runs.groupby("penalty")[ACCURACIES].agg(summary)

    def lead(self, study: str, first: str, second: str) -> float:
        """The mean gain in target accuracy at equal leakage, over the leakage that both reach."""
        fronts = [self._front(study, one) for one in (first, second)]
        low = max(front["adversary_accuracy"].min() for front in fronts)
        high = max(front["adversary_accuracy"].max() for front in fronts)
        grid = np.linspace(low, high, 50)
        ours, theirs = (
            np.interp(grid, front["adversary_accuracy"], front["target_accuracy"].cummax())
            for front in fronts
        )
        return float(np.mean(ours - theirs))

    def _front(self, study: str, method: str) -> pd.DataFrame:
        runs = self.runs(study, method).dropna(subset=ACCURACIES)
        if method == "ssgd":  # at λ = 1 its loss has no target left, while SARL takes the limit
            runs = runs[runs["penalty"] < 1]
        means = runs.groupby(["setting", "penalty"])[ACCURACIES].mean()
        return means.sort_values("adversary_accuracy")

    def loss(self, scenario: str, level: str) -> float:
        metric = "target_balanced_accuracy"
        return self.value(scenario, "direct", metric) - self.value(scenario, level, metric)


@dataclass(frozen=True)
class Claim:
    text: str
    rule: str
    test: Callable[[Evidence], Test] | None = None
    stand_in: bool = False


def judge_numbers(evidence: Evidence, published: pd.DataFrame) -> pd.DataFrame:
    rows = []
    for number in published.itertuples():
        tolerance = TOLERANCES.get(number.dataset, TOLERANCE)
        try:
            ours = evidence.value(number.dataset, number.method, number.metric)
            close = abs(ours - number.published) <= tolerance + 1e-9
            verdict, shown = "replicated" if close else "not replicated", f"{100 * ours:.1f}"
        except NotRunError:
            verdict, shown = NOT_RUN, "–"
        rows.append(
            {
                "Verdict": verdict,
                "Data": study_name(number.dataset),
                "Method": method_name(number.method),
                "Measure": number.metric.replace("_", " "),
                "Published": f"{100 * number.published:.1f}",
                "Ours": shown,
                "Tolerance": f"± {100 * tolerance:g}",
            }
        )
    return pd.DataFrame(rows)


def judge_claims(evidence: Evidence) -> pd.DataFrame:
    rows = []
    for claim in CLAIMS:
        verdict, found = NOT_TESTABLE, ""
        try:
            if claim.test:
                holds, found = claim.test(evidence)
                verdict = "replicated" if holds else "not replicated"
                if claim.stand_in:
                    verdict = f"{'holds' if holds else 'fails'} on a stand-in"
        except NotRunError:
            verdict = NOT_RUN
        rows.append({"Verdict": verdict, "Claim": claim.text, "Rule": claim.rule, "Found": found})
    return pd.DataFrame(rows)


def _points(values: Iterable[tuple[str, float]], sign: str = "+") -> str:
    return "; ".join(f"{name} {100 * value:{sign}z.1f}" for name, value in values)


def _all(values: dict[str, float], holds: Callable[[float], bool], sign: str = "+") -> Test:
    return all(map(holds, values.values())), _points(values.items(), sign)


def _outperforms(e: Evidence) -> Test:
    margins = {
        study_name(study): min(e.value(study, one) for one in SARLS)
        - max(e.value(study, one) for one in NETWORKS)
        for study in ("adult", "german")
    }
    return _all(margins, lambda margin: margin > 0)


def _kernel_adds_nothing(e: Evidence) -> Test:
    gains = {
        study_name(study): e.value(study, SARLS[1]) - e.value(study, SARLS[0])
        for study in ("adult", "german")
    }
    return _all(gains, lambda gain: gain <= 0.01)


def _yale(e: Evidence) -> Test:
    excess = max(
        e.value(study, one, "adversary_balanced_accuracy")
        - e.runs(study, one)["balanced_chance"].mean()
        for study in YALEB
        for one in SARLS
    )
    lead = min(e.value("yaleb", one) for one in SARLS) - max(
        e.value("yaleb", one) for one in NETWORKS[2:]
    )
    found = _points(
        [("adversary above chance", excess), ("target against the best baseline", lead)]
    )
    return excess <= TOLERANCE and lead >= -TOLERANCE, found


def _reachable(e: Evidence) -> Test:
    if "budget_miss" not in e.points:
        raise NotRunError
    misses = e.points.groupby("dataset", sort=False)["budget_miss"].max().dropna()
    return _all(misses.rename(study_name).to_dict(), lambda miss: miss <= 0.01, "")


def _falls_to_chance(e: Evidence) -> Test:
    sweeps = {method_name(one): e.sweep("gaussians", one) for one in ("ssgd", *SARLS)}
    falls = all((sweep.iloc[-1] < sweep.iloc[0]).all() for sweep in sweeps.values())
    ends = {name: sweep["adversary_accuracy"].iloc[-1] for name, sweep in sweeps.items()}
    holds, found = _all(ends, lambda end: abs(end - 0.5) <= TOLERANCE, "")
    return holds and falls, f"both fall: {'yes' if falls else 'no'}; last adversary: {found}"


def _ssgd_falls_short(e: Evidence) -> Test:
    start = (e.sweep("gaussians", SARLS[0]) - e.sweep("gaussians", "ssgd")).iloc[0].abs().max()
    lead = e.lead("gaussians", SARLS[0], "ssgd")
    return start <= 0.01 < lead, _points([("apart at λ = 0", start), ("Linear-SARL's lead", lead)])


def _leads(study: str, others: list[str], least: float) -> Callable[[Evidence], Test]:
    return lambda e: _all(
        {f"over {method_name(one)}": e.lead(study, SARLS[1], one) for one in others},
        lambda lead: lead > least,
    )


def _ssgd_unstable(e: Evidence) -> Test:
    def spread(study: str, method: str) -> float:
        return e.sweep(study, method, "std")["target_accuracy"].median()

    extra = {
        study_name(one): spread(one, "ssgd") - spread(one, SARLS[0])
        for one in ("gaussians", "cifar100")
    }
    if np.isnan(list(extra.values())).any():
        raise NotRunError
    return max(extra.values()) > 0.01, _points(extra.items())


def _classification(e: Evidence) -> Test:
    gains = {study_name(one): -e.loss(one, "classifier-only") for one in SAME + DIFFERENT}
    holds = all(gain >= (-0.04 if name == "DDDT" else 0) - 0.01 for name, gain in gains.items())
    return holds, _points(gains.items())


def _realism(e: Evidence) -> Test:
    losses = {study_name(one): e.loss(one, "realism") for one in SAME + DIFFERENT}
    holds, found = _all(losses, lambda loss: loss <= 0.04)
    worst = max(e.value(one, "realism", "worst_column_distance") for one in SAME + DIFFERENT)
    return holds and worst <= 0.1, f"loss: {found}; worst column {worst:.3f}"


def _moving_is_harder(e: Evidence) -> Test:
    same, different = (
        float(np.mean([e.loss(one, "realism") for one in pair])) for pair in (SAME, DIFFERENT)
    )
    return different > same, _points([("same data", same), ("different data", different)])


def _d2(scenarios: list[str], near: bool) -> Callable[[Evidence], Test]:
    return lambda e: _all(
        {study_name(one): e.value(one, "fair", "d2_balanced_accuracy") for one in scenarios},
        lambda accuracy: (abs(accuracy - 0.5) <= 0.05) == near,
        "",
    )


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
        _leads("gaussians", [SARLS[0], "ssgd"], 0.02),
    ),
    Claim(
        "Kernel-SARL is well ahead of Linear-SARL and SSGD on CIFAR-100.",
        "It leads both by over 2 points at equal leakage.",
        _leads("cifar100", [SARLS[0], "ssgd"], 0.02),
        stand_in=True,
    ),
    Claim(
        "On CIFAR-100 Kernel-SARL compares with ML-ARL and MaxEnt-ARL, and is ahead on the target.",
        "It leads both at equal leakage.",
        _leads("cifar100", NETWORKS[3:], 0),
        stand_in=True,
    ),
    Claim(
        "SSGD is unstable across runs.",
        "Its target accuracy's median sd is over 1 point above Linear-SARL's, on either data set.",
        _ssgd_unstable,
    ),
    Claim("The values drawn in Figure 5.", "They are not published as numbers."),
    Claim(
        "Reprogramming for classification matches a direct classifier, less 4 points in DDDT.",
        "Balanced accuracy at most 1 point below that.",
        _classification,
        stand_in=True,
    ),
    Claim(
        "Realism costs little accuracy.",
        "At most 4 points, with no column further than 0.10 from the real one.",
        _realism,
        stand_in=True,
    ),
    Claim(
        "With realism, moving across data sets is harder.",
        "The mean loss against a direct classifier is larger there.",
        _moving_is_harder,
        stand_in=True,
    ),
    Claim(
        "With fairness, D2 is near 50% in DDST and DDDT.",
        "Its balanced validation accuracy is within 5 points.",
        _d2(DIFFERENT, True),
        stand_in=True,
    ),
    Claim(
        "D2 never gets near 50% in SDST or SDDT.",
        "Its balanced validation accuracy is over 5 points away.",
        _d2(SAME, False),
        stand_in=True,
    ),
    Claim(
        "The reprogramming paper's tables.",
        "Our copy lacks them, and it does not identify its data.",
    ),
]
