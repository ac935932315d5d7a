"""Looking up the names that users type, and saying which was meant."""

import difflib
import unicodedata
from collections.abc import Iterable
from typing import Any

MOST_LISTED = 20
# Full-width letters, and what is invisible. Unicode's NFKC would also take 10³ for 103.
PLAIN_FORMS = {code: unicodedata.normalize("NFKC", chr(code)) for code in range(0xFF01, 0xFFEF)}
PLAIN_FORMS |= dict.fromkeys(map(ord, "\u00ad\u200b\u200e\u200f\u2060\ufeff"), "")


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
    return plain_spelling(str(name)).casefold()


def plain_spelling(text: str) -> str:
    """One spelling for what looks the same: in any padding, width or form of accents."""
    if not text.isascii():
        text = unicodedata.normalize("NFC", text.translate(PLAIN_FORMS))
    return " ".join(text.split())
