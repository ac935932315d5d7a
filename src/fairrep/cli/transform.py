"""`fairrep transform`."""

from collections.abc import Iterator, Sequence
from pathlib import Path
from typing import Any

import numpy as np
import pandas as pd

from fairrep.cli.outcome import Outcome
from fairrep.core.messages import find_columns, name_key
from fairrep.encoders.budgeted import BudgetedEncoder
from fairrep.encoders.likeness import UnlikeRowsError
from fairrep.encoders.saving import load
from fairrep.tabular.features import COPY
from fairrep.tabular.reading import read_table
from fairrep.tabular.writing import require_writable, write_table


def run(
    saved: Path, path: Path, out: Path, keep: Sequence[str], unchecked: bool, force: bool
) -> Outcome:
    require_writable(out, force)
    encoder = load(saved)
    needed = [column.name for column in encoder.features_.columns] if encoder.features_ else []
    table = read_table(path, needed)
    kept = find_columns(table, keep)
    left_out = encoder.features_.left_out if encoder.features_ else {}
    sensitive = [*encoder.sensitive_names_, *(name for name in left_out if left_out[name] == COPY)]
    for name in kept:
        if name_key(name) in map(name_key, sensitive):
            raise ValueError(f"{name!r} is sensitive, and cannot be kept beside the embedding")
        for target, reason in getattr(encoder, "unsafe_targets_", {}).items():
            if name_key(name) == name_key(target):
                raise ValueError(
                    f"{name!r} cannot be kept beside the embedding: {reason}. {_remedy(encoder)}"
                )
    embedding = pd.DataFrame(_embedding(encoder, table, unchecked)).add_prefix("z")
    if clash := set(kept) & set(embedding):
        raise ValueError(f"the kept column {clash.pop()!r} has the name of an embedding column")
    write_table(out, pd.concat([*_unaltered(path, needed, table[kept]), embedding], axis=1))
    notes = encoder.features_.unknown_values(table) if encoder.features_ else []
    if inputs := [name for name in kept if name_key(name) in map(name_key, needed)]:
        notes.append(f"{', '.join(map(repr, inputs))}: an input that is kept is not protected")
    if unchecked:
        notes.append("the rows were not compared with those of the fit, whose verdict may not hold")
    rows, columns = embedding.shape
    facts = {"out": str(out), "rows": rows, "columns": columns}
    return Outcome(f"Wrote {rows:,} rows of a {columns}-column embedding to {out}.", facts, notes)


def _embedding(encoder: Any, table: pd.DataFrame, unchecked: bool) -> np.ndarray:
    if not isinstance(encoder, BudgetedEncoder):
        return encoder.transform(table)
    try:
        return encoder.transform(table, check_rows=not unchecked)
    except UnlikeRowsError as error:
        raise UnlikeRowsError(f"{error}. --unchecked goes on without the guarantee") from None


def _remedy(encoder: BudgetedEncoder) -> str:
    if encoder.criterion == "independent":
        return "For a release with the target, fit with --criterion given-target"
    return "given-target covers the bands of a quantity: cut it into classes, and fit on those"


def _unaltered(path: Path, expected: Sequence[str], kept: pd.DataFrame) -> Iterator[pd.Series]:
    """The columns as they were read or, where that changes a cell such as 007, as text."""
    written = read_table(path, expected, verbatim=True) if kept.shape[1] else kept
    for name, column in kept.items():
        cells = written.get(name, column)
        same = column.astype("string").equals(cells.astype("string"))
        yield column if same else cells
