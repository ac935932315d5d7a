"""Every table and figure, as one row of `OUTPUTS`. Targets, rules and the report follow from it.

Snakemake reads this while it plans a run, so it imports nothing that is slow to load.
"""

from collections.abc import Callable, Mapping, Sequence
from dataclasses import dataclass, field
from typing import Any, Literal


@dataclass(frozen=True)
class Table:
    caption: str  # {data}, {spread} and {published} are filled in from what was run
    headings: Mapping[str, str]  # of the metrics that the readable table shows
    keys: Mapping[str, str] = field(default_factory=dict)  # of settings that tell its rows apart
    # A row for each method's selected point, for every point, or with and without the penalty.
    rows: Literal["selected", "sweep", "penalties"] = "selected"
    folded: bool = False  # in the report


@dataclass(frozen=True)
class Output:
    title: str
    studies: Sequence[str] | Literal["audited", "quick"] = ()
    table: Table | None = None
    figure: str | None = None  # the module in `report.figures` that draws it
    shows: Callable[[Mapping[str, Any]], bool] = lambda method: True  # by its config entry
    made_from: Literal["points", "projections", "fairgan"] = "points"
    caption: str = ""  # of the figure, in the report
    judged: bool = False  # the verdicts on claims and published numbers read its table


YALEB = ["yaleb", "yaleb-ex", "yaleb-flipped", "yaleb-flipped-ex"]
ACCURACIES = {"target_accuracy": "Target", "adversary_accuracy": "Adversary"}
AUDIT = {
    "attacker_auc": "Attacker AUC",
    "null_auc": "Noise AUC",
    "auc_bound": "AUC bound",
    "attacker_balanced_accuracy": "Attacker balanced",
    "parity_gap": "Parity gap",
}
LEGEND = (
    "Test rows, {spread}{published}; accuracies in %. The columns from Attacker AUC on are the "
    "audit: the strongest of the fresh attackers, and the AUC that noise alone reaches 1 time "
    "in 20. The bound is on every attacker and group, at 95% confidence; only an output with few "
    "values has one."
)
# With two groups these repeat the attacker's columns, so only tables with more show them.
WORST_GROUP = {"worst_group_auc": "Worst group", "null_worst_group_auc": "Its noise"}
STAND_INS = (
    "Our copy of the paper lacks its section on the data: these data sets are our stand-ins."
)
GENERATED = {
    "target_balanced_accuracy": "Balanced accuracy",
    "worst_column_distance": "Worst column",
    "attacker_auc": "Attacker AUC",
    "d2_balanced_accuracy": "D2",
    "label_parity_gap": "Label gap",
}
FAIRGAN = Table(
    f"FairGAN and its reprogramming. {STAND_INS} "
    "Rows marked as published have the papers' losses alone, at a tuned γ or the paper's 0.5; "
    "ours add moment matching and more. Test rows, {spread}; accuracies in %. "
    "Worst column: the largest Kolmogorov–Smirnov or total-variation distance. Detection: a fresh "
    "real-against-generated classifier. D2: its balanced accuracy. The noise "
    "floor compares real rows with real rows, and attacks mere noise.",
    {"target_accuracy": "Accuracy", "target_majority_rate": "Majority"}
    | GENERATED
    | {
        "parity_gap": "Prediction gap",
        "correlation_difference": "Correlations",
        "detection_auc": "Detection AUC",
        "input_distance": "From input",
    },
    {"gamma": "γ", "delta": "δ"},
)
FAIRGAN_SWEEPS = Table(
    f"Every run of the sweeps, first seed. Validation rows alone choose. {STAND_INS}",
    {"target_accuracy": "Accuracy"} | GENERATED,
    {"protected": "Protected", "gamma": "γ", "rate": "Rate", "delta": "δ", "part": "Rows"},
    folded=True,
)

TRADE_OFF = "Upper left is best. Numbers beside SARL's points are λ; bars are the sd over seeds."
BOTH_PANELS = "Left: the paper's adversary. Right: the strongest of our fresh attackers."

