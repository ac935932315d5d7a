"""What a strong classifier learns from generated rows."""

import lightgbm
import numpy as np
import pandas as pd

from fairrep.core.parallel import in_parallel
from fairrep.synthesis.columns.plain import PlainTable

MOST_ROUNDS, FEWEST_ROUNDS, MOST_TREES = 100, 20, 400


def predictions(table: PlainTable, generated: pd.DataFrame, real: pd.DataFrame) -> np.ndarray:
    """(2, real rows) of labels, from boosted trees without the sensitive columns and with them."""
    labels = table.domains[table.label]
    classes, many = len(labels.keys), len(labels.keys) > 2
    options = {
        "objective": "multiclass" if many else "binary",
        "num_class": classes if many else 1,
        "lambda_l2": 1.0,
        "force_col_wise": True,
        "num_threads": 1,
        "verbose": -1,
    }
    rounds = int(np.clip(MOST_TREES // classes, FEWEST_ROUNDS, MOST_ROUNDS))
    names = [*table.inputs, *table.sensitive]
    known, asked = (_matrix(table, rows, names) for rows in (generated, real))
    taught = labels.bins(generated[table.label])

    def predict(width: int) -> np.ndarray:
        coded = [k for k, name in enumerate(names[:width]) if not table.domains[name].numeric]
        rows = lightgbm.Dataset(known[:, :width].copy(), taught, categorical_feature=coded)
        output = np.asarray(
            lightgbm.train(options, rows, rounds).predict(asked[:, :width], num_threads=1)
        )
        return output.argmax(1) if many else (output > 0.5).astype(np.int64)

    return np.array(in_parallel(predict, [len(table.inputs), len(names)]))


def _matrix(table: PlainTable, rows: pd.DataFrame, names: list[str]) -> np.ndarray:
    domains = [table.domains[name] for name in names]
    columns = [rows[one.name] if one.numeric else one.bins(rows[one.name]) for one in domains]
    return np.column_stack(columns).astype(np.float64)
