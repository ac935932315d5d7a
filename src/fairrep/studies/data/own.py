"""A study of a user's own table, or of the features of their images."""

from collections.abc import Mapping, Sequence
from typing import Any

import numpy as np
import pandas as pd

from fairrep.core.splits import Dataset, Rows, resampled_splits
from fairrep.tabular.features import TableFeatures
from fairrep.tabular.labelled import Labelled
from fairrep.tabular.people import find_people

FEWEST_ROWS = 50
MAX_GROUPS = 200


def own_dataset(
    table: pd.DataFrame,
    study: Mapping[str, Any],
    seeds: Sequence[int],
    image_features: np.ndarray | None,
) -> tuple[Dataset, list[str]]:
    """The splits, and notes for the user."""
    labelled = Labelled.of(
        table,
        study["target"],
        study["sensitive"],
        study["drop"],
        study["categorical"],
        study["group_by"],
        study["independent_rows"],
        None if image_features is None else pd.DataFrame(image_features),
    )
    if len(labelled.labels) < FEWEST_ROWS:
        raise ValueError(
            f"a study needs {FEWEST_ROWS} labelled rows, and has {len(labelled.labels)}"
        )
    y, s = labelled.attributes()
    groups = s.crossed()
    if groups.classes > MAX_GROUPS:
        raise ValueError(
            f"the sensitive columns form {groups.classes:,} groups; the limit is {MAX_GROUPS}"
        )
    person, guessed = labelled.people()
    people = find_people(labelled.inputs, y, s, person)
    notes = dict.fromkeys([*labelled.notes, *guessed, *people.notes()])

    def encode(**rows: np.ndarray) -> dict[str, Rows]:
        features = TableFeatures.fit(labelled.inputs, s, people, np.sort(rows["train"]))
        notes.update(dict.fromkeys(features.notes()))
        everything = Rows(features.encode(labelled.inputs), y, s, people.codes)
        return {name: everything.take(chosen) for name, chosen in rows.items()}

    dataset = resampled_splits(encode, y.crossed().values, groups.values, seeds, people.codes)
    return dataset, list(notes)
