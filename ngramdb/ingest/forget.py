"""Removing documents, and the sentences that hold a phrase."""

import os
import sqlite3
from collections.abc import Iterator

import numpy as np

from ngramdb.errors import InputError, require
from ngramdb.ingest import identity
from ngramdb.ingest.change import Change, changing
from ngramdb.ingest.phrases import PhraseFinder
from ngramdb.results import Forgotten
from ngramdb.settings import BOS, EOS, Resources
from ngramdb.store import documents
from ngramdb.store.arrays import Ints
from ngramdb.store.documents import Record
from ngramdb.store.file import Store
from ngramdb.text import chunks
from ngramdb.text.chunks import Chunk
from ngramdb.text.tokenizers import tokenizer_for


def _named(db: sqlite3.Connection, home: str, wanted: list[str]) -> list[Record]:
    """For each name: the document at that path or of that name, or else those in that folder."""
    records = documents.records(db)
    by_name = {(record.name, bool(record.is_file)): record for record in records}
    found: dict[Record, None] = {}
    for name in wanted:
        require(name, "A document's name cannot be empty.")
        path = identity.name_of(os.path.realpath(name), home)
        exact = by_name.get((name, False)) or by_name.get((path, True)) or by_name.get((name, True))
        folder = os.path.join(os.path.realpath(name), "")
        matches = (
            [exact] if exact else [r for r in records if r.is_file and identity.path_of(r, home).startswith(folder)]
        )
        if not matches:
            raise InputError(f"No document is called {name}. `ngramdb documents` lists them.")
        found.update(dict.fromkeys(matches))
    return list(found)


def forget_documents(store: Store, names: list[str], resources: Resources, dry_run: bool) -> list[Forgotten]:
    if dry_run:
        with store.reading() as reader:
            reader.require_documents("Forgetting")
            records = _named(reader.db, store.home, names)
    else:
        with changing(store, resources, erasing=True) as change:
            change.remove(records := _named(change.db, store.home, names))
    return [Forgotten(record.name, record.sentences, record.tokens) for record in records]


def _doomed(db: sqlite3.Connection, finder: PhraseFinder, record: Record) -> list[int]:
    """The numbers of the document's sentences that a match touches."""
    doomed: set[int] = set()
    opened = 0
    for _, chunk, carried, starts, ends in finder.search(db, record):
        begins = chunk.ids == BOS
        if len(starts):
            sentence = begins.cumsum() + opened - int(begins[:carried].sum())
            for first, last in set(zip(sentence[starts].tolist(), sentence[ends - 1].tolist(), strict=True)):
                doomed.update(range(first, last + 1))
        opened += int(begins[carried:].sum())
    return sorted(doomed)


def _divided(db: sqlite3.Connection, record: Record, doomed: list[int]) -> Iterator[tuple[int, Chunk, Ints]]:
    """Each chunk that has a part of those sentences, and which of its ids they are."""
    opened = 0
    for number, data in documents.chunks(db, record):
        chunk = chunks.load(data)
        sentence = (chunk.ids == BOS).cumsum() + opened
        opened = int(sentence[-1]) if len(sentence) else opened
        if (lost := np.isin(sentence, doomed)).any():
            yield number, chunk, lost


def _redact(db: sqlite3.Connection, finder: PhraseFinder, change: Change | None) -> list[Forgotten]:
    result = []
    records = documents.records(db)
    for done, record in enumerate(records, 1):
        if doomed := _doomed(db, finder, record):
            tokens = 0
            for number, (forms, ids), lost in _divided(db, record, doomed):
                tokens += int(np.count_nonzero(~np.isin(ids[lost], (BOS, EOS))))
                if change:
                    change.remove_sentences([Chunk(forms, ids[lost]).compact()])
                    documents.replace_chunk(db, number, Chunk(forms, ids[~lost]).compact().store().data)
            result.append(Forgotten(record.name, len(doomed), tokens))
            if change:
                # The hash goes too: with the rest of the text, it would confirm a guess at the phrase.
                left = {"tokens": record.tokens - tokens, "sentences": record.sentences - len(doomed)}
                documents.save(db, record._replace(sha256=None, redacted=record.redacted + len(doomed), **left))  # type: ignore[arg-type]
        if change:
            change.progress("Searching", done, len(records))
    return result


def forget_phrase(store: Store, text: str, resources: Resources, dry_run: bool) -> list[Forgotten]:
    tokenizer = tokenizer_for(store.settings)
    phrase = tokenizer.phrase(text)
    require(phrase, "The phrase holds nothing to look for.")
    finder = PhraseFinder(tokenizer, phrase, across=True)
    if dry_run:
        with store.reading() as reader:
            reader.require_documents("Forgetting")
            return _redact(reader.db, finder, None)
    with changing(store, resources, erasing=True) as change:
        return _redact(change.db, finder, change)
