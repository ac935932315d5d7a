"""`fairrep transform`."""

from collections.abc import Sequence
from pathlib import Path
from string import digits
from typing import Any

import numpy as np
import pandas as pd

from fairrep.cli.outcome import Outcome
from fairrep.core.messages import find_columns, name_key
from fairrep.encoders.base import Encoder
from fairrep.encoders.budgeted import BudgetedEncoder
from fairrep.encoders.likeness import UnlikeRowsError
from fairrep.encoders.saving import load
from fairrep.tabular.cells import Reading, unaltered
from fairrep.tabular.features import COPY, Number, TableFeatures
from fairrep.tabular.grids import FRACTION
from fairrep.tabular.reading import ReadOptions, name_keys, read_file
from fairrep.tabular.writing import require_writable, write_table


def run(
    saved: Path,
    path: Path,
    options: ReadOptions,
    out: Path,
    keep: Sequence[str],
    unchecked: bool,
    force: bool,
) -> Outcome:
    require_writable(out, force, [saved, path])
    if not isinstance(encoder := load(saved), Encoder):
        raise ValueError(f"{saved} is a repair, for `fairrep repair --using`")
    features, needed = encoder.features_, list(getattr(encoder, "feature_names_in_", []))
    needed = [column.name for column in features.columns] if features else needed
    # An npy file's columns are x0, x1, …, whatever the fit's matrix was called.
    is_matrix = bool(features) and path.suffix.lower() == ".npy" and needed[0].rstrip(digits) != "x"
    readings = _readings(features) if features and not is_matrix else None
    file = read_file(path, [*needed, *keep], options, readings)
    table, kept = file.table, find_columns(file.table, keep)
    _require_safe(kept, encoder)
    rows = _embedding(encoder, table.to_numpy() if is_matrix else table, unchecked)
    embedding = pd.DataFrame(rows).add_prefix("z")
    if clash := set(kept) & set(embedding):
        raise ValueError(f"the kept column {clash.pop()!r} has the name of an embedding column")
    written = read_file(path, [*needed, *keep], options, verbatim=True).table if kept else table
    copied = [unaltered(table[name], written.get(name, table[name])) for name in kept]
    write_table(out, pd.concat([*copied, embedding], axis=1), force)
    notes = file.notes + (features.unknown_values(table) if features and not is_matrix else [])
    if inputs := [name for name in kept if name_key(name) in map(name_key, needed)]:
        notes.append(f"{', '.join(map(repr, inputs))}: an input that is kept is not protected")
    if unchecked:
        notes.append("the rows were not compared with those of the fit, whose verdict may not hold")
    count, columns = embedding.shape
    facts = {"out": str(out), "rows": count, "columns": columns}
    return Outcome(f"Wrote {count:,} rows of a {columns}-column embedding to {out}.", facts, notes)


def _readings(features: TableFeatures) -> dict[str, Reading]:
    """Those of the fit's file or, where the encoder has none, as its features imply."""
    implied = {}
    for one in features.columns:
        if isinstance(one, Number):
            implied[one.name] = Reading("date" if one.dates else "number")
        else:  # 1.50 was saved as 1.5, if all were numbers
            others = [value for value in one.values if value and not value.lstrip("-").isdecimal()]
            numeric = others and all(map(FRACTION.fullmatch, others))
            implied[one.name] = Reading("number" if numeric else "text")
    return implied | features.readings


def _require_safe(kept: Sequence[str], encoder: Any) -> None:
    left_out = encoder.features_.left_out if encoder.features_ else {}
    sensitive = [*encoder.sensitive_names_, *(name for name in left_out if left_out[name] == COPY)]
    for name in kept:
        keys = name_keys(name)
        if keys & set(map(name_key, sensitive)):
            raise ValueError(f"{name!r} is sensitive, and cannot be kept beside the embedding")
        for target, reason in getattr(encoder, "unsafe_targets_", {}).items():
            if name_key(target) in keys:
                raise ValueError(
                    f"{name!r} cannot be kept beside the embedding: {reason}. {_remedy(encoder)}"
                )


def _embedding(encoder: Any, table: pd.DataFrame | np.ndarray, unchecked: bool) -> np.ndarray:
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
