"""Finding a phrase in the stored documents."""

import sqlite3
from collections.abc import Iterator, Sequence
from typing import NamedTuple

import numpy as np

from ngramdb.settings import EOS, MARKERS
from ngramdb.store import documents
from ngramdb.store.arrays import Ints
from ngramdb.store.documents import Record
from ngramdb.text import chunks
from ngramdb.text.chunks import Chunk
from ngramdb.text.tokenizers import Tokenizer


class Hits(NamedTuple):
    chunk_id: int
    chunk: Chunk
    """With the end of the text before it in front, as far as a phrase or its context can reach."""
    carried: int
    """How many of its ids belong to that earlier text."""
    starts: Ints
    ends: Ints
    """For each match that ends in the chunk: the index of its first id, and one past its last."""


class PhraseFinder:
    """Matches tokens in a row. With `across`, also where sentence markers come between them."""

    def __init__(self, tokenizer: Tokenizer, phrase: Sequence[str], *, across: bool = False, margin: int = 0) -> None:
        self._tokenizer, self._across = tokenizer, across
        self._codes = {token: code for code, token in enumerate(dict.fromkeys(phrase), 1)}
        self._phrase = [self._codes[token] for token in phrase]
        self._reach = 3 * len(phrase) + margin

    def _match(self, chunk: Chunk) -> tuple[Ints, Ints]:
        tokens = self._tokenizer.tokens(chunk.forms)
        codes = np.array([self._codes.get(token, 0) for token in tokens], np.int32)[chunk.ids]
        places = np.flatnonzero((chunk.ids > EOS) | (chunk.ids == 0)) if self._across else np.arange(len(codes))
        codes = codes[places]
        found = np.flatnonzero(codes[: max(0, len(codes) - len(self._phrase) + 1)] == self._phrase[0])
        for offset, code in enumerate(self._phrase[1:], 1):
            found = found[codes[found + offset] == code]
        return places[found], places[found + len(self._phrase) - 1] + 1

    def search(self, db: sqlite3.Connection, record: Record) -> Iterator[Hits]:
        before: list[str] = []
        for number, data in documents.chunks(db, record):
            forms, ids = chunks.load(data)
            earlier = [MARKERS.index(form) if form in MARKERS else len(forms) + at for at, form in enumerate(before)]
            chunk = Chunk(forms + before, np.concatenate([np.array(earlier, np.int32), ids]))
            starts, ends = self._match(chunk)
            yield Hits(number, chunk, len(before), starts[ends > len(before)], ends[ends > len(before)])
            before = [chunk.forms[each] for each in chunk.ids[-self._reach :].tolist()]

    def occurs(self, db: sqlite3.Connection) -> bool:
        return any(len(hits.starts) for record in documents.records(db) for hits in self.search(db, record))
