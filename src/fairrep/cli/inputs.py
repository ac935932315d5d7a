"""The table that `fit` and `audit` work on."""

from collections.abc import Sequence
from dataclasses import replace
from pathlib import Path

from fairrep.core.messages import name_key
from fairrep.tabular.labelled import Labelled
from fairrep.tabular.reading import read_table


def read_labelled(
    path: Path,
    target: str,
    sensitive: Sequence[str],
    drop: Sequence[str] | None,
    categorical: Sequence[str] | None,
    embedding: Path | None = None,
) -> Labelled:
    """With `embedding`, that file's columns are the inputs and `path` gives only the labels."""
    table = read_table(path, [target, *sensitive])
    labelled = Labelled.of(table, target, sensitive, drop or (), categorical or ())
    if embedding is None:
        return labelled
    z = read_table(embedding)
    if len(z) != len(table):
        raise ValueError(f"{embedding} has {len(z):,} rows, but {path} has {len(table):,}")
    ignored = set(map(name_key, [target, *(drop or ())]))
    columns = [name for name in z if name_key(name) not in ignored]
    return replace(labelled, inputs=z.loc[labelled.labels.index, columns])
