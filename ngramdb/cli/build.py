"""Commands that write a file."""

import os
import sys
import time
from contextlib import AbstractContextManager, suppress
from typing import Annotated, Any

from typer import Argument, Exit, Option

from ngramdb.cli import options, output, streams
from ngramdb.cli.options import DEFAULT_DB, Database, DryRun, Memory, Workers
from ngramdb.cli.output import notice, plural, size_text
from ngramdb.cli.progress import progress_bar
from ngramdb.database import NgramDB
from ngramdb.results import Forgotten, Info, Summary
from ngramdb.settings import ExportFormat

_NAMES_SHOWN = 10

HOLDS_TEXT = "This file holds the corpus's text. To share only a model, use `ngramdb prune`."


class _Discard(Exception):
    """Keeps a dry run from creating the database."""


def _opened(path: str, asked: dict[str, Any]) -> AbstractContextManager[NgramDB]:
    """The database, if it agrees with the settings that were asked for, or else a new one that has them."""
    if not os.path.exists(path):
        return NgramDB.building(path, **{name: value for name, value in asked.items() if value is not None})
    db = NgramDB(path)
    db.settings.confirm(**asked)
    return db


def _report(summary: Summary, dry_run: bool, seconds: float) -> None:
    lists = {
        "Would add": summary.added if dry_run else [],
        "Would replace" if dry_run else "Replaced": summary.replaced,
        "Would rename" if dry_run else "Renamed": [f"{old} to {new}" for old, new in summary.renamed],
        "Skipped": [f"{name}: {reason}" for name, reason in summary.skipped],
        "Gone from disk, but counted until you `forget` it:": summary.missing,
        "Standard input is now the document": []
        if dry_run
        else [name for name in summary.added if name.startswith("stdin-") and "." not in name],
    }
    for label, names in lists.items():
        shown = names if dry_run else names[:_NAMES_SHOWN]
        for name in shown:
            notice(f"{label} {name}")
        if len(names) > len(shown):
            notice(f"  and {len(names) - len(shown):,} more")
    kinds = ("added", "replaced", "renamed", "unchanged", "skipped")
    counts = ", ".join(f"{len(getattr(summary, kind)):,} {kind}" for kind in kinds if getattr(summary, kind)) or "none"
    if dry_run:
        notice(f"Dry run, so nothing changed. Documents would be: {counts}.")
    else:
        read = f"{plural(summary.tokens, 'token')} in {plural(summary.sentences, 'sentence')}"
        notice(f"Documents: {counts}.")
        notice(f"Counted {read} in {seconds:.1f} s.")


def _describe(info: Info) -> None:
    ngrams = plural(sum(info.ngrams.values()), "n-gram")
    notice(f"{info.path}: order {info.order}, {ngrams}, {size_text(info.bytes)}.")
    if info.min_count:
        notice(f"It is read-only, without documents, and keeps n-grams seen {info.min_count:,} or more times.")
        if not info.vocabulary:
            notice("No word was seen that often, so it has nothing to predict.")


def ingest(
    paths: Annotated[list[str], Argument(metavar="PATH", help="Files and folders, or - for standard input.")],
    order: Annotated[int | None, Option(metavar="N", help="The longest n-gram, 1 to 20. 5 by default.")] = None,
    unit: options.Unit = None,
    tokenizer: options.Tokenizer = None,
    keep_case: options.KeepCase = False,
    lines: options.Lines = None,
    encoding: options.Encoding = None,
    field: options.Field = None,
    match: options.Match = None,
    glob: options.Glob = None,
    dry_run: DryRun = False,
    min_count: Annotated[
        int | None,
        Option(metavar="N", help="Create a pruned, read-only model of n-grams seen N times or more."),
    ] = None,
    memory: Memory = "512M",
    workers: Workers = None,
    scheduler: Annotated[
        str | None, Option(metavar="ADDRESS", help="Count on the Dask cluster at tcp://HOST:PORT.")
    ] = None,
    scratch: Annotated[
        str | None,
        Option(metavar="FOLDER", help="Where work in progress goes. Beside the database by default."),
    ] = None,
    db: Database = DEFAULT_DB,
) -> None:
    """Count text into the database, creating it if need be.

    Run it again whenever the files change: unchanged ones are skipped and changed ones replaced.
    The order, unit, tokenizer and case are fixed when the database is created.

    Example: ngramdb ingest corpus/ --glob '*.txt'
    """
    started, is_new = time.monotonic(), not os.path.exists(db)
    asked = {"order": order, "unit": unit, "tokenizer": tokenizer, "keep_case": keep_case or None}
    with suppress(_Discard), _opened(db, asked) as database, progress_bar() as progress:
        summary = database.ingest(
            paths,
            lines=lines,
            encoding=encoding,
            field=field,
            match=match,
            glob=glob,
            dry_run=dry_run,
            min_count=min_count,
            memory=memory,
            workers=workers,
            scheduler=scheduler,
            scratch=scratch,
            progress=progress,
        )
        info = database.info()
        if dry_run:
            raise _Discard
    _report(summary, dry_run, time.monotonic() - started)
    if not dry_run:
        _describe(info)
        if is_new and info.holds_text:
            notice(HOLDS_TEXT)


