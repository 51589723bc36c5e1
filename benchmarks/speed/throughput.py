"""Tokens a second, generated and scored. Models are loaded before the clock starts, and </s> counts."""

from argparse import Namespace
from collections.abc import Callable
from functools import partial
from pathlib import Path

from benchmarks.measure import in_turn, seconds
from benchmarks.models import Models
from benchmarks.peers import kenlm, nltk
from benchmarks.speed.rows import Rows, Target, faster, rate
from benchmarks.texts import ORDER, lines
from ngramdb import NgramDB

_OUR_SENTENCES = 1000
_NLTK_TOKENS = 1000


def _our_generation(database: Path, order: int) -> float:
    with NgramDB(database) as db:
        made: list[str] = []
        taken = seconds(lambda: made.append(db.generate(count=_OUR_SENTENCES, seed=0, order=order)))
        return (sum(map(len, db.tokenize(made[0]))) + _OUR_SENTENCES) / taken


def _per_second(tokens: int, call: Callable[[], object]) -> float:
    return tokens / seconds(call)


def generate(models: Models, asked: Namespace) -> Rows:
    part, full, peer = models.of(models.texts.part), models.full, nltk.load(models.texts.tokens(models.texts.part))
    for order in 3, ORDER:
        ours, ours_full, theirs = in_turn(
            asked.repeat,
            partial(_our_generation, part, order),
            partial(_our_generation, full, order),
            partial(_per_second, _NLTK_TOKENS, partial(peer.generate, _NLTK_TOKENS, order)),
        )
        yield faster(f"Generation at order {order}, the part", rate, ours, "NLTK", theirs, Target("≥", 100))
        yield faster("The same, the full model", rate, ours_full, "NLTK on the part", theirs)


def score(models: Models, asked: Namespace) -> Rows:
    """All three get the same tokenised sentences."""
    texts = models.texts
    sentences = list(lines(texts.tokens(texts.book)))
    tokens = sum(len(sentence.split()) + 1 for sentence in sentences)

    def ours(text: Path) -> float:
        with NgramDB(models.of(text)) as db:
            return _per_second(tokens, lambda: list(db.score_many(sentences)))

    def by_kenlm(text: Path) -> float:
        model = kenlm.load(kenlm.model(text))
        return _per_second(tokens, lambda: list(map(model.score, sentences)))

    part, whole = texts.tokens(texts.part), texts.tokens(texts.train)
    peer = nltk.load(part)
    on_part, nltk_part, kenlm_part, on_full, kenlm_full = in_turn(
        asked.repeat,
        lambda: ours(part),
        lambda: _per_second(tokens, lambda: peer.score(sentences)),
        lambda: by_kenlm(part),
        lambda: ours(whole),
        lambda: by_kenlm(whole),
    )
    yield faster(f"Scoring {tokens:,} held-out tokens, the part", rate, on_part, "NLTK", nltk_part, Target("≥", 2))
    yield faster("The same", rate, on_part, "KenLM's module", kenlm_part)
    yield faster("The same, the full model", rate, on_full, "KenLM's module", kenlm_full)
