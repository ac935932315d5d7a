"""The commands that hand over a table. They import their work late, so that help is instant."""

from enum import StrEnum
from pathlib import Path
from typing import Annotated

import typer
from typer import Option

from fairrep.cli.options import (
    Categorical,
    Drop,
    Force,
    GroupBy,
    IndependentRows,
    Json,
    MaxAuc,
    Missing,
    Names,
    OutFile,
    Protected,
    Seed,
    Sensitive,
    Sheet,
    Table,
    Target,
    WaiveUnder,
)
from fairrep.cli.session import session
from fairrep.synthesis.settings import GAN, REPROGRAMMING

app = typer.Typer()


class Level(StrEnum):
    CLASSIFIER_ONLY = "classifier-only"
    REALISM = "realism"
    FAIR = "fair"


class Generator(StrEnum):
    COLUMNS = "columns"
    FAIRGAN = "fairgan"


Shuffle = Annotated[bool, Option("--shuffle", help="Write the rows in a random order.")]
Steps = Annotated[int | None, Option(min=1, max=10**5, help="Of training; by default, enough.")]


@app.command(epilog="Example: fairrep repair loans.csv --sensitive sex --out repaired.csv")
def repair(
    table: Table,
    sensitive: Sensitive,
    out: OutFile,
    given: Annotated[
        list[str] | None,
        Option(metavar="COL", help="A column that stays as it is; what it tells is not hidden."),
    ] = None,
    keep: Annotated[
        list[str] | None,
        Option(metavar="COL", help="A column to copy along, such as an ID; it is attacked too."),
    ] = None,
    max_auc: MaxAuc = 0.55,
    waive_under: WaiveUnder = 0,
    shuffle: Shuffle = False,
    save: Annotated[
        Path | None, Option(dir_okay=False, help="Keep the repair for later tables.")
    ] = None,
    using: Annotated[
        Path | None, Option(exists=True, dir_okay=False, help="Apply a repair that --save wrote.")
    ] = None,
    group_by: GroupBy = None,
    independent_rows: IndependentRows = False,
    drop: Drop = None,
    categorical: Categorical = None,
    names: Names = None,
    missing: Missing = None,
    sheet: Sheet = None,
    seed: Seed = 0,
    as_json: Json = False,
    force: Force = False,
) -> None:
    """Write the same table, changed so that the sensitive columns cannot be recovered."""
    with session(as_json) as (progress, show):
        from fairrep.cli import inputs, repair

        request = repair.Request(
            table=table,
            columns=inputs.Columns([], sensitive, drop or [], group_by, independent_rows),
            reading=inputs.ReadOptions(names, missing, sheet, categorical),
            out=out,
            given=given or [],
            keep=keep or [],
            max_auc=max_auc,
            waive_under=waive_under,
            shuffle=shuffle,
            save=save,
            using=using,
            seed=seed,
            force=force,
        )
        show(repair.run(request, progress))


@app.command(
    epilog="Example: fairrep synthesize loans.csv --target repaid --sensitive sex --out fair.csv"
)
def synthesize(
    table: Table,
    target: Target,
    sensitive: Sensitive,
    out: OutFile,
    rows: Annotated[
        int | None, Option(min=1, max=10**7, help="By default, as many as given.")
    ] = None,
    max_gap: Annotated[
        float,
        Option(min=0, max=1, help="Between groups, in the labels and in a classifier's answers."),
    ] = GAN["limits"]["label_parity_gap"],
    max_model_gap: Annotated[
        float | None, Option(min=0, max=1, help="Another budget for the classifier; 1 allows any.")
    ] = None,
    waive_under: WaiveUnder = 0,
    method: Generator = Generator.COLUMNS,
    steps: Steps = None,
    group_by: GroupBy = None,
    independent_rows: IndependentRows = False,
    drop: Drop = None,
    categorical: Categorical = None,
    names: Names = None,
    missing: Missing = None,
    sheet: Sheet = None,
    seed: Seed = 0,
    as_json: Json = False,
    force: Force = False,
) -> None:
    """Generate new rows, from which a classifier learns to treat the groups alike."""
    with session(as_json) as (progress, show):
        from fairrep.cli import inputs, synthesize

        model_gap = max_gap if max_model_gap is None else max_model_gap
        request = synthesize.Request(
            table=table,
            columns=inputs.Columns(target, sensitive, drop or [], group_by, independent_rows),
            reading=inputs.ReadOptions(names, missing, sheet, categorical),
            out=out,
            rows=rows,
            method=method.value,
            budget=synthesize.Budget(max_gap, model_gap, waive_under),
            steps=steps,
            seed=seed,
            force=force,
        )
        show(synthesize.run(request, progress))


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
    shuffle: Shuffle = False,
    steps: Steps = None,
    group_by: GroupBy = None,
    independent_rows: IndependentRows = False,
    drop: Drop = None,
    categorical: Categorical = None,
    names: Names = None,
    missing: Missing = None,
    sheet: Sheet = None,
    seed: Seed = 0,
    as_json: Json = False,
    force: Force = False,
) -> None:
    """Rewrite TABLE's rows so that a frozen classifier of SOURCE predicts TABLE's target."""
    with session(as_json) as (progress, show):
        from fairrep.cli import inputs, reprogram

        request = reprogram.Request(
            source=source,
            source_target=source_target,
            table=table,
            columns=inputs.Columns(target, sensitive, drop or [], group_by, independent_rows),
            reading=inputs.ReadOptions(names, missing, sheet, categorical),
            out=out,
            carry=carry or [],
            level=level.value,
            max_auc=max_auc,
            waive_under=waive_under,
            shuffle=shuffle,
            steps=steps,
            seed=seed,
            force=force,
        )
        show(reprogram.run(request, progress))
