"""What surrounds every command: its progress, its outcome and its errors."""

import contextlib
import traceback
from collections.abc import Callable, Iterator
from importlib.util import find_spec
from typing import Any

import typer

EXTRAS = {"torch": "networks", "pyarrow": "parquet"}


@contextlib.contextmanager
def session(as_json: bool) -> Iterator[tuple[Callable[[str, float], None], Callable[[Any], None]]]:
    """A progress bar on a terminal, a way to show the outcome, and an exit code for each error."""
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
    except typer.Exit, typer.BadParameter:
        raise
    except Exception as error:  # Python's own code, 1, is that of a missed budget here
        for package, extra in EXTRAS.items():
            if isinstance(error, ImportError) and package in str(error) and not find_spec(package):
                typer.echo(f'Error: this needs {package}; install "fairrep[{extra}]"', err=True)
                raise typer.Exit(2) from None
        typer.echo(f"{traceback.format_exc()}\nError: this was not expected.", err=True)
        raise typer.Exit(3) from None
