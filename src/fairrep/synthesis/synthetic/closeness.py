"""Whether generated rows lie nearer to the training rows than other real rows do."""

import numpy as np
import pandas as pd

from fairrep.synthesis.codec import Codec

ASKED_ROWS, MOST_SEARCHED_ROWS, BLOCK = 2000, 50_000, 250


def measure_closeness(
    train: pd.DataFrame, held_out: pd.DataFrame, generated: pd.DataFrame
) -> dict[str, float]:
    """For generated rows and for held-out ones: the median distance to the nearest training row,
    from 0 (the same) to 1 (nothing alike), and the share that equal a training row."""
    names = list(generated)
    codec, real = Codec.fit(train[names]), pd.util.hash_pandas_object(train[names], index=False)
    known = _points(codec, _sample(train, MOST_SEARCHED_ROWS))
    halves, scores = np.square(known).sum(1) / 2, {}
    for kind, table in [("generated", generated), ("held_out", held_out)]:
        asked = _points(codec, _sample(table, ASKED_ROWS))
        blocks = np.array_split(asked, 1 + len(asked) // BLOCK)
        nearest = known[np.concatenate([(one @ known.T - halves).argmax(1) for one in blocks])]
        distances = np.sqrt(np.square(asked - nearest).sum(1) / len(names))
        rows = pd.util.hash_pandas_object(table[names], index=False)
        scores[f"nearest_to_{kind}"] = float(np.median(distances))
        scores[f"copies_among_{kind}"] = float(rows.isin(real).mean())
    return scores


def _points(codec: Codec, table: pd.DataFrame) -> np.ndarray:
    """Two rows differ by at most 1 in each column."""
    scales = [[0.5] if one.numeric else [0.5**0.5] * one.width for one in codec.columns.values()]
    return codec.encode(table) * np.concatenate(scales, dtype=np.float32)


def _sample(table: pd.DataFrame, most: int) -> pd.DataFrame:
    return table.sample(min(most, len(table)), random_state=0)
