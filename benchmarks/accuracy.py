"""How often the next held-out word is among the first 1, 3 and 5 offered."""

import math
from argparse import Namespace
from pathlib import Path
from typing import get_args

from benchmarks import options, report
from benchmarks.models import Models
from benchmarks.peers import nltk, presage
from benchmarks.texts import ORDER, Question
from ngramdb import NgramDB
from ngramdb.settings import Smoothing

_SMOOTHERS: tuple[Smoothing, ...] = get_args(Smoothing)
_PRUNED_SIZE = "30M"


def _offers(models: Models, questions: list[Question]) -> dict[str, list[list[str]]]:
    tokens = models.texts.tokens(models.texts.part)
    offers = {}
    with NgramDB(models.of(tokens)) as db:
        for smoothing in _SMOOTHERS:
            found = (db.predict(" ".join(each.context), smoothing=smoothing) for each in questions)
            offers[f"ngramdb, {smoothing}"] = [[each.token for each in predictions] for predictions in found]
    # Presage counts across the ends of sentences, so it is given the sentence before too.
    typed = [presage.words_only(each.earlier + each.context) + " " for each in questions]
    for order in ORDER, 3:
        with presage.predictor(tokens, order) as predict:
            offers[f"Presage, order {order}"] = list(map(predict, typed))
    model = nltk.load(tokens)
    offers["NLTK, Stupid Backoff"] = [model.predict(each.context) for each in questions]
    return offers


def _hits(questions: list[Question], offers: list[list[str]], k: int) -> list[bool]:
    return [question.word in offered[:k] for question, offered in zip(questions, offers, strict=True)]


def _lead(ours: list[bool], theirs: list[bool]) -> str:
    """Points ahead on the same words, with a 95% interval that takes the words as independent."""
    gaps = [a - b for a, b in zip(ours, theirs, strict=True)]
    mean = sum(gaps) / len(gaps)
    error = math.sqrt((sum(map(abs, gaps)) / len(gaps) - mean**2) / len(gaps))
    return f"{100 * mean:+.2f} ± {196 * error:.2f}" if any(gaps) else ""


def peers(models: Models, asked: Namespace) -> None:
    questions = models.texts.questions[: asked.sample]
    offers = _offers(models, questions)
    # Presage splits words at apostrophes and hyphens, so it can never offer those that hold one.
    plain = [each.word.isalnum() for each in questions]
    for title, kept in ("words", [True] * len(questions)), ("words with no apostrophe or other mark", plain):
        if not (total := sum(kept)):
            continue
        hits = {
            name: [[hit for hit, keep in zip(_hits(questions, found, k), kept, strict=True) if keep] for k in (1, 3, 5)]
            for name, found in offers.items()
        }
        ours = hits["ngramdb, kneser-ney"][1]
        report.table(
            f"Trained on {models.texts.part.stem}: {total:,} held-out {title}, "
            f"from a seeded sample of {len(questions):,} among {len(models.texts.questions):,}",
            ("Model", "Top 1", "Top 3", "Top 5", "Kneser-Ney's lead in top 3, points"),
            ([name, *(f"{sum(k) / total:.2%}" for k in tops), _lead(ours, tops[1])] for name, tops in hits.items()),
        )


def _evaluate(title: str, database: Path, heldout: Path) -> None:
    def row(smoothing: Smoothing) -> list[str]:
        with NgramDB(database) as db:
            result = db.evaluate(heldout, smoothing=smoothing, lines="separate")
        formats = (",", ",", ".1f", ".1f", ".2%", ".2%", ".2%", ".2%", ".3f")
        return [smoothing, *(cell.replace("nan", "") for cell in map(format, result, formats))]

    header = ("Smoothing", "Tokens", "Unknown", "Perplexity", "Of known", "Top 1", "Top 3", "Top 5", "Keys saved", "ms")
    report.table(f"{title}, {database.stat().st_size / 2**20:,.1f} MB", header, map(row, _SMOOTHERS))


def full(models: Models, _: Namespace) -> None:
    _evaluate("The full model", models.full, models.texts.heldout)


def pruned(models: Models, _: Namespace) -> None:
    small = models.scratch("pruned.db")
    with NgramDB(models.full) as db:
        info = db.prune(small, max_size=_PRUNED_SIZE)
    _evaluate(f"Pruned to {_PRUNED_SIZE} (min count {info.min_count})", small, models.texts.heldout)


def main() -> None:
    sections = {section.__name__: section for section in (peers, full, pruned)}
    parser = options.parser("accuracy", __doc__, sections)
    parser.add_argument("--sample", type=options.positive, default=10_000, help="held-out words to put to the peers")
    asked = parser.parse_args()
    models = options.prepare(asked)
    for name in asked.only:
        sections[name](models, asked)
        models.drop_scratch()


if __name__ == "__main__":
    main()
