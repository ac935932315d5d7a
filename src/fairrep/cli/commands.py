"""The `fairrep` command. Commands import their work late, so that help is instant."""

import contextlib
from collections.abc import Callable, Iterator
from enum import StrEnum
from pathlib import Path
from typing import Annotated, Any

import typer
from typer import Argument, Option

from fairrep.synthesis.settings import GAN, REPROGRAMMING

app = typer.Typer(
    help="Hide a sensitive attribute in data, keep the data useful, and measure what still leaks.",
    epilog="Try it: fairrep example loans.csv && "
    "fairrep fit loans.csv --target repaid --sensitive sex --out encoder",
    no_args_is_help=True,
    add_completion=False,
    rich_markup_mode=None,
    pretty_exceptions_enable=False,
)

Table = Annotated[
    Path, Argument(exists=True, dir_okay=False, help="CSV, TSV, Parquet, xlsx or npz.")
]
Targets = Annotated[
    list[str], Option(metavar="COL", help="A column to keep predictable; may be repeated.")
]
Target = Annotated[list[str], Option(metavar="COL", help="The column to keep predictable.")]
Sensitive = Annotated[list[str], Option(metavar="COL", help="A column to hide; may be repeated.")]
Protected = Annotated[list[str], Option("--sensitive", metavar="COL", help="The column to hide.")]
GroupBy = Annotated[
    str | None, Option(metavar="COL", help="The column that tells whose each row is.")
]
WaiveUnder = Annotated[
    int, Option(min=0, metavar="N", help="Groups with fewer held-out rows need not be judged.")
]
Drop = Annotated[
    list[str] | None, Option(metavar="COL", help="A column to ignore; may be repeated.")
]
Categorical = Annotated[
    list[str] | None,
    Option(metavar="COL", help="A column whose numbers are codes; may be repeated."),
]
OutFile = Annotated[
    Path, Option(dir_okay=False, help="A .csv, .tsv, .parquet, .xlsx or .npz file.")
]
MaxAuc = Annotated[float, Option(min=0.5, max=1, help="The attackers' budget; 0.5 is chance.")]
Seed = Annotated[int, Option(min=0, max=2**31, help="The same seed gives the same result.")]
Json = Annotated[bool, Option("--json", help="Print the result as JSON.")]
Force = Annotated[bool, Option("--force", help="Replace outputs that exist.")]


class Level(StrEnum):
    CLASSIFIER_ONLY = "classifier-only"
    REALISM = "realism"
    FAIR = "fair"


class Criterion(StrEnum):
    INDEPENDENT = "independent"
    GIVEN_TARGET = "given-target"


class Method(StrEnum):
    GUARDED = "guarded"
    LINEAR_SARL = "linear-sarl"
    KERNEL_SARL = "kernel-sarl"


Hiding = Annotated[
    Criterion, Option(help="given-target judges only what the target itself does not tell.")
]


@app.command(epilog="Example: fairrep fit loans.csv --target repaid --sensitive sex --out encoder")
def fit(
    table: Table,
    target: Targets,
    sensitive: Sensitive,
    out: Annotated[Path, Option(file_okay=False, help="A folder for the encoder and its report.")],
    max_auc: MaxAuc = 0.55,
    criterion: Hiding = Criterion.INDEPENDENT,
    levels: Annotated[
        str, Option(metavar="K", help="The most values of the output, or auto.")
    ] = "auto",
    balance: Annotated[
        float | None, Option(min=0, max=1, help="Below 1, the groups' shares may differ.")
    ] = None,
    waive_under: WaiveUnder = 0,
    group_by: GroupBy = None,
    independent_rows: Annotated[
        bool, Option("--independent-rows", help="No two rows are of one person; do not guess.")
    ] = False,
    method: Annotated[
        Method, Option(help="SARL's output is continuous: audited, not certified.")
    ] = Method.GUARDED,
    lam: Annotated[float | None, Option(min=0, max=1, help="SARL's λ; by default, tried.")] = None,
    include_rows: Annotated[
        bool, Option("--include-rows", help="Allow kernel-sarl, whose file holds training rows.")
    ] = False,
    drop: Drop = None,
    categorical: Categorical = None,
    seed: Seed = 0,
    as_json: Json = False,
    force: Force = False,
) -> None:
    """Find the most useful encoder that can be certified within a leakage budget."""
    if levels != "auto" and not levels.isdecimal():
        raise typer.BadParameter(f"{levels!r} is not a whole number or auto", param_hint="--levels")
    with _session(as_json) as (progress, show):
        from fairrep.cli import fit, inputs

        columns = inputs.Columns(
            target, sensitive, drop or [], categorical or [], group_by, independent_rows
        )
        parameters = {
            "max_auc": max_auc,
            "criterion": criterion.value,
            "levels": None if levels == "auto" else int(levels),
            "balance": balance,
            "lam": lam,
            "waive_under": waive_under,
        }
        request = fit.Request(
            table, columns, out, method.value, parameters, seed, include_rows, force
        )
        show(fit.run(request, progress))


