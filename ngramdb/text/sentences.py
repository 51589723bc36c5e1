"""Where sentences end.

Each form is reduced to a two-byte shape: `+` or `_` for whether a space came before it, then its kind.
One expression over the shapes finds the ends, for a short query and for a block of a corpus alike.

    U l     a word that starts in upper, lower case     d   a number
    A a     the same for "Inc." and "etc."              o   any other word
    N n     the same for "No" and "vol"                 j   an emoji or emoticon
    . !     a stop; a run with ? or !                   e   an ellipsis
    Z       a stop that needs no space after it         ,   punctuation that continues a sentence
    ( )     an opening, closing bracket or quote        q   a quote that could be either
    -       a dash                                      p   any other punctuation
    B       the end of a passage
"""

import re
import unicodedata

from ngramdb.settings import MARKERS, UNK
from ngramdb.text import words

ANY_WORD = b"+o"
PASSAGE_END = b"+B"

_CLOSER = r"(?:_\)|(?:_[q(]|\+\))(?!_[UlAaNndo]))"
_OPENERS = r"(?:.[q(\-p]){0,4}+"
_END = re.compile(
    rf"""[.!ZeAa](?:
        (?<=[.!]) (?!(?<=[Nn]_\.)\+d) (?:.j)*+ (?=\+[^,.!e)])       # ok. see you
      | (?<=Z) (?:_Z|{_CLOSER})*+ (?!.,)
      | (?<=[.!]) {_CLOSER}++ (?=\+) (?={_OPENERS}.[doj])           # "Go." 5 men went
      | {_CLOSER}*+ (?:_-{_CLOSER}*+)?+ (?={_OPENERS}.[UAN])        # "Go?" She went, but not "Go?" said she
    )""".encode(),
    re.VERBOSE,
)

_KINDS = {
    **dict.fromkeys("\"'*", "q"),
    **dict.fromkeys(",;:，、；：،؛﹐﹑﹔﹕", ","),
    **dict.fromkeys("¿¡„‚", "("),
    ".": ".",
    MARKERS[UNK]: "o",
}
_CATEGORIES = {"Ps": "(", "Pi": "(", "Pe": ")", "Pf": ")", "Pd": "-"}


def ends(shapes: bytes) -> list[int]:
    """The index of each form before which a sentence ends."""
    return [found.end() >> 1 for found in _END.finditer(shapes)]


def shape(form: str) -> bytes:
    return (("+" if form[0] == " " else "_") + _kind(form.lstrip(" "))).encode()


def _kind(token: str) -> str:
    first = token[0]
    if first.isalpha():
        lower = token.lower()
        kinds = "Aa" if lower in words.ENDING_ABBREVIATIONS else "Nn" if lower in words.NUMBERED else "Ul"
        return kinds[0] if first.isupper() else kinds[1] if first.islower() else "o"
    if first.isalnum():
        return "d"
    if token in _KINDS:
        return _KINDS[token]
    if first in ".…!?":
        return "!" if token.strip(".…") else "e"
    if first in "#@" and len(token) > 1:
        return "o"
    if (first in ":;=<^-" and token.strip(first)) or words.is_word(token):
        return "j"
    if words.is_terminal(first):
        return "Z"
    return _CATEGORIES.get(unicodedata.category(first), "p")
