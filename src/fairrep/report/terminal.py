"""A table for the terminal."""

import pandas as pd
from rich import box
from rich.console import Console
from rich.table import Table


def print_table(caption: str, cells: pd.DataFrame) -> None:
    """To fit 80 columns, headings break at each space, and Data and Status take no column."""
    numbers = cells.columns.drop(["Data", "Method", "Status"], errors="ignore")
    table = Table(box=box.SIMPLE_HEAD, padding=0, show_edge=False)
    table.add_column("Method", overflow="fold")
    for name in numbers:
        table.add_column(name.replace(" ", "\n"), justify="right", no_wrap=True)
    notes, data = [], ""
    for row in cells.to_dict("records"):
        if row["Data"]:
            data = row["Data"]
            table.add_row(data, style="bold")
        table.add_row(f"  {row['Method']}", *(row[name] for name in numbers))
        if row.get("Status"):
            notes.append(f"{row['Method']} on {data}: {row['Status']}.")
    console = Console(markup=False, highlight=False, emoji=False)
    console.print("", table, "", *notes, caption, sep="\n")
