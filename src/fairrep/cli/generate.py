"""`fairrep synthesize` and `fairrep reprogram`."""

import math
from collections.abc import Sequence
from dataclasses import dataclass
from functools import cache
from pathlib import Path

import numpy as np
import pandas as pd

from fairrep.cli.outcome import Outcome, Progress
from fairrep.core.labels import MAX_FLOAT_CLASSES
from fairrep.core.messages import find_columns, name_key
from fairrep.leakage.leak import Leak
from fairrep.leakage.verdict import MET, judge
from fairrep.synthesis import tuning
from fairrep.synthesis.codec import Codec
from fairrep.synthesis.realism import measure_realism
from fairrep.synthesis.reprogram import Target
from fairrep.synthesis.scores import Scores, attack, leak_scores, row_scores, table_scores
from fairrep.synthesis.settings import GAN, REPROGRAMMING, SOURCE, changed
from fairrep.synthesis.source import train_source
from fairrep.tabular.cells import category_keys, is_text
from fairrep.tabular.features import is_identifier
from fairrep.tabular.labelled import Labelled
from fairrep.tabular.reading import read_table
from fairrep.tabular.writing import require_writable, write_table

FEWEST_ROWS = 300
MOST_HELD_OUT = 10_000
CHECKED_ROWS = 30_000


@dataclass(frozen=True)
class Parts:
    table: pd.DataFrame  # every row of the file
    train: pd.DataFrame
    validation: pd.DataFrame
    test: pd.DataFrame
    roles: tuple[str, str]  # the label and the protected column
    notes: list[str]


