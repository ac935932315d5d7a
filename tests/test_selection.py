import numpy as np
import pandas as pd
import pytest

from fairrep.core.splits import Rows, Split
from fairrep.encoders.sweep import Embedding
from fairrep.studies.paper_protocol import probe_sweep
from fairrep.studies.results import summarise
from fairrep.studies.selection import choose, select


def scores(*rows, **columns):
    names = ["penalty", "target_accuracy", "adversary_accuracy", "adversary_auc"]
    fixed = {"setting": "{}", "status": "ok", "majority_rate": 0.7, "seed": 0, "part": "validation"}
    return pd.DataFrame(rows, columns=names).assign(**fixed | columns)


@pytest.mark.parametrize(
    ("rows", "expected"),
    [
        ([(0, 0.90, 0.80, 0.6), (1, 0.85, 0.705, 0.7), (2, 0.80, 0.70, 0.5)], 1),
        ([(0, 0.90, 0.90, 0.9), (1, 0.60, 0.75, 0.8), (2, 0.70, 0.76, 0.7)], 1),
        ([(0, 0.85, 0.70, 0.7), (1, 0.845, 0.70, 0.55), (2, 0.83, 0.70, 0.5)], 1),
        ([(0, 0.85, 0.70, 0.6), (1, 0.85, 0.70, 0.6)], 1),
        ([(0, 0.85, 0.60, 0.1), (1, 0.85, 0.70, 0.52)], 1),
    ],
    ids=["best hidden", "closest", "lowest AUC", "strongest penalty", "swapped answers"],
)
def test_the_rule(rows, expected):
    assert choose(scores(*rows), balanced=False) == ("{}", expected)


def test_balanced_studies_compare_balanced_accuracy():
    rows = [(0, 0.9, 0.7, 0.7), (1, 0.8, 0.7, 0.5)]
    table = scores(*rows, adversary_balanced_accuracy=[0.5, 0.2], balanced_chance=0.2)
    assert [choose(table, balanced=balanced)[1] for balanced in (False, True)] == [0, 1]


def test_validation_rows_choose_and_test_rows_do_not():
    first_wins, second_wins = (
        [(0, 0.9, 0.7, 0.5), (1, 0.5, 0.9, 0.9)],
        [(0, 0.5, 0.9, 0.9), (1, 0.9, 0.7, 0.5)],
    )
    table = pd.concat(
        [
            scores(*first_wins),
            scores(*second_wins, seed=2),
            *(scores(*second_wins, part="test", seed=seed) for seed in range(3)),
        ],
        ignore_index=True,
    )
    chosen = select(table, balanced=False).query("selected")
    assert dict(zip(chosen["seed"], chosen["penalty"], strict=True)) == {0: 0, 1: 0, 2: 1}


def test_failed_runs_are_detected_never_chosen_and_never_averaged():
    x = np.random.default_rng(0).standard_normal((400, 2))
    rows = Rows.of_classes(x, (x[:, 0] > 0) * 1, (x[:, 0] + x[:, 1] > 0) * 1)
    embeddings = [
        Embedding(0, {"penalty": penalty}, {"train": z, "validation": z})
        for penalty, z in enumerate([x, np.ones_like(x), x * np.nan])
    ]
    dataset = [Split(0, {"train": rows, "validation": rows})]
    table = probe_sweep(dataset, embeddings, {"target": "logistic", "adversary": "logistic"})
    assert list(table["status"]) == ["ok", "collapsed", "diverged"]
    assert choose(table, balanced=False) == ("{}", 0)
    assert choose(table[1:], balanced=False) is None
    (summary,) = summarise(table, ["target_accuracy"])
    assert summary["mean"] > 0.95
    assert (summary["seeds"], summary["status"]) == (1, "1 of 3 collapsed; 1 of 3 diverged")
