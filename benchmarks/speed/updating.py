"""Changing a model that exists. Each trial that writes has a new copy of it."""

import os
import shutil
import statistics
from argparse import Namespace
from itertools import chain
from pathlib import Path

from benchmarks.measure import in_turn, latencies, run
from benchmarks.models import Models
from benchmarks.peers import kenlm
from benchmarks.speed.rows import Rows, Target, alone, duration, faster, versus
from benchmarks.texts import lines
from ngramdb import NgramDB

_SENTENCES = 50


def _copy(models: Models, database: Path) -> Path:
    """Flushed to disk, or the first commit would pay for writing the copy."""
    copy = models.scratch("update.db")
    with database.open("rb") as source, copy.open("wb") as file:
        shutil.copyfileobj(source, file)
        file.flush()
        os.fsync(file.fileno())
    return copy


def add_text(models: Models, asked: Namespace) -> Rows:
    held = models.texts.heldout_sentences
    sentences = held[:: len(held) // _SENTENCES + 1]

    def trial(database: Path) -> float:
        with NgramDB(_copy(models, database)) as db:
            return statistics.median(latencies(db.add_text, sentences))

    full, tenth = in_turn(asked.repeat, lambda: trial(models.full), lambda: trial(models.of(models.texts.tenth)))
    yield alone("`add_text` of a sentence, median", duration, full, Target("≤", 0.02))
    yield versus("The same", duration, full, "a model a tenth the size", tenth, Target("≤", 2))


def add_book(models: Models, asked: Namespace) -> Rows:
    texts = models.texts
    both = texts.derived(
        "with-book.tokens", lambda: chain(*(lines(texts.tokens(t)) for t in (texts.train, texts.book)))
    )
    ours, theirs = in_turn(
        asked.repeat,
        lambda: run(models.ingest(texts.book, _copy(models, models.full))),
        lambda: kenlm.build(both, models.scratch("model.kenlm")),
    )
    words = sum(len(line.split()) for line in lines(texts.book))
    yield faster(f"`ingest` of {words:,} more words", duration, ours, "KenLM's rebuild", theirs, Target("≥", 5))


def no_change(models: Models, asked: Namespace) -> Rows:
    (taken,) = in_turn(asked.repeat, lambda: run(models.ingest(models.texts.train, models.full)))
    yield alone("`ingest` with nothing changed", duration, taken, Target("<", 1))
