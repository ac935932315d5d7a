"""`fairrep transform`."""

from collections.abc import Iterator, Sequence
from pathlib import Path

import pandas as pd

from fairrep.cli.outcome import Outcome
from fairrep.core.messages import find_columns, name_key
from fairrep.encoders.saving import load
from fairrep.tabular.features import COPY
from fairrep.tabular.reading import read_table
from fairrep.tabular.writing import require_writable, write_table


def run(saved: Path, path: Path, out: Path, keep: Sequence[str], force: bool) -> Outcome:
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
    embedding = pd.DataFrame(encoder.transform(table)).add_prefix("z")
    if clash := set(kept) & set(embedding):
        raise ValueError(f"the kept column {clash.pop()!r} has the name of an embedding column")
    write_table(out, pd.concat([*_unaltered(path, needed, table[kept]), embedding], axis=1))
    notes = encoder.features_.unknown_values(table) if encoder.features_ else []
    rows, columns = embedding.shape
    facts = {"out": str(out), "rows": rows, "columns": columns}
    return Outcome(f"Wrote {rows:,} rows of a {columns}-column embedding to {out}.", facts, notes)


def _unaltered(path: Path, expected: Sequence[str], kept: pd.DataFrame) -> Iterator[pd.Series]:
    """The columns as they were read or, where that changes a cell such as 007, as text."""
    written = read_table(path, expected, verbatim=True) if kept.shape[1] else kept
    for name, column in kept.items():
        cells = written.get(name, column)
        same = column.astype("string").equals(cells.astype("string"))
        yield column if same else cells
