"""What a whole process costs: its time from a cold start, with the files in the page cache, and its memory."""

from argparse import Namespace
from functools import partial
from pathlib import Path

from benchmarks.measure import in_turn, ngramdb, peak_pss, peak_rss, python, run
from benchmarks.models import Models
from benchmarks.peers import markovify
from benchmarks.speed.rows import MB, Rows, Target, alone, duration, faster, size, versus

_SCRIPT = "import sys; from ngramdb import NgramDB; print(NgramDB(sys.argv[1]).{})"
_SHORT_RUNS = 7
"""Runs of a short command for each repeat."""


def _text(models: Models) -> str:
    return " ".join(next(each.context for each in models.texts.questions if each.context)[:3])


def startup(models: Models, asked: Namespace) -> Rows:
    commands = ngramdb("predict", "--db", models.full, "--", _text(models)), python("import typer")
    ours, floor = in_turn(asked.repeat * _SHORT_RUNS, *(partial(run, each) for each in commands))
    yield versus("`ngramdb predict`, the whole process", duration, ours, "`import typer`", floor, Target("≤", 2.5))


def first_sentence(models: Models, asked: Namespace) -> Rows:
    for name, text in ("part", models.texts.part), ("corpus", models.texts.train):
        commands = ngramdb("generate", "--db", models.of(text)), markovify.first_sentence(models.texts.tokens(text))
        ours, theirs = in_turn(asked.repeat, *(partial(run, each) for each in commands))
        yield faster(
            f"First sentence from a cold start, the {name}", duration, ours, "markovify", theirs, Target("≥", 10)
        )


def answering_memory(models: Models, database: Path) -> Rows:
    text = _text(models)
    for work, command, limit in (
        ("`ngramdb predict`", ngramdb("predict", "--db", database, "--", text), 35),
        ("`ngramdb generate`", ngramdb("generate", "--db", database, "--seed", 1), 35),
        ("A script that predicts", python(_SCRIPT.format("predict(sys.argv[2])"), database, text), 22),
        ("A script that generates", python(_SCRIPT.format("generate(seed=1)"), database), 22),
    ):
        yield alone(f"{work}: peak", size, peak_rss(command), Target("≤", limit * MB))


def memory(models: Models, _: Namespace) -> Rows:
    yield from answering_memory(models, models.full)
    peak = peak_pss(models.ingest(models.texts.train, models.scratch("build.db")))
    yield alone("`ingest`: peak of all processes", size, peak, Target("≤", 512 * MB))
