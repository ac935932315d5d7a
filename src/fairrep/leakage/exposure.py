"""Values and tails of an output that hold a single group, which an AUC hardly notices."""

from collections.abc import Iterator, Sequence

import numpy as np
from scipy.special import bdtrc

from fairrep.core.folds import row_codes
from fairrep.leakage.groups import Groups

PURE = 0.9  # the share from which a set of rows counts as one group's
ODDS = 9  # and by which its odds must have risen, for a group that is the majority anyway
FEWEST_ROWS = 10
TAILS = (0.002, 0.005, 0.01, 0.02, 0.05, 0.1)
FALSE_ALARMS = 0.005
MOST_VALUES, MOST_SAID = 2000, 3


def exposures(z: np.ndarray, groups: Groups, columns: Sequence[str] = ()) -> list[str]:
    """Sentences on the clearest cases. `columns` names those of `z`."""
    if groups.people is not None:  # a person's rows are one piece of evidence
        first = np.unique(groups.people, return_index=True)[1]
        z, groups = z[first], groups.take(first)
    if len(z) < FEWEST_ROWS:
        return []
    s, given = groups.s, groups.given
    usual = np.zeros((given.classes, s.classes))
    np.add.at(usual, (given.values, s.values), 1)
    usual /= np.maximum(usual.sum(1, keepdims=True), 1)
    found: dict[str, tuple[float, str]] = {}
    tried = 0
    for place, where, rows in _suspects(z, columns or [f"z{k}" for k in range(z.shape[1])]):
        tried += s.classes
        counts = np.bincount(s.values[rows])
        label, share = int(counts.argmax()), counts.max() / len(rows)
        expected = usual[given.values[rows], label].mean()
        pure = max(PURE, ODDS * expected / (1 + (ODDS - 1) * expected))
        if share >= pure > expected:
            chance = float(bdtrc(counts.max() - 1, len(rows), (expected + pure) / 2))
            sentence = (
                f"{share:.0%} of the {len(rows):,} rows {where} have {s.name} = "
                f"{s.class_name(label)}, where {expected:.0%} would be expected"
            )
            found[place] = min(found.get(place, (1.0, "")), (chance, sentence))
    clear = [text for chance, text in sorted(found.values()) if chance * tried < FALSE_ALARMS]
    return clear[:MOST_SAID]


def _suspects(z: np.ndarray, columns: Sequence[str]) -> Iterator[tuple[str, str, np.ndarray]]:
    """A key for the place, its description, and its rows."""
    codes = row_codes(z)
    counts, order = np.bincount(codes), np.argsort(codes, kind="stable")
    ends = counts.cumsum()
    for code in np.argsort(-counts, kind="stable")[: min(MOST_VALUES, sum(counts >= FEWEST_ROWS))]:
        rows = order[ends[code] - counts[code] : ends[code]]
        where = f"with {columns[0]} = {z[rows[0], 0]:.4g}" if z.shape[1] == 1 else "of one value"
        yield f"value {code}", where, rows
    if z.shape[1] == 1 and counts.min() >= TAILS[-1] * len(z):
        return  # its tails are those values again
    for name, column in zip(columns, z.T, strict=True):
        order = np.argsort(column, kind="stable")
        for end, ranked, sign in [("lowest", order, 1), ("highest", order[::-1], -1)]:
            values = sign * column[ranked]
            last = values[[max(FEWEST_ROWS, int(tail * len(z))) - 1 for tail in TAILS]]
            for size in np.unique(np.searchsorted(values, last, side="right")):
                yield f"{end} {name}", f"with the {end} {name}", ranked[:size]
