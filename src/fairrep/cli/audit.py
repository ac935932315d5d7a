"""`fairrep audit`."""

import numpy as np

from fairrep.cli.outcome import Outcome
from fairrep.core.messages import name_key
from fairrep.leakage.audit import audit
from fairrep.tabular.labelled import Labelled
from fairrep.tabular.people import person_columns

MOST_ROWS = 100_000


def run(labelled: Labelled, criterion: str, seed: int) -> Outcome:
    notes = list(labelled.notes)
    if len(labelled.labels) > MOST_ROWS:
        notes.append(f"a sample of {MOST_ROWS:,} rows is audited")
        rows = np.random.default_rng(seed).permutation(len(labelled.labels))
        labelled = labelled.take(rows[:MOST_ROWS])
    if labelled.person is None:
        # Grouping by a guess could hide the very lookup that an audit is there to find.
        suspects = person_columns(labelled.inputs, labelled.attributes()[1])
        notes += [
            f"{name!r} seems to name people; if so, pass it as --group-by" for name in suspects
        ]
    attacked = set(map(name_key, labelled.inputs))
    if criterion == "independent" and attacked & set(map(name_key, labelled.targets)):
        notes.append(
            "the target is among the attacked columns; --criterion given-target shows what the "
            "others add to it"
        )
    result = audit(
        labelled.inputs,
        labelled.targets,
        labelled.sensitive,
        criterion,
        labelled.person,
        random_state=seed,
    )
    return Outcome(str(result), result.as_dict(), notes)
