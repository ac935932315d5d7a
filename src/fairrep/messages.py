"""Wording that errors share."""

import difflib
from collections.abc import Iterable
from typing import Any

MOST_LISTED = 20


def unknown(kind: str, name: Any, known: Iterable[Any]) -> str:
    """Say that `name` is not among `known`, and suggest the nearest."""
    names = {str(one).casefold(): str(one) for one in known}
    if nearest := difflib.get_close_matches(str(name).casefold(), names, n=1):
        return f"unknown {kind} {name!r}; did you mean {names[nearest[0]]!r}?"
    listed = ", ".join(list(names.values())[:MOST_LISTED]) + ", …" * (len(names) > MOST_LISTED)
    return f"unknown {kind} {name!r}; choose from {listed}"
