"""The exact best tokens of a distribution, without scoring the whole vocabulary.

Each level lists its strongest followers and bounds the rest. Listed tokens are scored in order of their upper
bounds, and the search ends once the k-th score is strictly above what any other token could reach. If the
lists are too short for that, the level with the most left to give is read further.
"""

from bisect import insort
from collections.abc import Callable

from ngramdb.model.smoothing import Distribution
from ngramdb.store.reader import Prefixes, Token

Ranked = tuple[float, str, float, int, Token]
"""The negated score as it is compared, the token's text, its score, its order and the token."""

_SLACK = 1 + 1e-9
"""Covers the rounding in a bound."""
_DIGITS = 1 << 12 | 1
"""Splits off a float's last 12 bits, so that scores which differ only by rounding tie."""


def best(
    distribution: Distribution, limit: int, accept: Callable[[Token], bool], prefixes: Prefixes = ()
) -> list[Ranked]:
    """The best tokens that `accept` allows. With `prefixes`, it must allow only search keys that have one."""
    reader, levels = distribution.reader, distribution.levels
    found: list[Ranked] = []
    tried: set[int] = set()
    needed = 0.0
    sizes = [limit + 3 if prefixes else max(2 * limit, 100)] * len(levels)
    while True:
        ceilings = [level.ceiling() for level in levels]
        unlisted = distribution.base + sum(ceilings)
        bounds: dict[int, float] = {}
        for level, ceiling in zip(levels, ceilings, strict=True):
            weight, discounts, bound = level.weight, (0, *level.discounts), bounds.get
            for token, value in level.values.items():
                bounds[token] = (
                    bound(token, unlisted) + weight * (value - discounts[value if value < 3 else 3]) - ceiling
                )
        for token in sorted(bounds, key=bounds.__getitem__, reverse=True):
            if bounds[token] * _SLACK < needed:
                break
            if token not in tried:
                tried.add(token)
                if accept(entry := reader.token(token)):
                    score, order = distribution.score(token)
                    spread = score * _DIGITS
                    insort(found, (spread - score - spread, entry.token, score, order, entry))
                    if len(found) >= limit:
                        needed = found[limit - 1][2]
        open_levels = [at for at, level in enumerate(levels) if level.floor]
        if needed > unlisted * _SLACK or not open_levels:
            return found[:limit]
        at = max(open_levels, key=ceilings.__getitem__)
        level = levels[at]
        level.floor, level.values = reader.best(level.context, level.measure, prefixes, sizes[at])
        sizes[at] *= 8
