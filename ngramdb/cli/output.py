"""Results as a table, JSON, CSV or TSV. Text from the corpus stays text in each."""

import math
import sys
from collections.abc import Iterable, Sequence
from typing import Any

from ngramdb.cli.options import OutputFormat
from ngramdb.text.display import inert, printable


def notice(text: str) -> None:
    print(printable(text), file=sys.stderr)


def plural(count: int, noun: str) -> str:
    return f"{count:,} {noun}{'' if count == 1 else 's'}"


def size_text(size: float) -> str:
    for unit in "KMG":
        if (size := size / 1024) < 1000 or unit == "G":
            break
    return f"{size:,.1f} {unit}B"


def width(text: str) -> int:
    if text.isascii():
        return len(text)
    from rich.cells import cell_len

    return cell_len(text)


def _is_missing(value: object) -> bool:
    return value is None or (isinstance(value, float) and not math.isfinite(value))


def _shown(value: object) -> str:
    if _is_missing(value):
        return "-"
    if isinstance(value, bool):
        return "yes" if value else "no"
    if isinstance(value, int):
        return f"{value:,}"
    if isinstance(value, float):
        return f"{value:,.1f}" if abs(value) >= 100 else f"{value:#.4g}"
    return "␣" if value == " " else printable(str(value))


def table(header: Sequence[str], rows: Iterable[Sequence[object]], right: Sequence[int] = ()) -> None:
    """Aligned columns, with numbers and the columns in `right` against their right edge."""
    rows = list(rows)
    cells = [list(header), *([_shown(value) for value in row] for row in rows)][not header :]
    widths = [max(map(width, column)) for column in zip(*cells, strict=True)]
    flush = [at in right or (bool(header) and type(value) in (int, float)) for at, value in enumerate(rows[0])]
    for number, row in enumerate(cells):
        gaps = [" " * (size - width(cell)) for size, cell in zip(widths, row, strict=True)]
        line = "  ".join(
            gap + cell if far else cell + gap for cell, gap, far in zip(row, gaps, flush, strict=True)
        ).rstrip()
        print(f"\x1b[1m{line}\x1b[0m" if header and not number and _styled() else line)


def _styled() -> bool:
    import os

    return sys.stdout.isatty() and not os.environ.get("NO_COLOR") and os.environ.get("TERM", "dumb") != "dumb"


def _json(value: Any) -> None:
    import json
    import re

    def plain(row: Any) -> dict[str, object]:
        return {name: None if _is_missing(each) else each for name, each in row._asdict().items()}

    text = json.dumps(list(map(plain, value)) if isinstance(value, list) else plain(value), ensure_ascii=False)
    # json leaves these as they are, and a terminal would act on them.
    print(re.sub("[\x7f-\x9f\u2028-\u202e\u2066-\u2069]", lambda found: f"\\u{ord(found[0]):04x}", text))


def _separated(rows: Iterable[Sequence[object]], format: OutputFormat) -> None:
    import csv

    writer = csv.writer(sys.stdout, "excel-tab" if format == "tsv" else "excel", lineterminator="\n")
    for row in rows:
        writer.writerow(
            inert(printable(cell)) if isinstance(cell, str) else "" if _is_missing(cell) else cell for cell in row
        )


def rows(found: list[Any], kind: Any, format: OutputFormat, empty: str = "Nothing found.") -> None:
    """Print rows of the named tuple `kind`."""
    if format == "json":
        _json(found)
    elif format != "table":
        _separated([kind._fields, *found], format)
    elif found:
        table(kind._fields, found)
    else:
        notice(empty)


def record(found: Any, format: OutputFormat) -> None:
    """Print one named tuple."""
    flat = {}
    for name, value in found._asdict().items():
        flat.update(
            {f"{name}_{key}": each for key, each in value.items()} if isinstance(value, dict) else {name: value}
        )
    if format == "json":
        _json(found)
    elif format == "table":
        table([], flat.items())
    else:
        _separated([list(flat), list(flat.values())], format)


class Answers:
    """Prints the answer to a text, or to each line of standard input.

    For a stream, JSON has a value a line. CSV and TSV have one header, and number the rows by input line
    where a line has several. A table has a row a line, or else ends each line's rows with a blank line.
    """

    def __init__(self, kind: Any, format: OutputFormat, streaming: bool) -> None:
        self._kind, self._format, self._streaming = kind, format, streaming
        self._lines = 0

    def print(self, answers: Iterable[Any]) -> None:
        for answer in answers:
            self._lines += 1
            several, first = isinstance(answer, list), self._lines == 1
            if not self._streaming or self._format == "json":
                rows(answer, self._kind, self._format) if several else record(answer, self._format)
            elif self._format != "table":
                header = [("line",) * several + self._kind._fields] * first
                _separated(header + ([(self._lines, *row) for row in answer] if several else [answer]), self._format)
            elif several:
                if answer:
                    table(self._kind._fields, answer)
                print()
            else:
                for row in [self._kind._fields] * first + [map(_shown, answer)]:
                    print("".join(cell.rjust(12) for cell in row))
        sys.stdout.flush()
