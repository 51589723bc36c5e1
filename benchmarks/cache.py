"""Files that are made once and kept in the work folder."""

import hashlib
from collections.abc import Callable, Iterable
from pathlib import Path

from benchmarks.report import notice


def cached(path: Path, make: Callable[[Path], object]) -> Path:
    """`path`, made if it is missing. An interrupted `make` leaves nothing under that name."""
    if not path.exists():
        notice(f"Making {path.name}")
        path.parent.mkdir(parents=True, exist_ok=True)
        partial = cleared(path.with_name(f"partial-{path.name}"))
        make(partial)
        partial.rename(path)
    return path


def cleared(path: Path) -> Path:
    """`path`, with no file there and none of SQLite's beside it."""
    for suffix in ("", "-wal", "-shm", "-journal"):
        path.with_name(path.name + suffix).unlink(missing_ok=True)
    return path


def files_in(path: Path) -> list[Path]:
    if path.is_file():
        return [path]
    found = (each for each in path.rglob("*") if each.is_file())
    return sorted(each for each in found if not any(part.startswith(".") for part in each.relative_to(path).parts))


def fingerprint(paths: Iterable[Path]) -> str:
    """A short name that changes when one of these files does."""
    states = [(str(path), path.stat().st_size, path.stat().st_mtime_ns) for path in paths]
    return hashlib.sha256(repr(states).encode()).hexdigest()[:10]
