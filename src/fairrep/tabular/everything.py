"""A table as an attacker reads it, who leaves no column out."""

import numpy as np
import pandas as pd
from pandas.api import types

from fairrep.tabular.cells import as_days, category_keys, plain_columns, require_typed
from fairrep.tabular.features import MOST_CATEGORIES, Category, feature_of, numbers_of, require_size

MOST_CODED_COLUMNS = 30  # more columns of whole numbers are counts or pixels, and not codes


def every_column(table: pd.DataFrame) -> tuple[np.ndarray, list[str], pd.DataFrame]:
    """A matrix, its columns' names, and the columns whose values it does not tell apart."""
    blocks, names, texts, coded = [], [], {}, {}
    table = plain_columns(table)
    require_typed(table)
    for name, column in table.items():
        column = column.infer_objects().rename(str(name))
        if types.is_integer_dtype(column) and column.nunique() > MOST_CATEGORIES:
            coded[column.name] = column
        if types.is_numeric_dtype(column):
            # Every digit stays, as the lookup needs them all.
            values = numbers_of(column)
            gaps = np.isnan(values)
            blocks.append(np.where(gaps, 0 if gaps.all() else np.nanmean(values), values)[:, None])
            names.append(column.name)
            if gaps.any():
                blocks.append(gaps[:, None])
                names.append(f"gaps in {column.name}")
            continue
        feature = feature_of(column)
        if isinstance(feature, Category):
            names += [f"{column.name} = {value or 'missing'}" for value in feature.values]
        elif not isinstance(feature, str):
            names += [column.name, f"gaps in {column.name}"][: feature.width]
        if not isinstance(feature, str):
            require_size(len(table), len(names))
            blocks.append(feature.encode(column))
        kept = feature.width if isinstance(feature, Category) else 1
        if as_days(column) is None and category_keys(column).fillna("").nunique() > kept:
            texts[column.name] = column
    texts |= coded if len(coded) <= MOST_CODED_COLUMNS else {}
    matrix = np.hstack(blocks or [np.zeros((len(table), 1))], dtype=np.float64)
    return matrix, names, pd.DataFrame(texts)