# In the report's order.
OUTPUTS = {
    "table1": Output(
        "Table 1: Adult and German",
        ["adult-authors", "german-authors", "adult", "german"],
        Table(
            "{data} Δ is the adversary's distance from the majority rate. The studies as published "
            "are audited on their first seed only. " + LEGEND,
            ACCURACIES | {"adversary_delta": "Δ"} | AUDIT,
        ),
        judged=True,
    ),
    "table2": Output(
        "Table 2: Yale B",
        [*(f"{study}-authors" for study in YALEB), *YALEB],
        Table(
            "{data} [EX] swaps the training and test images. Where lighting is hidden, a constant "
            "guess can get two thirds of the images right, so read the balanced column. The images "
            "are audited once, under our preprocessing. " + LEGEND,
            ACCURACIES
            | {"adversary_balanced_accuracy": "Adversary balanced"}
            | AUDIT
            | WORST_GROUP,
        ),
        judged=True,
    ),
    "figure4": Output(
        "Figure 4: the Gaussians and their embedding",
        ["gaussians"],
        figure="projections",
        made_from="projections",
        caption="Our own draw of the mixture, and its one-dimensional embedding. Each band is one "
        "of the four groups. Colour is hidden where both colours cover the same values of z.",
    ),
    "figure5a-authors": Output(
        "Figure 5a: the trade-off on the Gaussians, as published",
        ["gaussians-authors"],
        figure="trade_off",
        caption=f"The authors' points and values of λ, with no ridge. {TRADE_OFF}",
    ),
    "figure5a": Output(
        "Figure 5a on our own draws, with the audit",
        ["gaussians"],
        figure="trade_off",
        caption=f"A new draw for each seed. {TRADE_OFF} {BOTH_PANELS}",
    ),
    "figure5b-authors": Output(
        "Figure 5b: the trade-off on the authors' CIFAR-100 features",
        ["cifar100-authors"],
        figure="trade_off",
        caption=TRADE_OFF,
    ),
    "figure5b": Output(
        "Figure 5b: the trade-off on CIFAR-100",
        ["cifar100"],
        figure="trade_off",
        caption=f"Features of our own ResNet-110, a stand-in. {TRADE_OFF} {BOTH_PANELS}",
    ),
    "bounds": Output(
        "The path and its bounds",
        ["gaussians-authors", "gaussians", "adult", "german"],
        figure="bounds",
        shows=lambda method: method["encoder"] == "sarl",
        caption="Each box is Lemma 4 for the linear encoder, computed from the training rows "
        "without the solver. With no ridge (as published) the path must run from corner to corner. "
        "The lemma does not cover the other studies' ridge, and the box does not bind a kernel.",
    ),
    "fronts": Output(
        "All methods against the strongest attacker",
        "audited",
        figure="fronts",
        caption="Our addition: what each method keeps of the target, against what fresh attackers "
        "find of the sensitive attribute. In the grey band, their score cannot be told from noise.",
    ),
    "fairgan": Output(
        "FairGAN and its reprogramming",
        table=FAIRGAN,
        figure="histograms",
        made_from="fairgan",
        caption="Bars are real test rows; numbers are binned by quantile. Filled markers have the "
        "papers' losses, hollow ones our additions. The figure's CSV has every column.",
        judged=True,
    ),
    "fairgan-sweeps": Output("FairGAN's sweeps", table=FAIRGAN_SWEEPS, made_from="fairgan"),
    "fairgan-curves": Output(
        "FairGAN as published: convergence",
        figure="curves",
        made_from="fairgan",
        caption="D2 joins after a quarter of the steps, and the generator's rate falls to zero "
        "over the second half. Until then the players circle, and the worst column swings.",
    ),
    "ssgd-gap": Output(
        "SSGD's distance from the optimum",
        ["gaussians-authors", "gaussians", "cifar100"],
        Table(
            "SSGD's training objective, with predictor and adversary refitted by least squares, "
            "less SARL's optimum without a ridge; {spread}.",
            {"objective_gap": "Gap", "j_y": "Target's loss", "j_s": "Adversary's loss"},
            {"lam": "λ"},
            rows="sweep",
            folded=True,
        ),
        shows=lambda method: method["encoder"] == "ssgd",
    ),
    "penalties": Output(
        "The baselines with and without their penalty",
        ["adult", "german", "yaleb"],
        Table(
            "Each trained baseline at its selected penalty and with the penalty off, under the "
            "paper's protocol. Test rows, {spread}; accuracies in %.",
            {
                "target_accuracy": "Target",
                "adversary_auc": "Adversary AUC",
                "parity_gap": "Parity gap",
            },
            {"point": "Point", "penalty": "Penalty"},
            rows="penalties",
            folded=True,
        ),
        shows=lambda method: len(method.get("penalty", [])) > 1 and 0 in method["penalty"],
    ),
    "quick": Output(
        "A quick look",
        "quick",
        Table(
            "{data} " + LEGEND,
            ACCURACIES
            | {"majority_rate": "Majority"}
            | {name: AUDIT[name] for name in ("attacker_auc", "null_auc", "auc_bound")},
        ),
        "fronts",
    ),
}
OTHER_TARGETS = ["all", "offline", "download", "report", "reference", "agreement"]


def output_named(name: str) -> Output:
    """A row of `OUTPUTS` or, for any other name, the table and figure of the user's own study."""
    caption = "{data} Each method is at the setting that validation rows chose. " + LEGEND
    table = Table(caption, ACCURACIES | {"majority_rate": "Majority"} | AUDIT | WORST_GROUP)
    return OUTPUTS.get(name, Output(name, [name], table, "fronts"))


def plan_outputs(config: Mapping[str, Any], fairgan: bool) -> dict[str, dict[str, list[str]]]:
    """The outputs that the config has something for, each with its methods by study."""
    own = [name for name, study in config["studies"].items() if study["file"]]
    for name in config["studies"]:
        if name == "quick" or (name in own and name in [*OUTPUTS, *OTHER_TARGETS]):
            raise ValueError(f"studies.{name}: a built-in output has this name")
    plans = {}
    for name in [*OUTPUTS, *own]:
        output = output_named(name)
        plan = {
            study: [method for method, entry in entries["methods"].items() if output.shows(entry)]
            for study, entries in studies_of(output, config).items()
        }
        if output.made_from == "points":
            plan = {study: methods for study, methods in plan.items() if methods}
        if plan or (fairgan and output.made_from == "fairgan"):
            plans[name] = plan
    return plans


def studies_of(output: Output, config: Mapping[str, Any]) -> dict[str, Any]:
    studies = config["studies"]
    if output.studies == "quick":
        return config["quick"]
    if output.studies == "audited":
        public = {name: study for name, study in studies.items() if not study["file"]}
        return {name: study for name, study in public.items() if study["audit_seeds"] != 0}
    return {name: studies[name] for name in output.studies if name in studies}
