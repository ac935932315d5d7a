"""`fairrep reprogram`."""

from dataclasses import asdict, dataclass, replace
from pathlib import Path

import pandas as pd

from fairrep.cli.handover import Original, as_options, generated, refused, refused_order
from fairrep.cli.inputs import Columns
from fairrep.cli.outcome import Outcome, Progress
from fairrep.core.messages import find_columns, name_key
from fairrep.leakage.verdict import judge
from fairrep.synthesis.columns.plain import PlainTable
from fairrep.synthesis.moving import Moved, Origin, Parts
from fairrep.synthesis.overlap import twins
from fairrep.synthesis.reprogram import Target
from fairrep.synthesis.row_order import order_tells
from fairrep.synthesis.settings import REPROGRAMMING, SOURCE, changed
from fairrep.synthesis.source import train_source
from fairrep.tabular.labelled import Labelled
from fairrep.tabular.reading import ReadOptions, read_table
from fairrep.tabular.writing import require_writable


@dataclass(frozen=True)
class Request:
    source: Path
    source_target: str
    table: Path
    columns: Columns
    reading: ReadOptions
    out: Path
    carry: list[str]
    level: str
    max_auc: float
    waive_under: int
    shuffle: bool
    steps: int | None
    seed: int
    force: bool


def run(request: Request, progress: Progress) -> Outcome:
    require_writable(request.out, request.force, [request.source, request.table])
    level, seed = request.level, request.seed
    source_file, table_file = _read(request)
    labelled = Labelled.of(table_file.file.table, **asdict(request.columns))
    table = PlainTable.of(labelled, table_file.sheet, seed)
    protected, parts = table.one_sensitive("reprogram"), Parts.of(table, table_file.sheet, seed)
    typed, ignored = source_file.sheet.typed, set(map(name_key, request.columns.drop))
    (source_label,) = find_columns(typed, [request.source_target])
    carriers = dict(_pair(text, parts.train, typed) for text in request.carry)
    if table.label not in carriers.values():
        ignored.add(name_key(table.label))  # a label is never among the inputs
    names = {source_label, *(name for name in typed if name_key(name) not in ignored)}
    twin_rows = twins(typed, table_file.sheet.typed)
    origin = Origin.of(source_file.sheet.only(names), source_label, twin_rows, parts, seed)
    notes = list(dict.fromkeys([*table_file.file.notes, *table.notes, *origin.notes]))

    progress("Training the source", 0)
    source = train_source(origin.rows.reset_index(drop=True), source_label, SOURCE["steps"], seed)
    train = parts.train.reset_index(drop=True)
    target = Target.of(source, train, table.label, protected, carriers or "same")
    changes = {
        "limits": {"fair": {"attacker_auc": request.max_auc}},
        "steps": {level: request.steps} if request.steps else {},
    }
    options = level, changed(REPROGRAMMING, changes), request.waive_under, seed
    moved = Moved.of(
        source, target, parts, *options, lambda done: progress("Training", 0.3 + 0.6 * done)
    )
    if level == "fair":
        limits = moved.leak.limits()
        verdict = judge(limits, request.max_auc, certified=False, waive_under=request.waive_under)
        if not verdict.met:
            reason, facts = (
                f"{verdict.reason} More --steps may help.",
                {"closest": verdict.attacker_auc},
            )
            return refused(verdict.state, reason, as_options(verdict.ways_on()), facts, notes)
        notes += [f"{name} is waived" for name in verdict.waived]
    released = moved.released(origin)
    if request.shuffle:
        released = released.shuffled()
    elif level == "fair":
        columns = (column for _, column in released.sheet.typed.items())
        if order_tells(released, columns, [], request.max_auc, seed):
            return refused_order(notes)
    scores, rows = moved.scores(request.waive_under), released.sheet.written
    source_file.write(request.out, rows, request.force)
    return generated(request.out, len(rows), scores, notes, judged=level == "fair")


def _read(request: Request) -> list[Original]:
    """The source and the table. A column that is marked categorical need only be in one."""
    columns, marked = request.columns, request.reading.categorical or []
    files = [
        (request.source, [request.source_target]),
        (request.table, [*columns.target, *columns.sensitive]),
    ]
    unmarked = replace(request.reading, categorical=None)
    headers = [list(read_table(*file, unmarked)) if marked else [] for file in files]
    find_columns([*headers[0], *headers[1]], marked)
    sources = []
    for file, header in zip(files, headers, strict=True):
        own = [name for name in marked if name_key(name) in map(name_key, header)]
        sources.append(Original.read(*file, replace(unmarked, categorical=own), request.out))
    return sources


def _pair(text: str, table: pd.DataFrame, source: pd.DataFrame) -> tuple[str, str]:
    name, equals, carrier = text.rpartition("=")
    if not equals:
        raise ValueError(f"--carry takes COL=SOURCE_COL, not {text!r}")
    return find_columns(table, [name])[0], find_columns(source, [carrier])[0]
