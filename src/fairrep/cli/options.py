"""The arguments and options that commands share."""

from enum import StrEnum
from pathlib import Path
from typing import Annotated

from typer import Argument, Option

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
IndependentRows = Annotated[
    bool, Option("--independent-rows", help="No two rows are of one person; do not guess.")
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
Names = Annotated[
    str | None, Option(metavar="A,B,…", help="The columns' names, for a file without a header.")
]
Missing = Annotated[
    list[str] | None, Option(metavar="WORD", help="A cell that means missing; may be repeated.")
]
Sheet = Annotated[
    str | None, Option(metavar="NAME", help="Of an xlsx file; by default, the first visible one.")
]
OutFile = Annotated[
    Path, Option(dir_okay=False, help="A .csv, .tsv, .parquet, .xlsx, .npz or .npy file.")
]
MaxAuc = Annotated[float, Option(min=0.5, max=1, help="The attackers' budget; 0.5 is chance.")]
Seed = Annotated[int, Option(min=0, max=2**31, help="The same seed gives the same result.")]
Json = Annotated[bool, Option("--json", help="Print the result as JSON.")]
Force = Annotated[bool, Option("--force", help="Replace outputs that exist.")]


class Criterion(StrEnum):
    INDEPENDENT = "independent"
    GIVEN_TARGET = "given-target"


Hiding = Annotated[
    Criterion, Option(help="given-target judges only what the target itself does not tell.")
]
