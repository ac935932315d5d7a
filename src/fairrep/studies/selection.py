"""The one rule by which every method's setting is chosen, from validation rows only."""

import pandas as pd

POINT = 0.01 + 1e-9
CANDIDATE = ["setting", "penalty"]
FAILED = ["collapsed", "crashed", "diverged", "empty"]


def choose(validation: pd.DataFrame, *, balanced: bool) -> tuple[str, float] | None:
    """The chosen (setting, penalty), or None if every candidate failed on some fold.

    Of the candidates whose adversary is at most a point above chance (else the closest), keep
    those within a point of the best target accuracy. Then take the adversary AUC nearest to a half,
    then the strongest penalty.
    """
    sound = validation.groupby(CANDIDATE).filter(lambda runs: not runs["status"].isin(FAILED).any())
    if sound.empty:
        return None
    means = sound.groupby(CANDIDATE).mean(numeric_only=True).reset_index()
    if balanced:
        excess = means["adversary_balanced_accuracy"] - means["balanced_chance"]
    else:
        excess = means["adversary_accuracy"] - means["majority_rate"]
    hidden = means[excess <= max(POINT, excess.min())]
    useful = hidden[hidden["target_accuracy"] >= hidden["target_accuracy"].max() - POINT]
    # An AUC far below a half is no sign of privacy: that adversary only has its answers swapped.
    ranked = useful.assign(leak=(useful["adversary_auc"] - 0.5).abs())
    best = ranked.sort_values(["leak", "penalty"], ascending=[True, False]).iloc[0]
    return best["setting"], best["penalty"]


def select(scores: pd.DataFrame, *, balanced: bool) -> pd.DataFrame:
    """The test rows of `scores`, with each seed's choice marked `selected`.

    A seed without validation rows of its own takes the first tuned seed's choice. `unpenalised`
    marks the same setting with its penalty off.
    """
    validation = scores[scores["part"] == "validation"]
    choices = {
        seed: choose(runs, balanced=balanced)
        for seed, runs in validation.groupby("seed", sort=False)
    }
    test = scores[scores["part"] == "test"].drop(columns="part")
    untuned = len(test[CANDIDATE].drop_duplicates()) == 1
    test = test.assign(selected=untuned, unpenalised=False)
    for seed in () if untuned else test["seed"].unique():
        if choice := choices.get(seed, next(iter(choices.values()))):
            family = (test["seed"] == seed) & (test["setting"] == choice[0])
            test.loc[family, "selected"] = test["penalty"] == choice[1]
            test.loc[family, "unpenalised"] = test["penalty"] == 0
    return test
