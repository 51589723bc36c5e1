"""Corpus text made safe to show."""

import unicodedata

_REORDERING = frozenset("\u202a\u202b\u202c\u202d\u202e\u2066\u2067\u2068\u2069\u2028\u2029")


def _escaped(character: str) -> str:
    if unicodedata.category(character) in ("Cc", "Cs") or character in _REORDERING:
        return character.encode("unicode_escape").decode()
    return character


def printable(text: str) -> str:
    """With anything that a terminal would act on written as an escape, such as \\x1b."""
    return text if text.isprintable() else "".join(map(_escaped, text))


def inert(cell: str) -> str:
    """With an apostrophe before what a spreadsheet would take for a formula."""
    return "'" + cell if cell.lstrip().startswith(("=", "+", "-", "@")) else cell
