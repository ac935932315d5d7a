"""A study of a user's own table, or of the features of their images."""

from collections.abc import Mapping, Sequence
from dataclasses import replace
from typing import Any

import numpy as np
import pandas as pd

from fairrep.core.labels import Attribute
from fairrep.core.splits import Dataset, Rows, resampled_splits
from fairrep.tabular.features import TableFeatures
from fairrep.tabular.labelled import Labelled

QUANTILES = [0.25, 0.5, 0.75]
FEWEST_ROWS = 50
MAX_GROUPS = 200


def own_dataset(
    table: pd.DataFrame,
    study: Mapping[str, Any],
    seeds: Sequence[int],
    image_features: np.ndarray | None,
) -> tuple[Dataset, list[str]]:
    """The splits, and notes for the user.

    The methods of a sweep take one categorical attribute each. So a quantity is cut into
    quartiles, and several sensitive columns become their combinations, which hides each of them.
    """
    labelled = Labelled.of(
        table, study["target"], study["sensitive"], study["drop"], study["categorical"]
    )
    if image_features is not None:
        labelled = replace(labelled, inputs=pd.DataFrame(image_features[labelled.labels.index]))
    if len(labelled.labels) < FEWEST_ROWS:
        raise ValueError(
            f"a study needs {FEWEST_ROWS} labelled rows, and has {len(labelled.labels)}"
        )
    target, sensitive = labelled.attributes()
    y, s = _classes([target]), _classes(sensitive)
    if s.max() >= MAX_GROUPS:
        raise ValueError(
            f"the sensitive columns form {s.max() + 1:,} groups; the limit is {MAX_GROUPS}"
        )
    notes = dict.fromkeys(labelled.notes)

    def encode(**rows: np.ndarray) -> dict[str, Rows]:
        train = np.sort(rows["train"])
        features = TableFeatures.fit(
            labelled.inputs.iloc[train], [one.take(train) for one in sensitive]
        )
        notes.update(dict.fromkeys(features.notes()))
        everything = Rows(features.encode(labelled.inputs), y, s)
        return {name: everything.take(chosen) for name, chosen in rows.items()}

    return resampled_splits(encode, y, s, seeds), list(notes)


def _classes(attributes: Sequence[Attribute]) -> np.ndarray:
    codes = [
        one.values
        if one.classes
        else np.digitize(one.values, np.quantile(one.values, QUANTILES), True)
        for one in attributes
    ]
    return np.unique(np.column_stack(codes), axis=0, return_inverse=True)[1].ravel()
