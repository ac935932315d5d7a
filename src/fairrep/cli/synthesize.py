"""`fairrep synthesize`."""

import math
from dataclasses import asdict, dataclass, replace
from pathlib import Path

import numpy as np

from fairrep.cli.handover import Original, as_options, generated, refused
from fairrep.cli.inputs import Columns
from fairrep.cli.outcome import Outcome, Progress
from fairrep.leakage.verdict import MET, UNDECIDED
from fairrep.synthesis.columns.plain import PlainTable
from fairrep.synthesis.synthetic.generator import Sampler, train_generator
from fairrep.synthesis.synthetic.trial import Budget, Trial
from fairrep.tabular.labelled import Labelled
from fairrep.tabular.reading import ReadOptions
from fairrep.tabular.writing import require_writable


@dataclass(frozen=True)
class Request:
    table: Path
    columns: Columns
    reading: ReadOptions
    out: Path
    rows: int | None
    method: str
    budget: Budget
    steps: int | None
    seed: int
    force: bool


def run(request: Request, progress: Progress) -> Outcome:
    require_writable(request.out, request.force, [request.table])
    columns, budget, seed = request.columns, request.budget, request.seed
    expected = [*columns.target, *columns.sensitive]
    source = Original.read(request.table, expected, request.reading, request.out)
    table = PlainTable.of(Labelled.of(source.file.table, **asdict(columns)), source.sheet, seed)
    notes = [*source.file.notes, *table.notes]

    def train(rows: np.ndarray) -> Sampler:
        if request.method != "fairgan":
            return train_generator(table, rows, seed, request.steps)
        from fairrep.synthesis.synthetic.fairgan import train_fairgan_generator  # needs torch

        return train_fairgan_generator(table, rows, seed, request.steps, budget.label_gap)

    progress("Training", 0.1)
    trial = Trial.of(table, train, budget, seed)
    if trial.verdict != MET:
        return _refusal(trial, notes)
    progress("Measuring", 0.8)
    scores, rows = trial.scores(), request.rows or len(source.sheet)
    source.write(request.out, table.as_written(trial.sample(rows)), request.force)
    notes += [f"{name} is waived" for name in trial.model_gap.waived]
    if rows < (judged := len(trial.rounds[0].generated)):
        notes.append(
            f"the classifier learned from {judged:,} rows, and may be less fair from fewer"
        )
    return generated(request.out, rows, scores, notes)


def _refusal(trial: Trial, notes: list[str]) -> Outcome:
    labels, model, budget = trial.label_gap, trial.model_gap, trial.budget
    reason = (
        f"A classifier that learns from the rows has a parity gap of {model.value:.3f} on real "
        f"ones, and up to {model.upper:.3f} cannot be ruled out; its budget is "
        f"{budget.model_gap:g}. The labels' gap is {labels.value:.3f}, or up to "
        f"{labels.upper:.3f}; its budget is {budget.label_gap:g}."
    )
    needed = replace(
        budget,
        label_gap=max(budget.label_gap, math.ceil(1000 * labels.upper) / 1000),
        model_gap=max(budget.model_gap, math.ceil(1000 * model.upper) / 1000),
    )
    changes = {"max_gap": needed.label_gap} if needed.label_gap > budget.label_gap else {}
    changes |= {"max_model_gap": needed.model_gap} if needed.model_gap > budget.model_gap else {}
    if trial.verdict == UNDECIDED:
        reason += (
            f" The smallest group, {model.rarest}, has {model.least_rows:,} rows to judge by; "
            "--waive-under excuses small groups."
        )
    facts = {"closest": max(labels.value, model.value)}
    facts |= model.scores("parity_gap") | labels.scores("label_parity_gap")
    return refused(trial.verdict, reason, [" ".join(as_options(changes))], facts, notes)
