"""The documents that were counted, and their stored text."""

import sqlite3
from collections.abc import Iterator
from typing import NamedTuple

from ngramdb.settings import Reading

# Every table that holds words or names.
_TEXT_TABLES = ("tokens", "spellings", "documents", "chunks")


class Record(NamedTuple):
    """A row of `documents`."""

    id: int | None
    name: str
    is_file: bool
    sha256: str | None
    encoding: str | None
    lines: str | None
    field: str | None
    pattern: str | None
    read_as: str = ""
    tokens: int = 0
    sentences: int = 0
    redacted: int = 0

    @property
    def reading(self) -> Reading:
        return Reading._make((self.encoding, self.lines, self.field, self.pattern))


def records(db: sqlite3.Connection) -> list[Record]:
    return list(map(Record._make, db.execute("SELECT * FROM documents ORDER BY name, is_file")))


def count(db: sqlite3.Connection) -> int:
    return db.execute("SELECT count(*) FROM documents").fetchall()[0][0]


def named(db: sqlite3.Connection, name: str, is_file: bool) -> Record | None:
    rows = db.execute("SELECT * FROM documents WHERE name=? AND is_file=?", (name, is_file)).fetchall()
    return Record._make(rows[0]) if rows else None


def save(db: sqlite3.Connection, record: Record) -> Record:
    """Write a record, and return it with its id."""
    cursor = db.execute(f"INSERT OR REPLACE INTO documents VALUES ({','.join('?' * len(record))})", record)
    return record._replace(id=cursor.lastrowid)


def delete(db: sqlite3.Connection, record: Record) -> None:
    db.execute("DELETE FROM chunks WHERE document_id=?", (record.id,))
    db.execute("DELETE FROM documents WHERE id=?", (record.id,))


def add_chunk(db: sqlite3.Connection, document: int | None, data: bytes) -> None:
    db.execute("INSERT INTO chunks (document_id, data) VALUES (?,?)", (document, data))


def replace_chunk(db: sqlite3.Connection, chunk: int, data: bytes) -> None:
    db.execute("UPDATE chunks SET data=? WHERE id=?", (data, chunk))


def chunks(db: sqlite3.Connection, record: Record) -> Iterator[tuple[int, bytes]]:
    """The id and bytes of each chunk of a document. The table may be changed between two of them."""
    for (number,) in db.execute("SELECT id FROM chunks WHERE document_id=? ORDER BY id", (record.id,)).fetchall():
        yield db.execute("SELECT id, data FROM chunks WHERE id=?", (number,)).fetchall()[0]


def stored_bytes(db: sqlite3.Connection, record: Record) -> int:
    query = "SELECT coalesce(sum(length(data)), 0) FROM chunks WHERE document_id=?"
    return db.execute(query, (record.id,)).fetchall()[0][0]


def erase_traces(db: sqlite3.Connection) -> None:
    """Rewrite the tables that hold text.

    secure_delete zeroes a deleted row, but not the stale copies of it that page splits left behind.
    """
    for table in _TEXT_TABLES:
        db.execute(f"CREATE TEMP TABLE kept AS SELECT * FROM {table}")
        db.execute(f"DELETE FROM {table}")
        db.execute(f"INSERT INTO {table} SELECT * FROM kept")
        db.execute("DROP TABLE kept")
