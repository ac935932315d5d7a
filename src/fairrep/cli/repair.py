"""`fairrep repair`."""

from contextlib import ExitStack
from dataclasses import dataclass
from pathlib import Path

import numpy as np

from fairrep.cli.handover import Original, as_options, refused, refused_order
from fairrep.cli.inputs import Columns
from fairrep.cli.outcome import Outcome, Progress
from fairrep.core.files import atomic, require_absent, together
from fairrep.core.messages import find_columns
from fairrep.encoders.saving import load
from fairrep.report.repair_report import RepairReport
from fairrep.synthesis.repair.clues import telling_clues
from fairrep.synthesis.repair.estimator import Repair
from fairrep.synthesis.repair.release import MOST_AUDITED_ROWS, Release
from fairrep.synthesis.repair.task import Task, classes_of
from fairrep.tabular.cells import category_keys
from fairrep.tabular.labelled import Labelled
from fairrep.tabular.people import find_people
from fairrep.tabular.reading import ReadOptions
from fairrep.tabular.writing import require_writable


@dataclass(frozen=True)
class Request:
    table: Path
    columns: Columns
    reading: ReadOptions
    out: Path
    given: list[str]
    keep: list[str]
    max_auc: float
    waive_under: int
    shuffle: bool
    save: Path | None
    using: Path | None
    seed: int
    force: bool

    @property
    def report(self) -> Path:
        return self.out.with_suffix(".report.html")


def run(request: Request, progress: Progress) -> Outcome:
    _require_free(request)
    repair = _repair(request)
    readings = repair.readings_ if request.using else None
    source = Original.read(
        request.table, request.columns.sensitive, request.reading, request.out, readings
    )
    task, notes = _task(source, request, repair)
    if request.shuffle:
        task = task.shuffled()
    progress("Repairing and attacking", 0.1)
    if request.using:
        plan, matched = repair.plan_, repair.plan_.matched(task)
        plan.require_like(matched)
        release = Release.of(plan, matched, request.max_auc, request.waive_under, repair.seed_)
    else:
        fitted = repair.fit_task(task, source.file.readings)
        assert fitted, "the command always has a budget"
        release = fitted
    notes += repair.notes_on(task)
    if not request.shuffle and release.order_tells(request.seed):
        return refused_order(notes)
    verdict = release.verdict
    if not verdict.met:
        reason = verdict.reason + _hints(release)
        facts = {"closest": verdict.attacker_auc}
        return refused(verdict.state, reason, as_options(verdict.ways_on()), facts, notes)
    progress("Writing", 0.8)
    return _write(RepairReport.of(release, request.table, notes), repair, source, request)


def _hints(release: Release) -> str:
    hints = " The columns of --keep are attacked too." * bool(release.plan.kept)
    clues = telling_clues(release.plan, release.after.labelled.sample(MOST_AUDITED_ROWS))
    if len(clues.columns) and not release.plan.given:  # or they may differ by those alone
        hints += (
            f" The groups still differ in: {'; '.join(clues.columns[:3])}. It may help to --drop a "
            "column that follows from others, or to hand over one row for each person."
        )
    return hints


def _require_free(request: Request) -> None:
    inputs = [request.table, *filter(None, [request.using])]
    require_writable(request.out, request.force, inputs)
    require_absent(request.report, request.force, inputs)
    if request.save:
        require_absent(request.save, request.force, inputs)
        if request.save.resolve() in (request.out.resolve(), request.report.resolve()):
            raise ValueError("--save needs a file of its own")


def _repair(request: Request) -> Repair:
    if not request.using:
        return Repair(
            request.max_auc,
            given=request.given,
            keep=request.keep,
            waive_under=request.waive_under,
            random_state=request.seed,
        )
    if request.given or request.keep or request.save:
        raise ValueError("--using takes no --given, --keep or --save: the saved repair has its own")
    if not isinstance(repair := load(request.using), Repair):
        raise ValueError(f"{request.using} is an encoder, for `fairrep transform`")
    return repair


def _task(source: Original, request: Request, repair: Repair) -> tuple[Task, list[str]]:
    """Rows without a sensitive value stay, as a group of their own."""
    table, columns = source.file.table, request.columns
    kept = find_columns(table, repair.names(repair.keep))
    hidden = find_columns(table, columns.sensitive)
    for name in {*kept, *find_columns(table, repair.names(repair.given))} & set(hidden):
        raise ValueError(f"{name!r} is sensitive, and cannot stay in the table")
    roles = columns.sensitive, [*columns.drop, *kept], (), None, columns.independent_rows
    labelled = Labelled.of(table, [], *roles)
    sensitive = labelled.labels.reindex(table.index)
    persons = np.arange(len(table)) if columns.independent_rows else None
    if columns.group_by:
        persons = category_keys(table[find_columns(table, [columns.group_by])[0]]).to_numpy(object)
    people = find_people(table.drop(columns=hidden), [], classes_of(sensitive), persons)
    sheet = source.with_copies(kept).only({*labelled.inputs, *kept})
    notes = [note.replace("are left out", "are a group of their own") for note in labelled.notes]
    return Task(sheet, sensitive, people), [*source.file.notes, *notes, *people.notes()]


def _write(report: RepairReport, repair: Repair, source: Original, request: Request) -> Outcome:
    with ExitStack() as stack:
        if request.save:
            repair.save(stack.enter_context(atomic(request.save, force=request.force)))
        files = together([request.out, request.report], force=request.force)
        table, page = stack.enter_context(files)
        source.write(table, report.release.after.sheet.written, False)
        facts = report.facts(table) | {"out": str(request.out), "report": str(request.report)}
        report.write(page, facts)
    text = (
        f"{report.text()}\n\nWrote {facts['rows']:,} rows to {request.out}, and {request.report}."
    )
    return Outcome(text, facts, report.notes)
