"""Folders for work in progress, which a later run clears if their owner was killed."""

import os
import sqlite3
from contextlib import closing, suppress

from ngramdb.settings import SCRATCH_SUFFIX


def _parent(target: str, within: str | None) -> str:
    folder, name = os.path.split(target)
    return os.path.join(os.path.abspath(within or folder), f".{name}{SCRATCH_SUFFIX}")


def _lock(folder: str) -> sqlite3.Connection:
    """Hold a folder for as long as the connection is open and the process lives."""
    lock = sqlite3.connect(os.path.join(folder, "lock"), 0, check_same_thread=False)
    try:
        lock.executescript("PRAGMA journal_mode=OFF; BEGIN EXCLUSIVE")
    except sqlite3.Error:
        lock.close()
        raise
    return lock


def sweep(target: str, within: str | None = None) -> None:
    """Remove the scratch folders for `target` that nobody holds."""
    parent = _parent(target, within)
    with suppress(OSError):
        for name in os.listdir(parent):
            with suppress(sqlite3.Error):
                _lock(os.path.join(parent, name)).close()
                import shutil

                shutil.rmtree(os.path.join(parent, name), ignore_errors=True)
        os.rmdir(parent)


class Scratch:
    """A private folder beside `target` or `within` another, made when it is first asked for."""

    def __init__(self, target: str, within: str | None = None) -> None:
        self._place = target, within
        self._held: tuple[str, sqlite3.Connection] | None = None

    @classmethod
    def for_output(cls, name: str) -> "Scratch":
        """Beside an output file, or in the system's temporary folder if the output is a stream."""
        from tempfile import gettempdir

        is_stream = name == "-" or (os.path.exists(name) and not os.path.isfile(name))
        return cls(os.path.join(gettempdir(), "output") if is_stream else os.path.realpath(name))

    def folder(self) -> str:
        while self._held is None:
            parent = _parent(*self._place)
            folder = os.path.join(parent, os.urandom(6).hex())
            with suppress(FileExistsError):
                os.mkdir(parent)
            try:
                os.mkdir(folder, 0o700)
                self._held = folder, _lock(folder)
            except (FileNotFoundError, sqlite3.OperationalError):
                if os.path.exists(os.path.join(folder, "lock")):
                    raise
                # Otherwise a sweep by another process took the folder before it was locked.
        return self._held[0]

    def __enter__(self) -> "Scratch":
        sweep(*self._place)
        return self

    def __exit__(self, *_: object) -> None:
        if self._held:
            with closing(self._held[1]):
                self._held = None
            sweep(*self._place)
