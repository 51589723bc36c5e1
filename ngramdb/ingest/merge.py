"""Adding the documents of other databases."""

import os
from contextlib import closing
from itertools import count

from ngramdb.errors import UsageError, require
from ngramdb.ingest import identity
from ngramdb.ingest.change import Change, changing
from ngramdb.results import Skipped, Summary
from ngramdb.settings import Resources
from ngramdb.store import documents
from ngramdb.store.documents import Record
from ngramdb.store.file import Store


def merge(store: Store, paths: list[str], resources: Resources) -> Summary:
    require(paths, "Name at least one database to merge.")
    summary = Summary([], [], [], [], [], [])
    added: list[Record] = []
    with changing(store, resources) as change:
        for path in paths:
            with closing(Store(path, store.timeout)) as other:
                require(not os.path.samefile(other.path, store.path), f"{path} cannot be merged into itself.")
                for name, ours, theirs in zip(store.settings._fields, store.settings, other.settings, strict=True):
                    if ours != theirs:
                        raise UsageError(f"{path} has {name.replace('_', '-')} {theirs}, and {store.name} has {ours}.")
                added += _take_documents(change, store.home, other, summary)
    summary.added.extend(record.name for record in added)
    return summary._replace(tokens=sum(r.tokens for r in added), sentences=sum(r.sentences for r in added))


def _take_documents(change: Change, home: str, other: Store, summary: Summary) -> list[Record]:
    held = identity.namesakes(documents.records(change.db))
    taken, copies = [], []
    with other.reading() as reader:
        reader.require_documents(f"Merging {other.name}")
        for record in documents.records(reader.db):
            name = identity.name_of(identity.path_of(record, other.home), home) if record.is_file else record.name
            # The same file may be known by its place on disk, or by its place in a copy of the folder.
            namesakes = held[identity.stem(name)] + held[identity.stem(record.name)]
            if any(identity.same_text(each, record) for each in namesakes):
                summary.unchanged.append(name)
            elif any(each.redacted or record.redacted for each in namesakes):
                summary.skipped.append(Skipped(name, identity.REDACTED))
            else:
                names = (name if number == 1 else f"{name} ({number})" for number in count(1))
                free = next(each for each in names if not documents.named(change.db, each, record.is_file))
                copy = documents.save(change.db, record._replace(id=None, name=free))
                for _, data in documents.chunks(reader.db, record):
                    documents.add_chunk(change.db, copy.id, data)
                taken.append(record)
                copies.append(copy)
        change.recount(reader.db, taken, 1)
    return copies
