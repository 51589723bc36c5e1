"""Which document a file is, and whether it is new, changed, renamed or the same as before."""

import hashlib
import os
import sqlite3
from collections import defaultdict
from itertools import chain
from typing import NamedTuple

from ngramdb.errors import InputError
from ngramdb.results import Skipped, Summary
from ngramdb.settings import DEFAULT_READING, Reading, Settings
from ngramdb.store import documents
from ngramdb.store.documents import Record
from ngramdb.text import chunks, files, sources
from ngramdb.text.bulk import BulkTokenizer
from ngramdb.text.sources import Finder, Source
from ngramdb.text.tokenizers import tokenizer_for

REDACTED = "a phrase was forgotten from this document; forget the document to take in another version"


class Plan(NamedTuple):
    summary: Summary
    reads: list[tuple[Source, Record]]
    removals: list[Record]
    renames: list[Record]


def name_of(path: str, home: str) -> str:
    """The name of the document at a resolved path, for the database at `home`."""
    try:
        name = os.path.relpath(path, os.path.dirname(home))
    except ValueError:  # It is on another drive.
        name = path
    return os.fsencode(name.replace(os.sep, "/")).decode(errors="backslashreplace")


def path_of(record: Record, home: str) -> str:
    return os.path.normpath(os.path.join(os.path.dirname(home), record.name))


def generated_name(kind: str) -> str:
    """Random, so that two databases never give one name to different texts."""
    return f"{kind}-{os.urandom(6).hex()}"


def _digest(source: Source) -> str:
    with open(source.path, "rb") as file:
        return hashlib.file_digest(file, "sha256").hexdigest()


def _was_redacted_to(db: sqlite3.Connection, settings: Settings, source: Source, record: Record) -> bool:
    """Whether a file is a redacted document plus its lost sentences. Its hash would betray the phrase."""
    kept = chain(chunks.sentences(chunks.load(data) for _, data in documents.chunks(db, record)), [[]])
    wanted, spare = next(kept), record.redacted
    try:
        with files.read(files.Extent(source.path, record.reading)) as (_, blocks):
            for sentence in chunks.sentences(BulkTokenizer(tokenizer_for(settings), 10_000).chunks(blocks)):
                if sentence == wanted:
                    wanted = next(kept)
                elif (spare := spare - 1) < 0:
                    return False
    except InputError:
        return False
    return record.sentences > 0 and not wanted and spare == 0


def plan(
    db: sqlite3.Connection, settings: Settings, home: str, finder: Finder, found: list[Source], asked: Reading
) -> Plan:
    """What an ingest of these sources has to do."""
    result = Plan(Summary([], [], [], [], [], finder.skipped), [], [], [])
    known = {record.name: record for record in documents.records(db) if record.is_file}
    names = [generated_name("stdin") if source.piped else name_of(source.path, home) for source in found]
    present = set(names)
    gone: dict[str | None, list[Record]] = defaultdict(list)
    for name, record in known.items():
        if name not in present and not os.path.isfile(path_of(record, home)):
            gone[record.sha256].append(record)

    for source, name in zip(found, names, strict=True):
        old, digest = known.get(name), None
        if not finder.may_open(source):
            continue
        if old is None and gone:
            digest = _digest(source)
            same = gone.get(digest) or [
                each for each in gone.get(None, []) if _was_redacted_to(db, settings, source, each)
            ]
            if same and not source.piped:
                # Of several copies that have gone, the one with this file's name is the likeliest.
                old = min(same, key=lambda each: os.path.basename(each.name) != os.path.basename(name))
                gone[old.sha256].remove(old)
                result.summary.renamed.append((old.name, name))
                result.renames.append(old := old._replace(name=name))
        if old and old.redacted:
            finder.skipped.append(Skipped(source.shown, REDACTED))
            continue
        reading = asked.over(old.reading if old else DEFAULT_READING)
        reading = sources.reading_for(source, reading, settings.tokenizer == "whitespace")
        # A file that was counted and is now empty is a changed file.
        if not (old and not os.path.getsize(source.path)) and not finder.usable(source, reading):
            continue
        record = Record(None, name, not source.piped, digest or _digest(source), *reading)
        if old and (old.sha256, old.reading) == (record.sha256, reading):
            if name in known:
                result.summary.unchanged.append(name)
            continue
        (result.summary.replaced if old else result.summary.added).append(name)
        result.reads.append((source, record))
        result.removals.extend([old] if old else [])
    result.summary.missing.extend(sorted(record.name for records in gone.values() for record in records))
    return result
