"""Compare our Kneser-Ney with lmplz's on the same tokens. Exits 1 if they disagree."""

import math
import sys
from collections.abc import Iterator
from itertools import product
from pathlib import Path
from typing import NamedTuple

from benchmarks import options, report
from benchmarks.measure import run
from benchmarks.models import Models
from benchmarks.peers import kenlm
from benchmarks.texts import lines
from ngramdb import NgramDB

_LOG10_TOLERANCE = 1e-4
_PERPLEXITY_TOLERANCE = 1e-4
# lmplz enters the last n-gram of each lower order into its discount statistics by its raw count. When the
# text ends with a new word that occurs once, that count and the adjusted one are both 1.
_LAST_LINE = "a-last-word-that-occurs-once"
_HEADER = (
    "Order",
    "Min count",
    "Entries",
    "In one file only",
    "Worst entry, log10",
    "Our perplexity",
    "KenLM's",
    "Worst token, KenLM on our ARPA",
    "Agree",
)


class Comparison(NamedTuple):
    entries: int
    unmatched: int
    worst_entry: float
    our_perplexity: float
    their_perplexity: float
    worst_token: float

    @property
    def agrees(self) -> bool:
        return (
            not self.unmatched
            and self.worst_entry <= _LOG10_TOLERANCE
            and self.worst_token <= _LOG10_TOLERANCE
            and abs(self.our_perplexity / self.their_perplexity - 1) <= _PERPLEXITY_TOLERANCE
        )

    def cells(self) -> list[str]:
        formats = (",", ",", ".1e", ".4f", ".4f", ".1e")
        return [*map(format, self, formats), "yes" if self.agrees else "**no**"]


def _gap(ours: float, theirs: float) -> float:
    """Never NaN, which `max` would pass over."""
    return math.inf if math.isnan(ours - theirs) else abs(ours - theirs)


def _entries(arpa: Path) -> Iterator[tuple[str, tuple[float, float]]]:
    """Each n-gram's probability and backoff. <s> is never predicted, and writers differ on how to say so."""
    for line in lines(arpa):
        if "\t" in line:
            probability, ngram, *backoff = line.split("\t")
            yield ngram, (0.0 if ngram == "<s>" else float(probability), float(backoff[0]) if backoff else 0.0)


def _compare_entries(ours: Path, theirs: Path) -> tuple[int, int, float]:
    expected = dict(_entries(theirs))
    total, extra, worst = len(expected), 0, 0.0
    for ngram, values in _entries(ours):
        if other := expected.pop(ngram, None):
            worst = max(worst, *map(_gap, values, other))
        else:
            extra += 1
    return total, extra + len(expected), worst


def _kenlm_scores(arpa: Path, sentences: list[str]) -> list[float]:
    model = kenlm.load(arpa)
    return [log10 for sentence in sentences for log10, _, _ in model.full_scores(sentence)]


def _perplexity(scores: list[float]) -> float:
    return math.pow(10, -math.fsum(scores) / len(scores))


def compare(models: Models, tokens: Path, order: int, min_count: int | None) -> Comparison:
    full, pruned, ours, theirs = map(models.scratch, ("full.db", "pruned.db", "ours.arpa", "theirs.arpa"))
    sentences = models.texts.heldout_sentences
    kenlm.estimate(tokens, theirs, order, min_count)
    run(models.ingest(tokens, full, order=order))
    if min_count:
        with NgramDB(full) as db:
            db.prune(pruned, min_count=min_count)
    with NgramDB(pruned if min_count else full) as db:
        db.export(ours)
        scores = [token.log10_prob for scored in db.score_many(sentences, per_token=True) for token in scored]
    return Comparison(
        *_compare_entries(ours, theirs),
        _perplexity(scores),
        _perplexity(_kenlm_scores(theirs, sentences)),
        max(_gap(*pair) for pair in zip(scores, _kenlm_scores(ours, sentences), strict=True)),
    )


def main() -> None:
    models = options.prepare(options.parser("agreement", __doc__).parse_args())
    part = models.texts.tokens(models.texts.part)
    # lmplz cannot count <unk>, which stands for an overlong token.
    tokens = models.texts.derived(
        f"agreement-{part.name}", lambda: [*(line for line in lines(part) if "<unk>" not in line), _LAST_LINE]
    )
    results = {case: compare(models, tokens, *case) for case in product((2, 3, 5), (None, 3))}
    models.drop_scratch()
    rows = ([order, min_count or 1, *result.cells()] for (order, min_count), result in results.items())
    report.table(f"Agreement with lmplz on {part.stem}", _HEADER, rows)
    sys.exit(not all(result.agrees for result in results.values()))


if __name__ == "__main__":
    main()
