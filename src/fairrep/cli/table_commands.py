"""The commands that hand over a table. They import their work late, so that help is instant."""

from enum import StrEnum
from typing import Annotated

import typer
from typer import Option

from fairrep.cli.options import (
    Drop,
    Force,
    Json,
    MaxAuc,
    OutFile,
    Protected,
    Seed,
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
    with session(as_json) as (progress, show):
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
    with session(as_json) as (progress, show):
        from fairrep.cli import generate

        parts = generate.read_parts(table, target, sensitive, drop, seed)
        origin = generate.read_source(source, source_target, drop)
        options = level.value, max_auc, waive_under, steps, seed, force
        show(generate.reprogram(origin, parts, out, carry, *options, progress))
