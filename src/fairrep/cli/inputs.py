"""The table that `fit` and `audit` work on."""

from dataclasses import asdict, dataclass, replace
from pathlib import Path

from fairrep.core.messages import name_key
from fairrep.tabular.cells import Reading
from fairrep.tabular.labelled import Labelled
from fairrep.tabular.reading import ReadOptions, read_file


@dataclass(frozen=True)
class Columns:
    """The columns' roles, under the names of their options."""

    target: list[str]
    sensitive: list[str]
    drop: list[str]
    group_by: str | None = None
    independent_rows: bool = False


def read_labelled(
    path: Path, columns: Columns, options: ReadOptions, embedding: Path | None = None
) -> tuple[Labelled, dict[str, Reading]]:
    """With `embedding`, that file's columns are the inputs and `path` gives only the labels."""
    file = read_file(path, [*columns.target, *columns.sensitive], options)
    z = None
    if embedding:
        z = read_file(embedding, (), ReadOptions(missing=options.missing)).table
        if len(z) != len(file.table):
            raise ValueError(f"{embedding} has {len(z):,} rows, but {path} has {len(file.table):,}")
        # The options hold for the table's columns that were kept beside the embedding too.
        ignored, marked = (
            set(map(name_key, one or ())) for one in (columns.drop, options.categorical)
        )
        z = z.astype({name: "category" for name in z if name_key(name) in marked})
        z = z[[name for name in z if name_key(name) not in ignored]]
    labelled = Labelled.of(file.table, **asdict(columns), inputs=z)
    return replace(labelled, notes=file.notes + labelled.notes), file.readings
