"""The table that `fit` and `audit` work on."""

from dataclasses import dataclass, replace
from pathlib import Path

from fairrep.core.messages import name_key
from fairrep.tabular.labelled import Labelled
from fairrep.tabular.reading import read_table


@dataclass(frozen=True)
class Columns:
    """The columns' roles, under the names of their options."""

    target: list[str]
    sensitive: list[str]
    drop: list[str]
    categorical: list[str]
    group_by: str | None = None
    independent_rows: bool = False


def read_labelled(path: Path, columns: Columns, embedding: Path | None = None) -> Labelled:
    """With `embedding`, that file's columns are the inputs and `path` gives only the labels."""
    table = read_table(path, [*columns.target, *columns.sensitive])
    labelled = Labelled.of(
        table,
        columns.target,
        columns.sensitive,
        columns.drop,
        columns.categorical,
        columns.group_by,
        columns.independent_rows,
    )
    if embedding is None:
        return labelled
    z = read_table(embedding)
    if len(z) != len(table):
        raise ValueError(f"{embedding} has {len(z):,} rows, but {path} has {len(table):,}")
    ignored = set(map(name_key, columns.drop))
    kept = [name for name in z if name_key(name) not in ignored]
    return replace(labelled, inputs=z.loc[labelled.labels.index, kept])
