"""The claims of the paper on FairGAN's reprogramming."""

from collections.abc import Callable
from functools import partial

from fairrep.studies.claims.evidence import Claim, Evidence, NotRunError, estimate_in
from fairrep.studies.claims.findings import Finding, all_of, any_of, between, opposite
from fairrep.studies.claims.intervals import exact, largest, mean_of
from fairrep.studies.names import study_name

SAME, DIFFERENT = ["sdst", "sddt"], ["ddst", "dddt"]
LOSS, WORST, D2 = "lost_balanced_accuracy", "worst_column_distance", "d2_balanced_accuracy"
SMALL_LOSS = 0.04  # which the paper calls limited
# The paper puts no number on these two.
REALISTIC = 0.10
NEAR_HALF = 0.45, 0.55
CHOSEN = {"fair-paper": {"fair-paper": "", "fair-paper-0.5": " at γ = 0.5"}, "fair": {"fair": ""}}
PUBLISHED, OURS = "The paper's losses, on stand-in data", "With our additions"


def _small_loss(e: Evidence, method: str) -> Finding:
    return all_of(
        between(study_name(one), e.estimate(one, method, LOSS), most=SMALL_LOSS)
        for one in SAME + DIFFERENT
    )


def _outperforms(e: Evidence, method: str) -> Finding:
    return all_of(
        between(study_name(one), e.estimate(one, method, LOSS) * -1, least=0)
        for one in [*SAME, "ddst"]
    )


def _realistic_at_small_loss(e: Evidence, method: str) -> Finding:
    loss = _small_loss(e, method)
    worst = {one: largest([e.estimate(one, method, WORST), exact(0)]) for one in SAME + DIFFERENT}
    realism = all_of(
        between(study_name(one), distance, most=REALISTIC, style=".3f", scale=1)
        for one, distance in worst.items()
    )
    return Finding(
        all_of([loss, realism]).holds, f"Loss: {loss.text}. Worst column: {realism.text}"
    )


def _moving_is_harder(e: Evidence, method: str) -> Finding:
    same, different = (
        mean_of(e.estimate(one, method, LOSS) for one in pair) for pair in (SAME, DIFFERENT)
    )
    return between("Extra loss across data sets", different - same, least=0)


def _near_half(e: Evidence, scenario: str, method: str) -> Finding:
    """At any of the settings that validation rows chose."""
    findings: dict[float, Finding] = {}
    for row, note in CHOSEN[method].items():
        d2 = e.estimate(scenario, row, D2)
        found = between(study_name(scenario) + note, d2, *NEAR_HALF, style=".1f")
        findings.setdefault(d2.value, found)  # where 0.5 is the tuned γ, the rows are one setting
    return any_of(findings.values())


def _d2_gets_near(e: Evidence, method: str) -> Finding:
    return all_of(_near_half(e, one, method) for one in DIFFERENT)


def _d2_never_near(e: Evidence, method: str) -> Finding:
    return all_of(_no_setting_near(e, one, method) for one in SAME)


def _no_setting_near(e: Evidence, scenario: str, method: str) -> Finding:
    """Only a chosen setting can refute this: among many, one may be near by luck."""
    chosen, table = opposite(_near_half(e, scenario, method)), e.sweeps
    runs = table[(table["dataset"] == scenario) & (table["method"] == method)]
    if runs.empty:
        raise NotRunError
    settings = [
        between("", estimate_in(point, D2), *NEAR_HALF)
        for _, point in runs[runs["part"] == "test"].groupby(["protected", "gamma", "delta"])
    ]
    far = sum(one.holds is False for one in settings)
    holds = None if chosen.holds and any_of(settings).holds is not False else chosen.holds
    return Finding(holds, f"{chosen.text}, and {far} of {len(settings)} settings clearly outside")


def _claim(
    text: str, rule: str, test: Callable[..., Finding], method: str, ours: str = ""
) -> Claim:
    beside = (OURS, partial(test, method=ours)) if ours else None
    return Claim(text, rule, partial(test, method=method), True, PUBLISHED, beside)


CLAIMS = [
    _claim(
        "Reprogramming for classification alone loses at most a limited 4 points.",
        "In every scenario, balanced accuracy is at most 4 points below a direct classifier's.",
        _small_loss,
        "classifier-paper",
        "classifier-only",
    ),
    _claim(
        "It even outperforms a direct classifier, except in DDDT.",
        "The gain in balanced accuracy is above 0 in SDST, SDDT and DDST.",
        _outperforms,
        "classifier-paper",
        "classifier-only",
    ),
    _claim(
        "At a tuned γ, realistic rows cost little accuracy.",
        "In every scenario the loss is at most 4 points, and no column is further than 0.10 from "
        "the real one. The choice of γ enforces neither limit.",
        _realistic_at_small_loss,
        "realism-paper",
    ),
    _claim(
        "γ = 0.5, which cross-validation found, balances accuracy and realism.",
        "The same two limits, at γ = 0.5.",
        _realistic_at_small_loss,
        "realism-paper-0.5",
    ),
    _claim(
        "With realism, moving across data sets is harder.",
        "At the tuned γ, the mean loss of DDST and DDDT is above that of SDST and SDDT.",
        _moving_is_harder,
        "realism-paper",
        "realism",
    ),
    _claim(
        "With fairness, some setting brings D2 close to 50% in DDST and DDDT.",
        "In both, its balanced accuracy on test rows is 45% to 55% at a setting that validation "
        "rows chose.",
        _d2_gets_near,
        "fair-paper",
        "fair",
    ),
    _claim(
        "No setting brings D2 close to 50% in SDST or SDDT.",
        "On test rows, every setting of the sweep is outside 45% to 55%. It fails if a setting "
        "that validation rows chose is inside.",
        _d2_never_near,
        "fair-paper",
        "fair",
    ),
    Claim("The reprogramming paper's tables.", "Our copy lacks them, and its section on the data."),
]
