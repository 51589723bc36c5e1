"""A row of the table: our figure, what it is held against, and the target."""

import operator
from collections.abc import Callable, Iterator
from typing import NamedTuple

HEADER = ("Work", "ngramdb", "Against", "Its figure", "Ratio", "Target", "Met")
MB = 2**20
_RELATIONS = {"≥": operator.ge, ">": operator.gt, "≤": operator.le, "<": operator.lt}

Rows = Iterator[list[str]]
Unit = Callable[[float], str]


def duration(seconds: float) -> str:
    if seconds < 1e-3:
        return f"{seconds * 1e6:.1f} µs"
    return f"{seconds * 1e3:.1f} ms" if seconds < 1 else f"{seconds:.2f} s"


def size(count: float) -> str:
    return f"{count / MB:,.1f} MB"


def rate(tokens: float) -> str:
    return f"{tokens:,.0f} tokens/s"


def number(value: float) -> str:
    return f"{value:,.0f}"


def _times(ratio: float) -> str:
    return f"{ratio:,.0f}×" if ratio >= 100 else f"{ratio:.3g}×"


class Target(NamedTuple):
    relation: str
    bound: float


def _verdict(value: float, unit: Unit, target: Target | None) -> list[str]:
    if target is None:
        return ["", ""]
    met = _RELATIONS[target.relation](value, target.bound)
    return [f"{target.relation} {unit(target.bound)}", "yes" if met else "**no**"]


def alone(work: str, unit: Unit, ours: float, target: Target | None = None) -> list[str]:
    return [work, unit(ours), "", "", "", *_verdict(ours, unit, target)]


def versus(work: str, unit: Unit, ours: float, other: str, theirs: float, target: Target | None = None) -> list[str]:
    """The ratio is ours over theirs."""
    ratio = ours / theirs
    return [work, unit(ours), other, unit(theirs), f"{_times(ratio)} as much", *_verdict(ratio, _times, target)]


def faster(work: str, unit: Unit, ours: float, other: str, theirs: float, target: Target | None = None) -> list[str]:
    """The ratio is above 1 when we are the faster, whether the figures are times or rates."""
    ratio = ours / theirs if unit is rate else theirs / ours
    return [work, unit(ours), other, unit(theirs), f"{_times(ratio)} as fast", *_verdict(ratio, _times, target)]
