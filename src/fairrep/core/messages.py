"""Looking up the names that users type, and saying which was meant."""

import difflib
from collections.abc import Iterable
from typing import Any

MOST_LISTED = 20


def unknown(kind: str, name: Any, known: Iterable[Any]) -> str:
    """Say that `name` is not among `known`, and suggest the nearest."""
    names = {str(one).casefold(): str(one) for one in known}
    if nearest := difflib.get_close_matches(str(name).casefold(), names, n=1):
        return f"unknown {kind} {name!r}; did you mean {names[nearest[0]]!r}?"
    listed = ", ".join(list(names.values())[:MOST_LISTED])
    if len(names) > MOST_LISTED:
        listed += ", …"
    return f"unknown {kind} {name!r}; choose from {listed}"


def require_columns(columns: Iterable[Any], *names: str) -> None:
    """`columns` may be a data frame."""
    known = list(columns)
    for name in names:
        if name not in known:
            raise ValueError(unknown("column", name, known))


def find_columns(columns: Iterable[Any], names: Iterable[str]) -> list[Any]:
    """The columns that `names` mean, whatever their letter case and padding."""
    exact = {str(column): column for column in columns}
    loose = {name_key(name): column for name, column in exact.items()}
    found = []
    for name in names:
        if name not in exact and name_key(name) not in loose:
            raise ValueError(unknown("column", name, exact))
        found.append(exact[name] if name in exact else loose[name_key(name)])
    return found


def name_key(name: Any) -> str:
    return " ".join(str(name).split()).casefold()
