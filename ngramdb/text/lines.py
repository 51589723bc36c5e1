"""Lines to passages. A passage is a paragraph or a line that stands alone, and no n-gram spans two."""

import re
from collections.abc import Iterable, Iterator
from itertools import pairwise
from unicodedata import east_asian_width

from ngramdb.settings import Lines
from ngramdb.text.words import is_unspaced

BLOCK = 1 << 19
"""Characters that are read, and tokenised, at a time."""

_SAMPLED_LINES = 600
_WIDE = "\u0e00-\u0eff\u1000-\u109f\u1780-\u17ff\u2e80-\u9fff\uf900-\ufaff\uff00-\uffef\U00020000-\U0003ffff"
_ENDS_SENTENCE = r"""[.!?…。！？।؟]["'”’»」』)\]_]*\s*$"""
_TIGHT_JOIN = rf"\r(?:(?<=\w-\r)(?=\w)|(?<=[{_WIDE}]\r)|(?=[{_WIDE}]))"
# Places to cut that no rule about tokens or sentences looks across, best first.
_CUTS = (r"(?<=[^\W_])(?= )|(?<=\n\n)(?=\w)|(?<=[\u4e00-\u9fff])(?=[\u4e00-\u9fff])", r"(?<=\S)(?=\s)")


def _width(line: str) -> int:
    return len(line) if line.isascii() else sum(1 + (east_asian_width(each) in "WF") for each in line)


def detect(sample: str) -> Lines:
    """Wrapped, if most lines stop only because the next word did not fit, and sentences run across them."""
    lines = [line.rstrip() for line in sample.split("\n")]
    pairs = [pair for pair in pairwise(lines) if all(pair)]
    if len(pairs) < 2:
        return "separate"
    pairs = pairs[:: len(pairs) // _SAMPLED_LINES + 1]
    widths = [_width(line[:200]) for line, _ in pairs]
    margin = sorted(widths)[len(widths) * 9 // 10]
    full = []
    for width, (line, following) in zip(widths, pairs, strict=True):
        word = following.split(None, 1)[0]
        needed = 2 if is_unspaced(word[0]) else 1 + len(word)
        if width + needed > margin * 0.88:
            full.append((line, word))
    if not 28 <= margin <= 160 or len(full) < max(len(pairs) * 0.55, 2 if margin >= 55 else 6):
        return "separate"
    stop = re.compile(_ENDS_SENTENCE)
    open_ended = [word for line, word in full if not stop.search(line[-8:])]
    running_on = sum(word[0].isalpha() and not word[0].isupper() for word in open_ended)
    # Messages of one length also fill their lines, but prose has stops: in its lines, or after the last.
    stops = sum(bool(re.search(r"[.!?।؟]\W? |[。！？]", line)) for line, _ in full)
    closed = stop.search(sample.rstrip()[-8:]) or stop.search(sample.partition("\n\n")[0][-8:])
    is_prose = stops >= len(full) * 0.1 or (closed and len(full) <= 10)
    return "wrapped" if is_prose and running_on >= len(full) * 0.4 else "separate"


def unwrap(text: str) -> str:
    """Join the lines of each paragraph. A space at either end of the text stays."""
    paragraphs = re.split(r"\n\s*\n", f"<{text}>")
    joined = "\n".join("\r".join(map(str.strip, each.split("\n"))) for each in paragraphs)
    return re.sub(_TIGHT_JOIN, "", joined).replace("\r", " ")[1:-1]


def newlines(text: str) -> str:
    return text.replace("\r\n", "\n").replace("\r", "\n")


def passages(text: str, lines: Lines = "auto") -> str:
    """A text held in memory, with a line for each passage."""
    if "\n" not in text and "\r" not in text:
        return text
    text = newlines(text)
    return unwrap(text) if (detect(text[:BLOCK]) if lines == "auto" else lines) == "wrapped" else text


def blocks(parts: Iterable[str], lines: Lines) -> Iterator[str]:
    """A document in blocks of bounded size, with a newline after each passage.

    A block may stop in the middle of a sentence, so a line can be of any length.
    """
    finish = unwrap if lines == "wrapped" else str
    held, size = ["\n\n"], 0
    for part in parts:
        held.append(part)
        size += len(part)
        if size >= BLOCK:
            text, start = "".join(held), 0
            while len(text) - start >= BLOCK:
                cut = _cut(text, start + BLOCK)
                yield finish(text[start:cut])
                start = cut
            held, size = [text[start:]], len(text) - start
    yield finish("".join(held) + "\n\n")


def _cut(text: str, limit: int) -> int:
    for pattern in _CUTS:
        for reach in (1000, BLOCK // 2):
            if found := re.compile(pattern).search(text, limit - reach, limit):
                return found.start()
    return limit
