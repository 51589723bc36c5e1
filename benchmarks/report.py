"""Markdown tables on standard output, and notices on standard error."""

import sys
from collections.abc import Iterable


def notice(text: str) -> None:
    print(text, file=sys.stderr, flush=True)


def table(title: str, header: Iterable[str], rows: Iterable[Iterable[object]]) -> None:
    """Print each row as soon as it is known."""
    names = list(header)
    print(f"\n### {title}\n\n| {' | '.join(names)} |\n|{'---|' * len(names)}", flush=True)
    for row in rows:
        print(f"| {' | '.join(map(str, row))} |", flush=True)
