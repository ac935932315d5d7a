"""FairGAN on Adult against the tabfairgan package, one thread each: the networks are small."""

import contextlib
import io
from functools import partial

import pandas as pd
import torch
from harness import folder_of, report, timed
from threadpoolctl import threadpool_limits

from fairrep.studies.data.stand_ins import adult
from fairrep.synthesis.codec import Codec
from fairrep.synthesis.gan import train_fairgan
from fairrep.synthesis.realism import column_distances
from fairrep.synthesis.runs import Run, Schedule
from fairrep.synthesis.scores import table_scores
from fairrep.synthesis.settings import GAN

ROLES = "income", "sex"
PEER_EPOCHS = (40, 200)  # its README's 200, and a short run in case that is more than it needs


def fairgan() -> None:
    parts = adult(folder_of("adult"))
    train, test, codec = parts["train"], parts["test"], Codec.fit(parts["train"])

    def quality(table: pd.DataFrame) -> str:
        scores = table_scores(table, test, ROLES, codec, 0)
        worst = max(column_distances(test, table, codec).values())
        return f"{scores['target_accuracy']:.1%}, {scores['label_parity_gap']:.3f}, {worst:.3f}"

    with threadpool_limits(1):
        ours, table = timed(partial(_ours, train))
        for epochs in PEER_EPOCHS:
            theirs, other = timed(partial(_peer, train, epochs))
            check = f"accuracy, label gap, worst column: {quality(table)} against {quality(other)}"
            report("FairGAN on Adult", ours, f"tabfairgan, {epochs} epochs", theirs, check)


def _ours(train: pd.DataFrame) -> pd.DataFrame:
    schedule = Schedule(GAN["steps"], GAN["rate"], GAN["moments"])
    run = Run(delta=GAN["deltas"][len(GAN["deltas"]) // 2])
    return train_fairgan(train, *ROLES, [run], schedule).sample(len(train))


def _peer(train: pd.DataFrame, epochs: int) -> pd.DataFrame:
    from tabfairgan import TFG

    torch.manual_seed(0)
    fairness = {"fair_epochs": epochs // 4, "lamda": 0.5, "S": "sex", "Y": "income"}
    fairness |= {"S_under": "Female", "Y_desire": ">50K"}
    numeric = list(train.select_dtypes("number"))
    table = train.astype({name: object for name in train if name not in numeric})
    model = TFG(table, epochs, 256, "cpu", fairness)
    with contextlib.redirect_stdout(io.StringIO()), contextlib.redirect_stderr(io.StringIO()):
        model.train()
    # It returns fractions for whole numbers, which would count against its realism.
    return model.generate_fake_df(len(train)).round().astype(train.dtypes)
