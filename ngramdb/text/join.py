"""Tokens back to text, spaced and capitalised as a person would write them."""

from collections.abc import Sequence

from ngramdb.text import words

_PAIRS = {
    "(": ")",
    "[": "]",
    "{": "}",
    "«": "»",
    "「": "」",
    "『": "』",
    "《": "》",
    "（": "）",
    '"': '"',
    "'": "'",
}
_OPENERS = {closer: opener for opener, closer in _PAIRS.items()}
_QUOTES = frozenset("\"'»」』")
_NO_SPACE_BEFORE = frozenset(",;:%°/،؛؟।॥")
_NO_SPACE_AFTER = frozenset("$£¿¡/#")


def capitalise(word: str) -> str:
    """With a capital, unless it is an address or has capitals of its own, like iPhone."""
    if word.islower() and "@" not in word and "://" not in word and not word.startswith("www."):
        return word[0].title() + word[1:]
    return word


def _is_stop(token: str) -> bool:
    return not token.strip(".!?")


def _is_dash(token: str) -> bool:
    return token.startswith("--")


def _takes_apostrophe(word: str) -> bool:
    """As in "the boys' room" and "goin' home"."""
    return len(word) > 3 and word.endswith(("s", "in"))


def _opens(token: str, before: str, after: str, pending: list[str], to_come: int) -> bool:
    """Whether a token opens a quotation or a bracket, given how many more like it are to come."""
    if token not in "\"'":
        return token in _PAIRS
    if token in pending or not after or _is_stop(after) or after in _NO_SPACE_BEFORE:
        return False
    if to_come % 2:
        return True
    if token == "'" and _takes_apostrophe(before):
        return False
    # `, "` comes both before speech and after it. After it, a lower-case verb usually follows.
    return not before or not (_is_stop(before) or before == ",") or not after[0].islower()


def join(start: str, typed: Sequence[str], generated: Sequence[str], capitalised: bool) -> str:
    """`start`, whose open sentence has the tokens `typed`, continued with quotes and brackets balanced."""
    tokens = [*typed, *generated]
    to_come = {quote: tokens.count(quote) for quote in "\"'"}
    text, before = "", ""
    pending: list[str] = []
    tight, quoted, capital = True, False, capitalised
    for at, token in enumerate(tokens):
        if token.isalpha() and token.isascii() and not capital and at >= len(typed):
            text, before, tight = text + (token if tight else " " + token), token, False
            continue
        if token in (",", ".", ";") and at >= len(typed):
            text, before, tight = text + token, token, False
            continue
        after = tokens[at + 1] if at + 1 < len(tokens) else ""
        to_come[token] = to_come.get(token, 1) - 1
        opens = _opens(token, before, after, pending, to_come[token])
        starts_speech = opens and token in "\"'«" and before in (",", ":") and not quoted
        closes = not opens and token in _OPENERS
        if opens:
            pending.append(token)
        elif closes and _OPENERS[token] in pending:
            pending.remove(_OPENERS[token])
        elif closes and at >= len(typed) and not (token == "'" and _takes_apostrophe(before)):
            if typed or quoted or not text or token not in _QUOTES:
                continue
            text = _OPENERS[token] + text
        quoted = quoted or token in _QUOTES
        if at >= len(typed):
            tight = tight or closes or token in _NO_SPACE_BEFORE or _is_stop(token) or _is_dash(token)
            tight = tight or words.is_unspaced(token[0])
            text += ("" if tight else " ") + (capitalise(token) if capital else token)
        capital = (capital and not words.is_word(token)) or (capitalised and starts_speech)
        tight = opens or token in _NO_SPACE_AFTER or _is_dash(token) or words.is_unspaced(token[-1])
        before = token
    gap = " " if start and text and not typed and not words.is_unspaced(start[-1]) else ""
    return start + gap + text + "".join(_PAIRS[opener] for opener in reversed(pending))
