"""FairGAN as a generator for `synthesize`: the pipeline's sweep, and its rule of choice."""

from functools import cache

import numpy as np

from fairrep.synthesis import tuning
from fairrep.synthesis.columns.plain import PlainTable
from fairrep.synthesis.settings import GAN, changed
from fairrep.synthesis.synthetic.generator import Sampler

VALIDATION_SHARE, MOST_VALIDATION_ROWS = 1 / 6, 10_000


def train_fairgan_generator(
    table: PlainTable, rows: np.ndarray, seed: int, steps: int | None, max_gap: float
) -> Sampler:
    """`rows` are in random order."""
    roles = table.label, table.one_sensitive("FairGAN")
    size = min(int(VALIDATION_SHARE * len(rows)), MOST_VALIDATION_ROWS)
    validation, train = (
        table.rows.iloc[one].reset_index(drop=True) for one in np.split(rows, [size])
    )
    limits = {"label_parity_gap": max_gap}
    settings = changed(GAN, {"steps": steps or GAN["steps"], "limits": limits})
    model, runs = tuning.sweep_gan(train, roles, settings, seed)
    accuracies = [
        tuning.gan_usefulness(model, member, train, validation, roles, seed)
        for member in range(len(runs))
    ]
    gap = cache(lambda member: tuning.generator_gap(model, member, roles, seed + 1))
    chosen = tuning.best_run(accuracies, gap, limits)
    return lambda count, seed: model.sample(count, chosen, seed)