def read_parts(
    path: Path, target: list[str], sensitive: list[str], drop: Sequence[str] | None, seed: int
) -> Parts:
    if len(target) > 1 or len(sensitive) > 1:
        raise ValueError("this command takes one --target and one --sensitive column")
    table = read_table(path, [*target, *sensitive])
    labelled = Labelled.of(table, target, sensitive, drop or ())
    roles = label, protected = tuple(labelled.labels)
    table, notes = _cleaned(
        table[[name for name in table if name in labelled.inputs or name in roles]], roles
    )
    complete = table.loc[labelled.labels.index].sample(frac=1, random_state=seed)
    if len(complete) < FEWEST_ROWS:
        raise ValueError(
            f"{len(complete)} labelled rows are too few to learn from; {FEWEST_ROWS} are needed"
        )
    size = min(len(complete) // 7, MOST_HELD_OUT)
    parts = complete[2 * size :], complete[size : 2 * size], complete[:size]
    train, validation, test = (part.reset_index(drop=True) for part in parts)
    return Parts(table, train, validation, test, (label, protected), labelled.notes + notes)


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
    settings = changed(GAN, {"steps": steps, "limits": {"label_parity_gap": max_gap}})
    train, roles = parts.train, parts.roles
    model, runs = tuning.sweep_gan(
        train, roles, settings, seed, lambda done: progress("Training", 0.9 * done)
    )
    progress("Measuring", 0.9)
    accuracies = [
        tuning.gan_usefulness(model, member, train, parts.validation, roles, seed)
        for member in range(len(runs))
    ]
    gap = cache(lambda member: tuning.generator_gap(model, member, roles, seed + 1))
    chosen = tuning.best_run(accuracies, gap, settings["limits"])
    if (verdict := tuning.verdict_on(gap(chosen), settings["limits"])) != MET:
        closest, upper = gap(chosen)["label_parity_gap"], gap(chosen)["label_parity_gap_upper"]
        reason = f"The lowest label gap is {closest:.3f}, and could be up to {upper:.3f}."
        ways = [f"--max-gap {math.ceil(1000 * upper) / 1000:g}"]
        return _refused(verdict, f"--max-gap {max_gap}", reason, closest, ways, parts.notes)
    sample, codec = model.sample(len(train), chosen, seed), Codec.fit(train)
    scores = {"delta": runs[chosen].delta} | table_scores(sample, parts.test, roles, codec, seed)
    scores |= gap(chosen) | measure_realism(parts.test, sample[: len(parts.test)], codec, seed)
    caution = "numbers are drawn from the real columns' values, so the rows are not anonymous"
    table = model.sample(rows or len(parts.table), chosen, seed)
    return _written(out, force, table, scores, [*parts.notes, caution])


def reprogram(
    origin: tuple[pd.DataFrame, str],
    parts: Parts,
    out: Path,
    carry: Sequence[str] | None,
    level: str,
    max_auc: float,
    waive_under: int,
    steps: int | None,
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
    source = train_source(source_table, source_label, SOURCE["steps"], seed)
    target = Target.of(source, parts.train, label, protected, carriers or "same")
    changes = {
        "limits": {"fair": {"attacker_auc": max_auc}},
        "steps": {level: steps} if steps else {},
    }
    settings = changed(REPROGRAMMING, changes)
    swept = tuning.sweep_reprogramming(
        source, target, level, settings, seed, lambda done: progress("Training", 0.3 + 0.6 * done)
    )
    progress("Measuring", 0.9)
    # The budget is checked on the very rows that are written: attackers gain from every row.
    known = np.flatnonzero(parts.table[protected].notna())
    checked = np.random.default_rng(seed).permutation(known)[:CHECKED_ROWS]

    @cache
    def leak(number: int) -> Leak:
        model, member = swept[number].model, swept[number].member
        released = model.released(model.generate(parts.table, member, seed))
        return attack(released[checked], parts.table[protected].iloc[checked], seed)

    def measure(number: int) -> Scores:
        return validation[number] | (
            leak_scores(leak(number), waive_under) if level == "fair" else {}
        )

    validation = [
        row_scores(
            one.model, one.model.generate(parts.validation, one.member, seed), parts.validation
        )
        for one in swept
    ]
    accuracies = [scores["target_balanced_accuracy"] for scores in validation]
    number = tuning.best_run(accuracies, measure, settings["limits"].get(level, {}))
    notes = list(parts.notes)
    if level == "fair":
        verdict = judge(leak(number).limits(), max_auc, certified=False, waive_under=waive_under)
        if not verdict.met:
            ways = [f"--max-auc {verdict.sufficient_budget:g}"]
            ways += (
                [f"--waive-under {verdict.sufficient_waiver}"] if verdict.sufficient_waiver else []
            )
            closest = verdict.attacker_auc
            return _refused(
                verdict.state, f"--max-auc {max_auc}", verdict.reason, closest, ways, notes
            )
        notes += [f"{name} is waived" for name in verdict.waived]
    model, member, test = swept[number].model, swept[number].member, parts.test
    generated = model.generate(test, member, seed)
    scores = {"delta": swept[number].run.delta} | leak_scores(leak(number), waive_under)
    scores |= row_scores(model, generated, test)
    scores |= measure_realism(test, generated.carried, model.carried, seed)
    whole = model.generate(parts.table, member, seed)
    table = whole.rows.assign(**{f"predicted_{label}": whole.predicted})
    return _written(out, force, table, scores, notes, judged=level == "fair")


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


def _refused(
    verdict: str,
    budget: str,
    reason: str,
    closest: float,
    ways: Sequence[str],
    notes: Sequence[str],
) -> Outcome:
    summary = (
        f"Verdict: {verdict}. No run meets {budget}, so nothing was written. {reason}\n"
        f"To go on, run the same command with {' or with '.join(ways)}. More --steps may help too."
    )
    facts = {"verdict": verdict, "met": False, "closest": closest, "ways_on": list(ways)}
    return Outcome(summary, facts, notes, failed=True)


def _written(
    out: Path,
    force: bool,
    table: pd.DataFrame,
    scores: Scores,
    notes: Sequence[str],
    *,
    judged: bool = True,
) -> Outcome:
    write_table(out, table, force)
    lines = [
        f"  {name.replace('_', ' ')}: {value:.3f}"
        for name, value in scores.items()
        if not name.startswith("distance_") and not name.endswith("_lower") and not np.isnan(value)
    ]
    summary = "\n".join(
        [
            "Verdict: met; measured, not certified." if judged else "This level hides nothing.",
            f"Wrote {len(table):,} rows to {out}. Accuracy and realism are on held-out real rows.",
            *lines,
        ]
    )
    verdict = {"verdict": MET, "met": True} if judged else {}
    return Outcome(summary, {**verdict, "out": str(out), "rows": len(table), **scores}, notes)
