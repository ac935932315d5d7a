"""`fairrep synthesize` and `fairrep reprogram`."""

from collections.abc import Sequence
from dataclasses import dataclass
from pathlib import Path

import numpy as np
import pandas as pd

from fairrep.attributes import MAX_FLOAT_CLASSES
from fairrep.commands.outcome import Outcome, Progress
from fairrep.fairgan import reprogram as vae
from fairrep.fairgan.codec import Codec
from fairrep.fairgan.gan import train_fairgan
from fairrep.fairgan.gan_study import table_scores
from fairrep.fairgan.realism import measure_realism
from fairrep.fairgan.runs import Run, Schedule
from fairrep.fairgan.scores import Scores, leak_scores, prediction_scores
from fairrep.fairgan.source import train_source
from fairrep.messages import find_columns, name_key
from fairrep.tabular.cells import category_keys, is_text
from fairrep.tabular.features import is_identifier
from fairrep.tabular.labelled import Labelled
from fairrep.tabular.reading import read_table
from fairrep.tabular.writing import require_writable, write_table

FEWEST_ROWS = 300
MOST_HELD_OUT = 10_000
RATE = 0.003
SOURCE_STEPS = 3000
RUNS = {"classifier-only": (1.0, 0.0), "realism": (30.0, 0.0), "fair": (20.0, 20.0)}  # γ and δ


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
    held_out = min(len(complete) // 5, MOST_HELD_OUT)
    train, test = (
        part.reset_index(drop=True) for part in (complete[held_out:], complete[:held_out])
    )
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
    delta: float,
    steps: int,
    seed: int,
    force: bool,
    progress: Progress,
) -> Outcome:
    require_writable(out, force)
    schedule = Schedule(steps, RATE, progress=lambda done: progress("Training", 0.9 * done))
    model = train_fairgan(parts.train, *parts.roles, [Run(seed, delta=delta)], schedule)
    progress("Measuring", 0.9)
    sample, codec = model.sample(len(parts.train), seed=seed + 1), Codec.fit(parts.train)
    scores = table_scores(sample, parts.test, parts.roles, codec, seed)
    scores |= measure_realism(parts.test, sample[: len(parts.test)], codec, seed)
    caution = (
        "numbers are drawn from the real columns' values; this is fair data, not anonymous data"
    )
    return _written(
        out, model.sample(rows or len(parts.table), seed=seed), scores, [*parts.notes, caution]
    )


def reprogram(
    origin: tuple[pd.DataFrame, str],
    parts: Parts,
    out: Path,
    carry: Sequence[str] | None,
    level: str,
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
    model = vae.reprogram(
        source, target, [Run(seed, *RUNS[level])], schedule, realism=level != "classifier-only"
    )
    test, generated = parts.test, model.generate(parts.test, seed=seed)
    scores = prediction_scores(test[label], generated.predicted, test[protected])
    scores |= leak_scores(model.released(generated), test[protected], seed)
    scores |= measure_realism(test, generated.carried, model.carried, seed)
    whole = model.generate(parts.table, seed=seed)
    return _written(
        out, whole.rows.assign(**{f"predicted_{label}": whole.predicted}), scores, parts.notes
    )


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


def _written(out: Path, table: pd.DataFrame, scores: Scores, notes: Sequence[str]) -> Outcome:
    write_table(out, table)
    lines = [
        f"  {name.replace('_', ' ')}: {value:.3f}"
        for name, value in scores.items()
        if not name.startswith("distance_") and not np.isnan(value)
    ]
    summary = "\n".join(
        [f"Wrote {len(table):,} rows to {out}. Against held-out real rows:", *lines]
    )
    return Outcome(summary, {"out": str(out), "rows": len(table), **scores}, notes)
