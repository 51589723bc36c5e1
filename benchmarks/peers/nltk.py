"""NLTK's in-memory Stupid Backoff."""

import gc
import pickle
import random
from collections.abc import Iterable
from functools import cache
from itertools import islice
from pathlib import Path
from typing import Any

from benchmarks.cache import cached
from benchmarks.measure import seconds
from benchmarks.peers import install
from benchmarks.texts import ORDER, lines
from ngramdb.text.words import is_word

_START = ["<s>"] * (ORDER - 1)
_MARKERS = ("<s>", "</s>", "<UNK>")


def _fit(tokens: Path) -> Any:
    from nltk.lm import StupidBackoff
    from nltk.lm.preprocessing import padded_everygram_pipeline

    model = StupidBackoff(0.4, ORDER)
    model.fit(*padded_everygram_pipeline(ORDER, [line.split() for line in lines(tokens)]))
    return model


def build(tokens: Path) -> float:
    """The seconds to fit a model, without importing NLTK, saving the model or freeing it."""
    install.module("nltk")
    import nltk.lm  # noqa: F401

    kept = []
    return seconds(lambda: kept.append(_fit(tokens)))


class Model:
    def __init__(self, tokens: Path) -> None:
        install.module("nltk")
        gc.disable()
        saved = cached(tokens.with_suffix(".nltk"), lambda path: path.write_bytes(pickle.dumps(_fit(tokens))))
        self._model = pickle.loads(saved.read_bytes())
        # Otherwise the collector walks these millions of objects during everyone's timings.
        gc.freeze()
        gc.enable()
        self._ranked = cache(self._rank)

    def _rank(self, context: tuple[str, ...]) -> list[str]:
        counts = self._model.context_counts(context)
        words = (word for word in counts if word not in _MARKERS and is_word(word))
        return sorted(words, key=lambda word: (-counts[word], word))

    def predict(self, sentence: list[str]) -> list[str]:
        """The five words that NLTK scores highest.

        It has no such method. A word is scored by the longest context that it follows, so the five commonest
        new words of each context are the only candidates.
        """
        context = tuple(self._model.vocab.lookup([*_START, *sentence][1 - ORDER :]))
        candidates: list[str] = []
        for start in range(ORDER):
            longer = self._model.context_counts(context[start - 1 :]) if start else ()
            candidates += islice((word for word in self._ranked(context[start:]) if word not in longer), 5)
        return sorted(set(candidates), key=lambda word: (-self._model.score(word, context), word))[:5]

    def score(self, sentences: Iterable[str]) -> None:
        for sentence in sentences:
            padded = [*_START, *sentence.split(), "</s>"]
            for at in range(len(_START), len(padded)):
                self._model.score(padded[at], padded[at - len(_START) : at])

    def generate(self, tokens: int, order: int) -> None:
        """Sample this many tokens, sentence after sentence."""
        source, text = random.Random(0), _START
        for _ in range(tokens):
            token = self._model.generate(text_seed=text[1 - order :], random_seed=source)
            text = _START if token == "</s>" else [*text, token]


load = cache(Model)