def forget(
    paths: Annotated[list[str] | None, Argument(metavar="PATH", help="Documents, by path, folder or name.")] = None,
    phrase: Annotated[
        str | None,
        Option(metavar="TEXT", help="Remove every sentence that holds this. - reads phrases from standard input."),
    ] = None,
    dry_run: DryRun = False,
    memory: Memory = "512M",
    workers: Workers = None,
    format: options.Format = "table",
    db: Database = DEFAULT_DB,
) -> None:
    """Remove documents, or the sentences that hold a phrase.

    The files are not needed. Exits 1 if no sentence holds the phrase.

    Example: ngramdb forget corpus/draft.txt
    """
    with NgramDB(db) as database:
        if phrase == "-" and sys.stdin.isatty():
            from getpass import getpass

            phrase = getpass("Phrase: ")
        elif phrase == "-":
            phrase = "\n".join(line for batch in streams.batches("-") for line in batch)
        with progress_bar() as progress:
            forgotten = database.forget(
                paths or (), phrase=phrase, dry_run=dry_run, memory=memory, workers=workers, progress=progress
            )
    output.rows(forgotten, Forgotten, format, "No sentence holds the phrase.")
    if not forgotten:
        raise Exit(1)
    sys.stdout.flush()
    lost = f"{plural(sum(each.sentences for each in forgotten), 'sentence')} of {plural(len(forgotten), 'document')}"
    notice(f"Would forget {lost}." if dry_run else f"Forgot {lost}.")


def merge(
    paths: Annotated[list[str], Argument(metavar="OTHER.db", help="Databases with the same settings.")],
    memory: Memory = "512M",
    workers: Workers = None,
    db: Database = DEFAULT_DB,
) -> None:
    """Add the documents of other databases.

    A document that both hold is counted once. A new database takes the settings of the first.

    Example: ngramdb merge novels.db letters.db --db all.db
    """
    started = time.monotonic()
    with NgramDB(paths[0]) as first:
        asked = {} if os.path.exists(db) else first.settings._asdict()
    with _opened(db, asked) as database, progress_bar() as progress:
        summary = database.merge(paths, memory=memory, workers=workers, progress=progress)
        info = database.info()
    _report(summary, False, time.monotonic() - started)
    _describe(info)


def prune(
    output: Annotated[str, Option("--output", "-o", metavar="SMALL.db", help="The new file.")],
    min_count: Annotated[int | None, Option(metavar="N", help="Keep n-grams seen at least N times.")] = None,
    max_size: Annotated[str | None, Option(metavar="SIZE", help="Keep as many as fit in a file of this size.")] = None,
    memory: Memory = "512M",
    workers: Workers = None,
    db: Database = DEFAULT_DB,
) -> None:
    """Write a small, read-only model for shipping.

    It holds no document text, file name or pruned word. Pruning does not anonymise: frequent phrases remain.

    Example: ngramdb prune --output small.db --max-size 30M
    """
    with NgramDB(db) as database, progress_bar() as progress:
        info = database.prune(
            output, min_count=min_count, max_size=max_size, memory=memory, workers=workers, progress=progress
        )
    _describe(info)


def export(
    output: Annotated[
        str,
        Option(
            "--output", "-o", metavar="FILE", help="Compressed if it ends in .gz, .bz2 or .xz. - is standard output."
        ),
    ],
    format: Annotated[
        ExportFormat, Option(help="A Kneser-Ney model for KenLM, or counts as SRILM writes them.")
    ] = "arpa",
    db: Database = DEFAULT_DB,
) -> None:
    """Write the model as an ARPA file, or its counts.

    Example: ngramdb export --format arpa --output model.arpa.gz
    """
    with NgramDB(db) as database, progress_bar() as progress:
        database.export(output, format=format, progress=progress)
    if os.path.isfile(output):
        notice(f"Wrote {output}, {size_text(os.path.getsize(output))}.")
