"""Exploring the full model: each call's time in process, and the peak memory of its command."""

from argparse import Namespace
from collections.abc import Sequence
from functools import partial
from pathlib import Path

from benchmarks.measure import in_turn, ngramdb, peak_rss, seconds
from benchmarks.models import Models
from benchmarks.speed.rows import MB, Rows, Target, alone, duration, size
from benchmarks.texts import ORDER
from ngramdb import NgramDB


def _calls(database: Path) -> list[tuple[str, Sequence[str | int], float]]:
    """Each method, its arguments and its limit in seconds. The commonest words are the hardest to ask about."""
    with NgramDB(database) as db:
        words = [each.phrase for each in db.top(limit=5000)]
        first, second, rare = words[0], words[1], words[-1]
        # A concordance stops at its limit, so a seldom phrase of common words makes it read the most.
        found = (each.phrase for each in reversed(db.search(f"{second} {first} *", 10_000)))
        seldom = next((phrase for phrase in found if phrase.replace(" ", "").isalnum()), rare)
    fixed = (f"{first} *", f"{first} * {second}", f"{first} * * * *", f"{first} * * * {rare}", f"{rare} * *")
    loose = (f"* {first}", f"* * {rare}", f"* * * * {rare}", f"* * {first} * *", f"{first[:2]}* * {second}")
    return [
        *(("search", [pattern], 0.1) for pattern in fixed),
        *(("search", [pattern], 2) for pattern in loose),
        *(("top", [order], 2) for order in range(1, ORDER + 1)),
        ("collocations", [], 2),
        *(("collocations", [word], 2) for word in (first, rare)),
        *(("concordance", [phrase], 2) for phrase in (first, rare, seldom)),
    ]


def _time(database: Path, method: str, arguments: Sequence[str | int]) -> float:
    with NgramDB(database) as db:
        return seconds(partial(getattr(db, method), *arguments))


def explore(models: Models, asked: Namespace) -> Rows:
    for method, arguments, limit in _calls(models.full):
        work = f"`{method}({', '.join(map(repr, arguments))})`"
        (taken,) = in_turn(asked.repeat, partial(_time, models.full, method, arguments))
        yield alone(work, duration, taken, Target("<", limit))
        peak = peak_rss(ngramdb(method, "--db", models.full, "--order" if method == "top" else "--", *arguments))
        yield alone(f"{work}: peak", size, peak, Target("<", 150 * MB))
