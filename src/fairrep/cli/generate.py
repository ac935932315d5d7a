"""`fairrep synthesize` and `fairrep reprogram`."""

from collections.abc import Sequence
from dataclasses import dataclass
from functools import cache
from pathlib import Path

import numpy as np
import pandas as pd

from fairrep.cli.outcome import Outcome, Progress
from fairrep.core.labels import MAX_FLOAT_CLASSES
from fairrep.core.messages import find_columns, name_key
from fairrep.leakage.budget import choose_within_budget
from fairrep.studies.fairgan.gan_study import label_gap, table_scores
from fairrep.synthesis import reprogram as vae
from fairrep.synthesis.codec import Codec
from fairrep.synthesis.gan import train_fairgan
from fairrep.synthesis.realism import measure_realism
from fairrep.synthesis.runs import Run, Schedule
from fairrep.synthesis.scores import Scores, attribute, leak_scores, prediction_scores
from fairrep.synthesis.source import train_source
from fairrep.tabular.cells import category_keys, is_text
from fairrep.tabular.features import is_identifier
from fairrep.tabular.labelled import Labelled
from fairrep.tabular.reading import read_table
from fairrep.tabular.writing import require_writable, write_table

FEWEST_ROWS = 300
MOST_HELD_OUT = 10_000
RATE = 0.003
SOURCE_STEPS = 3000
GAN_DELTAS = (0.0, 3.0, 8.0, 25.0)
GAMMAS = {"classifier-only": 1.0, "realism": 30.0, "fair": 20.0}
FAIR_DELTAS = (10.0, 25.0, 70.0, 250.0)
CHECKED_ROWS = 30_000


@dataclass(frozen=True)
class Parts:
    table: pd.DataFrame  # every row of the file
    train: pd.DataFrame
    test: pd.DataFrame
    roles: tuple[str, str]  # the label and the protected column
    notes: list[str]


