"""`fairrep fit`."""

import json
import shlex
import warnings
from dataclasses import asdict, dataclass, field, replace
from pathlib import Path
from typing import Any

from fairrep.cli.inputs import Columns, read_labelled
from fairrep.cli.outcome import Outcome, Progress
from fairrep.core.files import require_absent, together
from fairrep.encoders.audited_sarl import AuditedSARL
from fairrep.encoders.base import NothingToKeepError
from fairrep.encoders.budgeted import BudgetedEncoder, BudgetError, ReadingWarning
from fairrep.encoders.guarded.estimator import Guarded
from fairrep.encoders.saving import FILE_NAME
from fairrep.report.encoder_report import EncoderReport
from fairrep.tabular.reading import ReadOptions

REPORT_FILES = ("report.html", "report.json", "front.png")
OWN_OPTIONS = {"guarded": ("levels", "balance"), "linear-sarl": ("lam",), "kernel-sarl": ("lam",)}


@dataclass(frozen=True)
class Request:
    table: Path
    columns: Columns
    reading: ReadOptions
    out: Path
    method: str
    parameters: dict[str, Any] = field(default_factory=dict)  # None where no option was given
    seed: int = 0
    include_rows: bool = False
    force: bool = False

    def encoder(self) -> BudgetedEncoder:
        given = {name: value for name, value in self.parameters.items() if value is not None}
        for name in given.keys() & {"levels", "balance", "lam"} - set(OWN_OPTIONS[self.method]):
            raise ValueError(f"--{name} is not an option of --method {self.method}")
        if self.method == "guarded":
            return Guarded(**given, random_state=self.seed)
        if self.method == "kernel-sarl" and not self.include_rows:
            raise ValueError("a kernel's file holds training rows; pass --include-rows to allow it")
        kernel = "rbf" if self.method == "kernel-sarl" else "linear"
        return AuditedSARL(**given, kernel=kernel, random_state=self.seed)

    def command(self, changes: dict[str, Any]) -> str:
        """This request with other parameters, as a line for the shell."""
        options = asdict(self.columns) | asdict(self.reading)
        options |= {"out": self.out, "method": self.method}
        options |= self.parameters | changes
        options |= {"seed": self.seed, "include_rows": self.include_rows, "force": self.force}
        defaults = {"method": "guarded", "criterion": "independent", "seed": 0, "waive_under": 0}
        words = [
            "fairrep",
            "fit",
            f"./{self.table}" if str(self.table)[0] == "-" else str(self.table),
        ]
        for name, value in options.items():
            option = f"--{name.replace('_', '-')}"
            if value is True:
                words.append(option)
            elif value is not None and value is not False and value != defaults.get(name):
                for one in value if isinstance(value, list) else [value]:
                    words += [option, f"{one:g}" if isinstance(one, float) else str(one)]
        return shlex.join(words)


def run(request: Request, progress: Progress) -> Outcome:
    encoder = request.encoder()
    _require_free(request)
    labelled, readings = read_labelled(request.table, request.columns, request.reading)
    people, notes = labelled.people()
    progress("Fitting", 0.2)
    failure = ""
    with warnings.catch_warnings(record=True, action="always", category=ReadingWarning) as warned:
        try:
            encoder.fit(
                labelled.inputs,
                labelled.targets,
                sensitive_features=labelled.sensitive,
                groups=people,
            )
        except BudgetError as error:
            encoder = error.closest
        except NothingToKeepError as error:
            failure = str(error)
    if features := encoder.features_:
        used = {column.name: readings[column.name] for column in features.columns}
        encoder.features_ = replace(features, readings=used)
    notes += [str(one.message) for one in warned if one.category is ReadingWarning]
    if request.include_rows and request.method != "kernel-sarl":
        notes.append("--include-rows has no effect without --method kernel-sarl")
    progress("Writing the report", 0.8)
    report = EncoderReport(
        encoder,
        request.method,
        request.table,
        labelled,
        labelled.notes + notes,
        failure,
        request.command,
    )
    return _write(report, request)


def _require_free(request: Request) -> None:
    out = request.out
    require_absent(out / FILE_NAME, request.force, [request.table])
    for name in REPORT_FILES:
        require_absent(out / name, request.force or _holds_refusal(out), [request.table])


def _holds_refusal(out: Path) -> bool:
    """The report of a refusal may be replaced, so that the command that it suggests runs."""
    try:
        return json.loads((out / "report.json").read_text(encoding="utf-8"))["met"] is False
    except OSError, ValueError, KeyError, TypeError:
        return False


def _write(report: EncoderReport, request: Request) -> Outcome:
    """The files are replaced as one, so a report is never beside another encoder."""
    out, has_encoder = request.out, (request.out / FILE_NAME).exists()
    folder = out / "refused" if has_encoder and not report.met else out
    paths = [folder / name for name in [FILE_NAME] * report.met + list(REPORT_FILES)]
    with together(paths, force=request.force or _holds_refusal(folder)) as scratches:
        saved, (page, summary, front) = scratches[0] if report.met else None, scratches[-3:]
        if saved:
            report.encoder.save(saved, include_rows=request.include_rows)
        facts = report.facts(saved) | {"out": str(out), "report": str(folder / REPORT_FILES[0])}
        report.write(page, front, facts)
        written = "the encoder and " if saved else "no encoder, but "
        text = f"{report.text()}\n\nWrote {written}{folder / REPORT_FILES[0]}."
        outcome = Outcome(text, facts, report.notes, failed=not report.met)
        summary.write_text(outcome.json(), encoding="utf-8")
        _require_free(request)  # again: another run may have ended meanwhile
    return outcome
