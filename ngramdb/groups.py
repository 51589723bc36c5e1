"""Runs of items of bounded weight."""

from collections.abc import Callable, Iterable, Iterator
from typing import TypeVar

T = TypeVar("T")


def groups(items: Iterable[T], weigh: Callable[[T], int], enough: int) -> Iterator[list[T]]:
    """Each run ends with the item that brings it to `enough`."""
    group: list[T] = []
    weight = 0
    for item in items:
        group.append(item)
        if (weight := weight + weigh(item)) >= enough:
            yield group
            group, weight = [], 0
    if group:
        yield group