def read_parts(
    path: Path, target: str, sensitive: str, drop: Sequence[str] | None, seed: int
) -> Parts:
    table = read_table(path, [target, sensitive])
    labelled = Labelled.of(table, target, [sensitive], drop or ())
    roles = label, protected = tuple(labelled.labels)
    table, notes = _cleaned(
        table[[name for name in table if name in labelled.inputs or name in roles]], roles
    )
    complete = table.loc[labelled.labels.index].sample(frac=1, random_state=seed)
    if len(complete) < FEWEST_ROWS:
        raise ValueError(
            f"{len(complete)} labelled rows are too few to learn from; {FEWEST_ROWS} are needed"
        )
    size = min(len(complete) // 5, MOST_HELD_OUT)
    train, test = (part.reset_index(drop=True) for part in (complete[size:], complete[:size]))
    return Parts(table, train, test, (label, protected), labelled.notes + notes)


def read_source(path: Path, label: str, drop: Sequence[str] | None) -> tuple[pd.DataFrame, str]:
    table = read_table(path, [label])
    (label,), ignored = find_columns(table, [label]), set(map(name_key, drop or ()))
    table = table[[name for name in table if name == label or name_key(name) not in ignored]]
    return _cleaned(table.dropna(subset=label), [label])[0], label


def synthesize(
    parts: Parts,
    out: Path,
    rows: int | None,
    max_gap: float,
    steps: int,
    seed: int,
    force: bool,
    progress: Progress,
) -> Outcome:
    require_writable(out, force)
    schedule = Schedule(steps, RATE, progress=lambda done: progress("Training", 0.9 * done))
    runs = [Run(seed, delta=delta) for delta in GAN_DELTAS]
    model = train_fairgan(parts.train, *parts.roles, runs, schedule)
    progress("Measuring", 0.9)
    gaps = [
        label_gap(model.sample(CHECKED_ROWS, k, seed + 2), parts.roles) for k in range(len(runs))
    ]
    if min(gaps) > max_gap:
        return _refused(f"--max-gap {max_gap}", "label gap", min(gaps), parts.notes)
    chosen = next(member for member, gap in enumerate(gaps) if gap <= max_gap)
    sample, codec = model.sample(len(parts.train), chosen, seed + 1), Codec.fit(parts.train)
    scores = {"delta": runs[chosen].delta} | table_scores(
        sample, parts.test, parts.roles, codec, seed
    )
    scores |= measure_realism(parts.test, sample[: len(parts.test)], codec, seed)
    caution = "numbers are drawn from the real columns' values, so the rows are not anonymous"
    table = model.sample(rows or len(parts.table), chosen, seed)
    return _written(out, table, scores, [*parts.notes, caution])


def reprogram(
    origin: tuple[pd.DataFrame, str],
    parts: Parts,
    out: Path,
    carry: Sequence[str] | None,
    level: str,
    max_auc: float,
    steps: int,
    seed: int,
    force: bool,
    progress: Progress,
) -> Outcome:
    require_writable(out, force)
    (source_table, source_label), (label, protected) = origin, parts.roles
    carriers = dict(_pair(text, parts.train, source_table) for text in carry or ())
    if label != source_label and label in source_table and label not in carriers.values():
        source_table = source_table.drop(columns=label)  # a label is never among the inputs
    progress("Training the source", 0)
    source = train_source(source_table, source_label, SOURCE_STEPS, seed)
    target = vae.Target.of(source, parts.train, label, protected, carriers or "same")
    schedule = Schedule(
        steps, RATE, 3.0, progress=lambda done: progress("Training", 0.3 + 0.6 * done)
    )
    runs = [Run(seed, GAMMAS[level], delta) for delta in (FAIR_DELTAS if level == "fair" else [0])]
    model = vae.reprogram(source, target, runs, schedule, realism=level != "classifier-only")
    progress("Measuring", 0.9)
    # The budget is checked on the very rows that are written: attackers gain from every row.
    known = np.flatnonzero(parts.table[protected].notna())
    checked = np.random.default_rng(seed).permutation(known)[:CHECKED_ROWS]
    groups = parts.table[protected].iloc[checked]

    @cache
    def leak(member: int) -> Scores:
        released = model.released(model.generate(parts.table, member, seed))
        return leak_scores(released[checked], groups, seed)

    aucs = (np.array([leak(member)["attacker_auc"]]) for member in range(len(runs)))
    verdict = choose_within_budget(aucs, [attribute(groups)], max_auc if level == "fair" else 1)
    if not verdict.met:
        return _refused(f"--max-auc {max_auc}", "attacker AUC", verdict.auc, parts.notes)
    notes = [f"{len(checked):,} rows are too few to tell the budget from noise"]
    test, generated = parts.test, model.generate(parts.test, verdict.choice, seed)
    scores = {"delta": runs[verdict.choice].delta} | leak(verdict.choice)
    scores |= prediction_scores(test[label], generated.predicted, test[protected])
    scores |= measure_realism(test, generated.carried, model.carried, seed)
    whole = model.generate(parts.table, verdict.choice, seed)
    table = whole.rows.assign(**{f"predicted_{label}": whole.predicted})
    return _written(out, table, scores, parts.notes + notes * (not verdict.confirmed))


def _cleaned(table: pd.DataFrame, labels: Sequence[str]) -> tuple[pd.DataFrame, list[str]]:
    """Without identifiers, and with each category in its commonest spelling."""
    for name in labels:
        if (count := category_keys(table[name]).nunique()) < 2 or count > MAX_FLOAT_CLASSES:
            raise ValueError(
                f"{name!r} needs 2 to {MAX_FLOAT_CLASSES} classes here, and has {count:,}"
            )
    dropped = [name for name, column in table.items() if is_identifier(column)]
    table = table.drop(columns=dropped)
    for name in [name for name, column in table.items() if is_text(column)]:
        spellings = table[name].value_counts().index.to_series()
        usual = spellings.groupby(category_keys(spellings).to_numpy()).transform("first")
        table[name] = table[name].map(usual)
    return table, [f"{name!r} looks like an identifier and is left out" for name in dropped]


def _pair(text: str, table: pd.DataFrame, source: pd.DataFrame) -> tuple[str, str]:
    name, equals, carrier = text.rpartition("=")
    if not equals:
        raise ValueError(f"--carry takes COL=SOURCE_COL, not {text!r}")
    return find_columns(table, [name])[0], find_columns(source, [carrier])[0]


def _refused(budget: str, measure: str, closest: float, notes: Sequence[str]) -> Outcome:
    summary = (
        f"No run meets {budget}, so nothing was written. The lowest {measure} is {closest:.3f}; "
        "more --steps may help."
    )
    return Outcome(summary, {"met": False, "closest": closest}, notes, failed=True)


def _written(out: Path, table: pd.DataFrame, scores: Scores, notes: Sequence[str]) -> Outcome:
    write_table(out, table)
    lines = [
        f"  {name.replace('_', ' ')}: {value:.3f}"
        for name, value in scores.items()
        if not name.startswith("distance_") and not np.isnan(value)
    ]
    summary = "\n".join(
        [
            f"Wrote {len(table):,} rows to {out}. Accuracy and realism are on held-out real rows.",
            *lines,
        ]
    )
    return Outcome(summary, {"out": str(out), "rows": len(table), **scores}, notes)
