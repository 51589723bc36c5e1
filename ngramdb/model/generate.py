"""Sampling the chain of raw counts."""

import math
import random
from array import array
from bisect import bisect
from collections.abc import Callable, Iterator
from itertools import accumulate, islice
from typing import NamedTuple

from ngramdb.errors import NgramDBError, require, require_range
from ngramdb.model.predict import context_of, last_sentence
from ngramdb.settings import BOS, EOS, UNK
from ngramdb.store.reader import Context, Reader
from ngramdb.text.join import join
from ngramdb.text.tokenizers import tokenizer_for

_CACHE_BYTES = 3_000_000
_NOVEL_TRIES = 100

Choices = tuple["array[int]", "array[float]"]
"""Token ids, and the running total of their weights."""


class Controls(NamedTuple):
    temperature: float
    top_k: int | None
    top_p: float | None
    excluded: frozenset[str]

    def checked(self) -> "Controls":
        require(0 <= self.temperature < math.inf, f"--temperature must be 0 or more, not {self.temperature}.")
        require(
            self.top_p is None or 0 < self.top_p <= 1,
            f"--top-p must be above 0 and at most 1, not {self.top_p}.",
        )
        if self.top_k is not None:
            require_range("--top-k", self.top_k, 1)
        return self


class _Chain:
    """The choices after each context under one set of controls, with the recently used ones cached."""

    def __init__(self, reader: Reader) -> None:
        self._reader = reader
        self._controls: Controls | None = None

    def under(self, controls: Controls) -> "_Chain":
        if controls != self._controls:
            self._controls = controls
            self._barred = {UNK, *map(self._reader.token_id, controls.excluded)} - {EOS}
            self._cache: dict[Context, Choices] = {}
            self._bytes = 0
        return self

    def _read(self, context: Context) -> Choices:
        assert self._controls
        temperature, top_k, top_p, _ = self._controls
        ids, counts = array("I"), array("d")
        allowed = (row for row in self._reader.chain(context) if row[0] not in self._barred)
        for token, count in islice(allowed, top_k if temperature else 1):
            ids.append(token)
            counts.append(count)
        weights = counts if temperature in (0, 1) else [(count / counts[0]) ** (1 / temperature) for count in counts]
        totals = array("d", accumulate(weights))
        if top_p and totals:
            size = bisect(totals, top_p * totals[-1] * (1 - 1e-12)) + 1
            return ids[:size], totals[:size]
        return ids, totals

    def choices(self, context: Context) -> Choices:
        cache = self._cache
        if (found := cache.pop(context, None)) is None:
            found = self._read(context)
            self._bytes += 400 + 12 * len(found[0])
            if self._bytes > _CACHE_BYTES:
                for old in list(islice(cache, len(cache) // 4 + 1)):
                    self._bytes -= 400 + 12 * len(cache.pop(old)[0])
        cache[context] = found
        return found

    def walk(self, context: Context, order: int, draw: Callable[[], float]) -> Iterator[int]:
        """Tokens up to the end of the sentence, each from the longest context that has any to offer."""
        started = False
        while True:
            context = context[max(0, len(context) - order + 1) :]
            ids, totals = self.choices(context)
            while not ids and context:
                ids, totals = self.choices(context := context[1:])
            if not context and not started and len(ids) > 1 and EOS in ids:
                # A start that the model has never seen still deserves some text.
                at = ids.index(EOS)
                gap = totals[at] - (totals[at - 1] if at else 0)
                ids, totals = (
                    ids[:at] + ids[at + 1 :],
                    totals[:at] + array("d", (total - gap for total in totals[at + 1 :])),
                )
            token = ids[bisect(totals, draw() * totals[-1], 0, len(ids) - 1)]
            if token == EOS:
                return
            yield token
            context, started = (*context, token), True


def _is_recited(reader: Reader, tokens: list[str]) -> bool:
    """Whether these tokens stand in a row somewhere in the corpus."""
    ids = [reader.token_id(token) or BOS for token in tokens]
    n = min(len(ids), reader.settings.order)
    if n and (BOS in ids or not all(reader.value(tuple(ids[at : at + n]), "count") for at in range(len(ids) - n + 1))):
        return False
    if len(ids) == n:
        return True
    from ngramdb.ingest.phrases import PhraseFinder

    return PhraseFinder(tokenizer_for(reader.settings), tokens).occurs(reader.db)


class Generator:
    """Continues one start, again and again."""

    def __init__(
        self,
        reader: Reader,
        start: str,
        seed: int | None,
        order: int | None,
        max_tokens: int | None,
        controls: Controls,
        novel: bool,
        sentence_start: bool,
    ) -> None:
        most, self._by_character = reader.settings.order, reader.settings.unit == "char"
        self._order = (most if self._by_character else min(3, most)) if order is None else order
        self._max_tokens = (1000 if self._by_character else 100) if max_tokens is None else max_tokens
        require_range("--order", self._order, 1, most)
        require_range("--max-tokens", self._max_tokens, 1)
        reader.require_text()
        if novel:
            reader.require_documents("--novel")
        self._reader, self._start, self._novel, self._sentence_start = reader, start, novel, sentence_start
        self._tokenizer = tokenizer_for(reader.settings)
        self._typed = self._tokenizer.tokens(last_sentence(self._tokenizer, start))
        self._context = context_of(reader, self._typed, sentence_start)
        self._chain = reader.remember(_Chain).under(controls.checked())
        # As text, so that -1 and 1 are different seeds.
        self._draw = random.Random(None if seed is None else str(seed)).random
        self._recited: set[Context] = set()

    def sentence(self) -> str:
        for _ in range(_NOVEL_TRIES):
            ids = tuple(islice(self._chain.walk(self._context, self._order, self._draw), self._max_tokens))
            if ids in self._recited:
                continue
            entries = list(map(self._reader.token, ids))
            if not (self._novel and _is_recited(self._reader, self._typed + [each.token for each in entries])):
                return self._written([each.word for each in entries])
            self._recited.add(ids)
        raise NgramDBError(
            f"Found no novel sentence in {_NOVEL_TRIES} tries: each only recited the corpus. "
            "Try a lower --order, or more text."
        )

    def _written(self, generated: list[str]) -> str:
        if self._by_character:
            return self._start + "".join(generated)
        if not self._tokenizer.finds_sentences:
            return " ".join(filter(None, [self._start.rstrip(), *generated]))
        return join(self._start.rstrip(), self._typed, generated, self._tokenizer.folds and self._sentence_start)
