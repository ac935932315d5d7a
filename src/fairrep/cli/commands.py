"""The `fairrep` command. Commands import their work late, so that help is instant."""

from enum import StrEnum
from pathlib import Path
from typing import Annotated

import typer
from typer import Argument, Option

from fairrep.cli import table_commands
from fairrep.cli.options import (
    Categorical,
    Criterion,
    Drop,
    Force,
    GroupBy,
    Hiding,
    IndependentRows,
    Json,
    MaxAuc,
    Missing,
    Names,
    OutFile,
    Seed,
    Sensitive,
    Sheet,
    Table,
    Targets,
    WaiveUnder,
)
from fairrep.cli.session import session

app = typer.Typer(
    help="Hide a sensitive attribute in data, keep the data useful, and measure what still leaks.",
    epilog="Try it: fairrep example loans.csv && "
    "fairrep fit loans.csv --target repaid --sensitive sex --out encoder",
    no_args_is_help=True,
    add_completion=False,
    rich_markup_mode=None,
    pretty_exceptions_enable=False,
)
app.add_typer(table_commands.app)


def _show_version(asked: bool) -> None:
    if asked:
        from importlib import metadata

        typer.echo(f"fairrep {metadata.version('fairrep')}")
        raise typer.Exit


@app.callback()
def _main(
    version: Annotated[
        bool, Option("--version", callback=_show_version, is_eager=True, help="Print the version.")
    ] = False,
) -> None:
    pass


class Method(StrEnum):
    GUARDED = "guarded"
    LINEAR_SARL = "linear-sarl"
    KERNEL_SARL = "kernel-sarl"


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
    independent_rows: IndependentRows = False,
    method: Annotated[
        Method, Option(help="SARL's output is continuous: audited, not certified.")
    ] = Method.GUARDED,
    lam: Annotated[float | None, Option(min=0, max=1, help="SARL's λ; by default, tried.")] = None,
    include_rows: Annotated[
        bool, Option("--include-rows", help="Allow kernel-sarl, whose file holds training rows.")
    ] = False,
    drop: Drop = None,
    categorical: Categorical = None,
    names: Names = None,
    missing: Missing = None,
    sheet: Sheet = None,
    seed: Seed = 0,
    as_json: Json = False,
    force: Force = False,
) -> None:
    """Find the most useful encoder that can be certified within a leakage budget."""
    if levels != "auto" and not levels.isdecimal():
        raise typer.BadParameter(f"{levels!r} is not a whole number or auto", param_hint="--levels")
    with session(as_json) as (progress, show):
        from fairrep.cli import fit, inputs

        columns = inputs.Columns(target, sensitive, drop or [], group_by, independent_rows)
        reading = inputs.ReadOptions(names, missing, sheet, categorical)
        parameters = {
            "max_auc": max_auc,
            "criterion": criterion.value,
            "levels": None if levels == "auto" else int(levels),
            "balance": balance,
            "lam": lam,
            "waive_under": waive_under,
        }
        request = fit.Request(
            table, columns, reading, out, method.value, parameters, seed, include_rows, force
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
    names: Names = None,
    missing: Missing = None,
    sheet: Sheet = None,
    as_json: Json = False,
    force: Force = False,
) -> None:
    """Write a table's embedding, row for row."""
    with session(as_json) as (_, show):
        from fairrep.cli import inputs, transform

        reading = inputs.ReadOptions(names, missing, sheet)
        show(transform.run(encoder, table, reading, out, keep or [], unchecked, force))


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
    names: Names = None,
    missing: Missing = None,
    sheet: Sheet = None,
    seed: Seed = 0,
    as_json: Json = False,
) -> None:
    """Measure what a table or an embedding gives away."""
    with session(as_json) as (progress, show):
        from fairrep.cli import audit, inputs

        columns = inputs.Columns(target, sensitive, drop or [], group_by)
        reading = inputs.ReadOptions(names, missing, sheet, categorical)
        labelled, _ = inputs.read_labelled(table, columns, reading, embedding)
        progress("Attacking", 0)
        show(audit.run(labelled, criterion.value, seed))


@app.command(epilog="Example: fairrep example loans.csv")
def example(out: Path, force: Force = False) -> None:
    """Write a made-up table of loans to try the commands on."""
    with session(False):
        from fairrep.tabular.example import loans
        from fairrep.tabular.writing import require_writable, write_table

        require_writable(out, force)
        write_table(out, loans(), force)
