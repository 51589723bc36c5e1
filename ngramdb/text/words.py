"""The standard tokenizer's rules for one piece of text between spaces.

Corpora repeat their pieces, so callers apply these rules once to each distinct piece.
"""

import re
import unicodedata
from functools import cache
from typing import TYPE_CHECKING

if TYPE_CHECKING:
    import regex

# A stop after one of these never ends a sentence. The second list is of ordinary words when in lower case.
_TITLES = "mr mrs dr prof messrs mme mlle capt sgt lieut vs cf viz approx"
_CAPITALISED_TITLES = "Ms St Ste Mt Rev Col Gen Lt Maj Hon Gov Sen Rep Pres Fr Sra Dra MM Mgr Hr Nr"
# A stop after one of these ends the sentence if a capital follows.
_ENDINGS = "etc inc ltd corp jr sr esq bros dept ave blvd ibid usw bzw feb aug sept oct nov г гг в вв"
ENDING_ABBREVIATIONS = frozenset(f"{word}." for word in [*_ENDINGS.split(), "a.m", "p.m", "ph.d", "т.д", "т.п"])
# A stop after one of these ends the sentence unless a number follows.
_NUMBERED = "no nos vol p pp fig ch chap sec art eq jan apr dec ca tel рис стр"
NUMBERED = frozenset(_NUMBERED.split())

# Scripts written without spaces, where each character is a token.
_UNSPACED = r"[\p{Han}\p{Hiragana}\p{Katakana}\p{Thai}\p{Lao}\p{Khmer}\p{Myanmar}ーｰ]"
_LETTER = rf"[[\p{{L}}\p{{N}}]--{_UNSPACED}]"
_RUN = rf"{_LETTER}[{_LETTER}\p{{M}}\u200c\u200d]*+"
_PICTURE = r"\p{Extended_Pictographic}[\p{Emoji_Modifier}\p{M}\U000e0020-\U000e007f]*+"
_IN_URL = rf"""[^<>"“”«»()\u3000-\u303f\uff00-\uffef{_UNSPACED}]"""
_PATTERNS = {
    "unspaced": rf"[{_UNSPACED}\u3000-\u303f\u30fb\ufe30-\ufe6f\uff00-\uffef]",
    "word": r"[[\p{L}\p{N}\p{Extended_Pictographic}\p{Regional_Indicator}]--[©®™‼⁉]]",
    "excess marks": r"(\p{M}{30})\p{M}++",
    "terminal": r"\p{Sentence_Terminal}",
    "token": "|".join(
        [
            rf"{_UNSPACED}\p{{M}}*+",
            rf"(?i:https?://|ftp://|www\.)(?:{_IN_URL}|\({_IN_URL}{{0,200}}+\))+(?<![.,;:!?'’_*\]…])",
            r"[A-Za-z0-9][A-Za-z0-9_.+\-]{0,63}+@[A-Za-z0-9\-]{1,63}+(?:\.[A-Za-z0-9\-]{1,63}+)+",
            rf"(?:(?i:{'|'.join((_TITLES + ' ' + _ENDINGS).split())}|ph\.d)"
            rf"|{'|'.join(_CAPITALISED_TITLES.split())})\.(?![.\p{{Ll}}])",
            r"(?:\p{LC}\.){2,8}+(?![.\p{Ll}])",
            r"[\p{Lu}--I]\.(?![.\p{Ll}])",
            rf"(?:(?<!{_LETTER})[#@])?{_RUN}(?:(?:['’\-‐‑&]|_++|(?<=\d)[.,:/](?=\d)|\.(?=\p{{Ll}})){_RUN})*+",
            rf"(?:(?::|(?<![^_])[;=])['\-]?(?:\)++|\(++|[DPpOo/|])|(?<!.):\*|</?3|\^_*+\^|-_-)"
            rf"(?!{_LETTER}|/)",
            rf"\p{{Regional_Indicator}}{{2}}|{_PICTURE}(?:\u200d{_PICTURE})*+",
            r"[.!?…]++|[。！？]++|-++|—++",
            # An underscore outside a word marks emphasis, and is dropped.
            r"[^_\p{M}\p{Cf}]\p{M}*+",
        ]
    ),
}

