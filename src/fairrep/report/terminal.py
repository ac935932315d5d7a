"""A table for the terminal."""

import pandas as pd
from rich import box
from rich.console import Console
from rich.table import Table


def print_table(caption: str, cells: pd.DataFrame) -> None:
    table = Table(box=box.SIMPLE_HEAD, padding=0)
    for name in cells.columns:
        words = name in ("Data", "Method", "Status")
        # Headings break at each space, so that the table fits 80 columns.
        table.add_column(
            name.replace(" ", "\n"), justify="left" if words else "right", overflow="fold"
        )
    for row in cells.to_numpy():
        table.add_row(*row)
    Console(markup=False, highlight=False, emoji=False).print("", table, caption, sep="\n")