@app.command(epilog="Example: fairrep transform encoder loans.csv --out embedding.csv")
def transform(
    encoder: Annotated[Path, Argument(exists=True, help="What `fairrep fit` wrote.")],
    table: Table,
    out: OutFile,
    keep: Annotated[
        list[str] | None, Option(metavar="COL", help="A column to copy along, such as an ID.")
    ] = None,
    unchecked: Annotated[
        bool, Option("--unchecked", help="Take rows unlike the fit's, without its guarantee.")
    ] = False,
    as_json: Json = False,
    force: Force = False,
) -> None:
    """Write a table's embedding, row for row."""
    with _session(as_json) as (_, show):
        from fairrep.cli import transform

        show(transform.run(encoder, table, out, keep or [], unchecked, force))


@app.command(epilog="Example: fairrep audit loans.csv --target repaid --sensitive sex")
def audit(
    table: Table,
    target: Targets,
    sensitive: Sensitive,
    embedding: Annotated[
        Path | None, Option(exists=True, help="Attack this file's rows instead of the table's.")
    ] = None,
    criterion: Hiding = Criterion.INDEPENDENT,
    group_by: GroupBy = None,
    drop: Drop = None,
    categorical: Categorical = None,
    seed: Seed = 0,
    as_json: Json = False,
) -> None:
    """Measure what a table or an embedding gives away."""
    with _session(as_json) as (progress, show):
        from fairrep.cli import audit, inputs

        columns = inputs.Columns(target, sensitive, drop or [], categorical or [], group_by)
        labelled = inputs.read_labelled(table, columns, embedding)
        progress("Attacking", 0)
        show(audit.run(labelled, criterion.value, seed))


@app.command(
    epilog="Example: fairrep synthesize loans.csv --target repaid --sensitive sex --out fair.csv"
)
def synthesize(
    table: Table,
    target: Target,
    sensitive: Protected,
    out: OutFile,
    rows: Annotated[
        int | None, Option(min=1, max=10**7, help="By default, as many as given.")
    ] = None,
    max_gap: Annotated[
        float, Option(min=0, max=1, help="The groups' gap in the target; 1 allows any.")
    ] = GAN["limits"]["label_parity_gap"],
    steps: Annotated[int, Option(min=1, max=10**5)] = GAN["steps"],
    drop: Drop = None,
    seed: Seed = 0,
    as_json: Json = False,
    force: Force = False,
) -> None:
    """Generate a table with FairGAN, in which the groups have the same targets."""
    with _session(as_json) as (progress, show):
        from fairrep.cli import generate

        parts = generate.read_parts(table, target, sensitive, drop, seed)
        show(generate.synthesize(parts, out, rows, max_gap, steps, seed, force, progress))


@app.command(
    epilog="Example: fairrep reprogram loans.csv loans.csv --source-target sector "
    "--target repaid --sensitive sex --out moved.csv"
)
def reprogram(
    source: Table,
    table: Table,
    source_target: Annotated[str, Option(metavar="COL", help="What SOURCE's classifier predicts.")],
    target: Target,
    sensitive: Protected,
    out: OutFile,
    carry: Annotated[
        list[str] | None,
        Option(metavar="COL=SOURCE_COL", help="Which column carries which; by default, namesakes."),
    ] = None,
    level: Level = Level.FAIR,
    max_auc: MaxAuc = REPROGRAMMING["limits"]["fair"]["attacker_auc"],
    waive_under: WaiveUnder = 0,
    steps: Annotated[
        int | None, Option(min=1, max=10**5, help="By default, the level's own.")
    ] = None,
    drop: Drop = None,
    seed: Seed = 0,
    as_json: Json = False,
    force: Force = False,
) -> None:
    """Rewrite TABLE's rows so that a frozen classifier of SOURCE predicts TABLE's target."""
    with _session(as_json) as (progress, show):
        from fairrep.cli import generate

        parts = generate.read_parts(table, target, sensitive, drop, seed)
        origin = generate.read_source(source, source_target, drop)
        options = level.value, max_auc, waive_under, steps, seed, force
        show(generate.reprogram(origin, parts, out, carry, *options, progress))


@app.command(epilog="Example: fairrep example loans.csv")
def example(out: Path, force: Force = False) -> None:
    """Write a made-up table of loans to try the commands on."""
    with _session(False):
        from fairrep.tabular.example import loans
        from fairrep.tabular.writing import require_writable, write_table

        require_writable(out, force)
        write_table(out, loans())


@contextlib.contextmanager
def _session(as_json: bool) -> Iterator[tuple[Callable[[str, float], None], Callable[[Any], None]]]:
    """A progress bar on a terminal, a way to show the outcome, and errors without a traceback."""
    from rich.console import Console
    from rich.progress import Progress

    console = Console(stderr=True)
    bar = Progress(console=console, transient=True, disable=not console.is_terminal)
    task = bar.add_task("Reading", total=1)

    def show(outcome: Any) -> None:
        bar.stop()
        typer.echo(outcome.json() if as_json else outcome.text())
        if outcome.failed:
            raise typer.Exit(1)

    try:
        with bar:
            yield lambda step, done: bar.update(task, description=step, completed=done), show
    except (ValueError, OSError) as error:
        typer.echo(f"Error: {error}", err=True)
        raise typer.Exit(2) from None
