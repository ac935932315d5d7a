"""`fairrep audit`."""

import numpy as np

from fairrep.cli.outcome import Outcome
from fairrep.leakage.audit import audit
from fairrep.tabular.features import TableFeatures
from fairrep.tabular.labelled import Labelled

MOST_ROWS = 100_000


def run(labelled: Labelled, seed: int) -> Outcome:
    notes = list(labelled.notes)
    if len(labelled.labels) > MOST_ROWS:
        notes.append(f"a sample of {MOST_ROWS:,} rows is audited")
        rows = np.random.default_rng(seed).permutation(len(labelled.labels))
        labelled = labelled.take(rows[:MOST_ROWS])
    # Copies of a sensitive column stay in: they are the plainest leak.
    features = TableFeatures.fit(labelled.inputs)
    z = features.encode(labelled.inputs)
    result = audit(z, labelled.target, labelled.sensitive, random_state=seed)
    return Outcome(str(result), result.as_dict(), notes + features.notes())
