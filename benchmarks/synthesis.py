"""Synthetic Adult tables, judged by the trees that they train."""

import contextlib
import io
from collections.abc import Callable, Sequence
from functools import partial

import numpy as np
import pandas as pd
import torch
from harness import folder_of, publish, timed
from judges import accuracy_and_gap, worst_column
from tabfairgan import TFG
from tabfairgdt import TABFAIRGDT
from threadpoolctl import threadpool_limits

from fairrep.cli import app
from fairrep.studies.data.public import read_adult

LABEL, PROTECTED = ROLES = ["income", "sex"]
SEEDS = range(5)
Generator = Callable[[pd.DataFrame, int], pd.DataFrame]


def generators() -> None:
    train, test = (read_adult(folder_of("adult") / name) for name in ("adult.data", "adult.test"))
    fairgan = "--method fairgan --max-model-gap 1"
    runs: dict[str, tuple[Generator, Sequence[int]]] = {
        "the real rows": (lambda table, seed: table, [0]),
        "`synthesize`": (partial(_ours, ""), SEEDS),
        f"`synthesize {fairgan}`": (partial(_ours, fairgan), SEEDS),
        "tabfairgdt, λ = 0.5": (partial(_tabfairgdt, 0.5), SEEDS),
        "tabfairgdt, λ = 1": (partial(_tabfairgdt, 1.0), SEEDS),
        # Its README's 200, and a short run in case that is more than it needs.
        "tabfairgan, 40 epochs": (partial(_tabfairgan, 40), [0]),
        "tabfairgan, 200 epochs": (partial(_tabfairgan, 200), [0]),
    }
    for name, (generate, seeds) in runs.items():
        scores = np.array([_scores(partial(generate, train, seed), test) for seed in seeds])
        (seconds, accuracy, gap, labels, column), worst = scores.mean(0), scores.max(0)
        cells = [f"{accuracy:.1%}", f"{gap:.3f}", f"{labels:.3f}", f"{column:.3f}"]
        if len(seeds) > 1:
            worsts = [f"{scores[:, 1].min():.1%}", *(f"{one:.3f}" for one in worst[2:])]
            cells = [f"{mean} ({one})" for mean, one in zip(cells, worsts, strict=True)]
        publish("| Generator |", [name], [*cells, f"{seconds:,.1f} s"])


def _scores(generate: Callable[[], pd.DataFrame], test: pd.DataFrame) -> list[float]:
    with (
        contextlib.redirect_stdout(io.StringIO()),
        contextlib.redirect_stderr(io.StringIO()),
    ):
        seconds, table = timed(generate)
    # The peers may return fractions for whole numbers, which would count against their realism.
    numeric = dict.fromkeys(test.select_dtypes("number"), float)
    table = table[list(test)].astype(numeric).round().astype(test.dtypes)
    inputs = [one.drop(columns=ROLES) for one in (table, test)]
    quality = accuracy_and_gap(inputs[0], table[LABEL], inputs[1], test[LABEL], test[PROTECTED])
    labels = np.ptp((table[LABEL] == ">50K").groupby(table[PROTECTED]).mean())
    return [seconds, *quality, labels, worst_column(test, table)]


def _ours(options: str, train: pd.DataFrame, seed: int) -> pd.DataFrame:
    """The whole command, with its files and its own trial on held-out rows."""
    real, out = (folder_of("adult") / name for name in ("real.csv", "synthetic.csv"))
    train.to_csv(real, index=False)
    options += f" --target {LABEL} --sensitive {PROTECTED} --seed {seed} --force"
    if app(["synthesize", str(real), "--out", str(out), *options.split()], standalone_mode=False):
        raise RuntimeError(f"synthesize {options} was refused")
    return pd.read_csv(out)


def _tabfairgdt(strength: float, train: pd.DataFrame, seed: int) -> pd.DataFrame:
    kinds = dict.fromkeys(train, "category") | dict.fromkeys(train.select_dtypes("number"), "int")
    model = TABFAIRGDT(
        protected_attribute=PROTECTED, target=LABEL, criterion="dp", dtype_map=kinds, seed=seed
    )
    # Given pandas categories it confuses their codes, and its rows are far less realistic.
    model.fit(train.copy(), lamda=strength)
    return model.generate(len(train))


def _tabfairgan(epochs: int, train: pd.DataFrame, seed: int) -> pd.DataFrame:
    torch.manual_seed(seed)
    fairness = {"fair_epochs": epochs // 4, "lamda": 0.5, "S": PROTECTED, "Y": LABEL}
    fairness |= {"S_under": "Female", "Y_desire": ">50K"}
    numeric = list(train.select_dtypes("number"))
    table = train.astype({name: object for name in train if name not in numeric})
    model = TFG(table, epochs, 256, "cpu", fairness)
    with threadpool_limits(1):  # its networks are too small for two
        model.train()
    return model.generate_fake_df(len(train))