_INVISIBLE = [0xAD, 0x61C, 0x200E, 0x200F, 0x2060, 0xFEFF, *range(0x202A, 0x202F), *range(0x2066, 0x206A)]
_CLEAN = {
    **dict.fromkeys([*range(0x20), *range(0x7F, 0xA0), 0x200B], " "),
    **dict.fromkeys(_INVISIBLE, ""),
    # Windows punctuation that was decoded as Latin-1.
    **dict(zip(range(0x91, 0x98), "‘’“”•–—", strict=True)),
}
_BLANKS = {
    **dict.fromkeys([0xA0, *range(0x2000, 0x200B), 0x202F, 0x205F], " "),
    **dict.fromkeys(_INVISIBLE, ""),
}
_COLOUR_CODE = r"\x1b\[[0-9;]*+[mK]"
_MAY_BE_MARKS = r"[^\w\x00-\u02ff]{31}"
_PLAIN = {**dict.fromkeys("‘’‚ʼ", "'"), **dict.fromkeys("“”„", '"'), "‐": "-", "‑": "-", "…": "..."}
_ACCENTS = dict.fromkeys(range(0x300, 0x370))
_UNACCENTED = str.maketrans({"ø": "o", "ł": "l", "đ": "d", "ı": "i", "œ": "oe", "æ": "ae", "'": ""})


@cache
def _pattern(name: str) -> "regex.Pattern[str]":
    import regex  # A query of plain words needs none of it, and starts sooner without.

    return regex.compile(_PATTERNS[name], regex.VERSION1)


def clean(text: str) -> str:
    """Composed text with a space for each control character, and without invisible marks or colour codes."""
    if not text.isprintable():
        text = re.sub(_COLOUR_CODE, "", text).translate(_CLEAN)
    if text.isascii():
        return text
    # Composing is quadratic in a run of combining marks. No language needs more than 30 (Unicode annex 15).
    if len(text) > 30 and re.search(_MAY_BE_MARKS, text):
        text = _pattern("excess marks").sub(r"\1", text)
    return unicodedata.normalize("NFC", text)


def as_seen(text: str) -> str:
    """With a plain space for each that only looks like one, and without invisible marks or colour codes."""
    return text if text.isprintable() else re.sub(_COLOUR_CODE, "", text).translate(_BLANKS)


def split(piece: str) -> list[str]:
    """The forms in a piece: tokens as they were written, with a space before those that had one."""
    if piece.isascii():
        if piece.isalpha():
            return [" " + piece]
        if piece[:-1].isalpha() and piece[-1] in ",;:!?":
            return [" " + piece[:-1], piece[-1]]
    forms: list[str] = []
    for part in clean(piece).split():
        if found := _pattern("token").findall(part):
            found[0] = " " + found[0]
            forms += found
    return forms


def plain(written: str) -> str:
    """With typographic quotes, hyphens and ellipses as a keyboard has them."""
    if not written.isascii():
        for typographic, typed in _PLAIN.items():  # On long text this is far quicker than translate.
            written = written.replace(typographic, typed)
    return written


def fold(spelling: str) -> str:
    return spelling.replace("İ", "i").lower()


def decomposed(token: str) -> str:
    return unicodedata.normalize("NFD", token.casefold()).replace("’", "'")


def is_optional(character: str) -> bool:
    """Whether a character of decomposed text is an accent or an apostrophe."""
    return character == "'" or ord(character) in _ACCENTS


def search_key(token: str) -> str:
    """What is left of a token for a hasty typist: no case, accents or apostrophes."""
    if token.isascii():
        return token.lower().replace("'", "") or token
    bare = decomposed(token).translate(_ACCENTS).translate(_UNACCENTED)
    return bare or token


def is_word(token: str) -> bool:
    """Whether a token has a letter, a digit or an emoji. The rest are punctuation."""
    return token[:1].isalnum() or _pattern("word").search(token) is not None


def is_unspaced(character: str) -> bool:
    """Whether a character belongs to writing that puts no spaces between words."""
    if character < "\u0e00":
        return False
    return _pattern("unspaced").match(character) is not None


def is_terminal(character: str) -> bool:
    return _pattern("terminal").match(character) is not None
