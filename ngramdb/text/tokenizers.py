"""The three ways to split text, behind one interface that ingest and queries share.

A *form* is a token as it stood in the text (" It’s"), its *spelling* has plain quotes and no spacing
("It's"), and the *token* is what is counted ("it's").
"""

import re
from collections.abc import Sequence
from functools import cache, lru_cache

from ngramdb.errors import InputError
from ngramdb.settings import MARKERS, MAX_TEXT, MAX_TOKEN, UNK, Settings
from ngramdb.text import lines, sentences, words

BREAK = "\0"
"""The piece, and the form, that stands for the end of a passage."""


class Tokenizer:
    """Words as they stand between spaces, and a sentence a line."""

    folds = False
    finds_sentences = False
    separator = " "
    """What goes between forms to give the text back."""

    def __init__(self) -> None:
        self._analysed = lru_cache(4096)(self._analyse)

    def passages(self, text: str) -> str:
        return lines.newlines(text)

    def pieces(self, block: str) -> Sequence[str]:
        return block.replace(BREAK, " ").replace("\n", f" {BREAK} ").split()

    def split(self, piece: str) -> list[str]:
        piece = piece.replace("\ufeff", "")
        return [] if piece in ("", *MARKERS[1:]) else [piece]

    def forms(self, piece: str) -> list[str]:
        if piece == BREAK:
            return [BREAK]
        found = self.split(piece)
        if len(piece) <= MAX_TOKEN:
            return found
        unknown = ("" if self.separator else " ") + MARKERS[UNK]
        return [form if len(form.lstrip()) <= MAX_TOKEN else unknown for form in found]

    def shape(self, form: str) -> bytes:
        if form == BREAK:
            return sentences.PASSAGE_END
        return sentences.shape(form) if self.finds_sentences else sentences.ANY_WORD

    def spellings(self, forms: list[str]) -> list[str]:
        return forms

    def tokens(self, forms: list[str]) -> list[str]:
        return forms

    def is_word(self, token: str) -> bool:
        return token not in MARKERS and words.is_word(token)

    def ends_token(self, character: str) -> bool:
        """Whether a text that ends in this character has no word in progress."""
        return character.isspace()

    def _analyse(self, piece: str) -> tuple[list[str], bytes]:
        forms = self.forms(piece)
        return forms, b"".join(map(self.shape, forms))

    def read(self, text: str) -> list[list[str]]:
        """The forms of each sentence of a query. The last is the one still open, so it may be empty."""
        forms: list[str] = []
        shapes = []
        for piece in self.pieces(self.passages(checked(text))):
            found, shape = self._analysed(piece) if len(piece) < 100 else self._analyse(piece)
            forms += found
            shapes.append(shape)
        cuts = sentences.ends(b"".join(shapes) + sentences.ANY_WORD)
        if BREAK in forms:
            cuts = sorted(cuts + [at + 1 for at, form in enumerate(forms) if form == BREAK])
        result, start = [], 0
        for cut in cuts:
            if sentence := forms[start : cut - (forms[cut - 1] == BREAK)]:
                result.append(sentence)
            start = cut
        return [*result, forms[start:]]

    def sentences(self, text: str) -> list[list[str]]:
        """The tokens of each sentence."""
        return [self.tokens(forms) for forms in self.read(text) if forms]

    def phrase(self, text: str) -> list[str]:
        """The tokens of a text, as one run."""
        return [token for sentence in self.sentences(text) for token in sentence]

    def escape(self, token: str) -> str:
        """A token as it is written in a file of tokens separated by spaces."""
        return token


class Standard(Tokenizer):
    """Words and punctuation in any script, with sentences found by rule."""

    finds_sentences = True
    separator = ""

    def __init__(self, folds: bool) -> None:
        super().__init__()
        self.folds = folds

    def passages(self, text: str) -> str:
        return lines.passages(text)

    def split(self, piece: str) -> list[str]:
        return words.split(piece)

    def spellings(self, forms: list[str]) -> list[str]:
        return words.plain("\n".join(forms)).split()

    def tokens(self, forms: list[str]) -> list[str]:
        spelled = words.plain("\n".join(forms))
        return (words.fold(spelled) if self.folds else spelled).split()

    def ends_token(self, character: str) -> bool:
        return character.isspace() or words.is_unspaced(character)


class Characters(Tokenizer):
    """A token for each character, spaces too, and a sequence for each passage."""

    separator = ""

    def passages(self, text: str) -> str:
        return lines.passages(text)

    def pieces(self, block: str) -> Sequence[str]:
        cleaned = "\n".join(map(words.clean, block.split("\n")))
        return re.sub(r"(?:\n|\A(?= +\n))\s*\n", "\n", cleaned).replace("\n", BREAK)

    def split(self, piece: str) -> list[str]:
        return [" " if piece.isspace() else piece]

    def is_word(self, token: str) -> bool:
        return token not in MARKERS

    def ends_token(self, character: str) -> bool:
        return True

    def escape(self, token: str) -> str:
        return "<sp>" if token == " " else token


@cache
def tokenizer_for(settings: Settings) -> Tokenizer:
    if settings.unit == "char":
        return Characters()
    return Tokenizer() if settings.tokenizer == "whitespace" else Standard(not settings.keep_case)


def checked(text: str) -> str:
    if len(encodable(text)) > MAX_TEXT:
        raise InputError(f"The text is longer than the limit of {MAX_TEXT:,} characters. Give it in parts.")
    return text


def encodable(text: str) -> str:
    if not isinstance(text, str):
        raise TypeError(f"Expected a string, not {type(text).__name__}.")
    try:
        text.encode()
    except UnicodeEncodeError as error:
        raise InputError(f"The text is not valid Unicode at character {error.start + 1}.") from None
    return text
