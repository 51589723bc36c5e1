"""Commands that show what a database holds, and how it reads text."""

import json
import os
import shutil
import sys
from typing import Annotated, Any, Literal

from typer import Argument, Option

from ngramdb.cli import options, output, streams
from ngramdb.cli.build import HOLDS_TEXT
from ngramdb.cli.options import DEFAULT_DB, Database, Format
from ngramdb.cli.progress import progress_bar
from ngramdb.database import NgramDB
from ngramdb.errors import DatabaseError
from ngramdb.results import Document
from ngramdb.settings import Settings
from ngramdb.text.display import printable
from ngramdb.text.tokenizers import tokenizer_for


def info(format: Format = "table", db: Database = DEFAULT_DB) -> None:
    """Show the settings and the size of the model.

    Example: ngramdb info --format json
    """
    with NgramDB(db) as database:
        found = database.info()
    output.record(found, format)
    if format == "table":
        print(f"\n{HOLDS_TEXT if found.holds_text else 'This is a pruned model: read-only, and without documents.'}")


def documents(
    limit: Annotated[int | None, Option("--limit", "-n", metavar="N", help="The most rows to print.")] = None,
    format: Format = "table",
    db: Database = DEFAULT_DB,
) -> None:
    """List what was counted, and how each was read.

    Example: ngramdb documents
    """
    with NgramDB(db) as database:
        found = database.documents(limit)
    if format != "table" or not found:
        output.rows(found, Document, format, "The database holds no documents.")
        return
    used = [
        at
        for at in range(len(Document._fields))
        if at < 4 or any(row[at] not in (None, False, "utf-8") for row in found)
    ]
    if sys.stdout.isatty():
        room = max(30, shutil.get_terminal_size().columns - 11 * (len(used) - 1))
        found = [row._replace(name="…" + row.name[1 - room :]) if len(row.name) > room else row for row in found]
    output.table([Document._fields[at] for at in used], [[row[at] for at in used] for row in found])


def check(db: Database = DEFAULT_DB) -> None:
    """Verify the file, its counts and all derived figures.

    Exits 1 on damage.

    Example: ngramdb check
    """
    with NgramDB(db) as database, progress_bar() as progress:
        faults = database.check(progress=progress)
    for fault in faults:
        print(printable(fault), flush=True)
    if faults:
        raise DatabaseError(f"{db} is damaged. Restore a backup, or rebuild it.")
    print(f"{printable(db)} is sound.")


def tokenize(
    text: Annotated[str, Argument(metavar="TEXT", help="The text, or - for standard input, line by line.")],
    file: Annotated[
        bool, Option("--file", help="Take TEXT as a path, or - as a whole file, and read it as ingest does.")
    ] = False,
    unit: options.Unit = None,
    tokenizer: options.Tokenizer = None,
    keep_case: options.KeepCase = False,
    lines: options.Lines = None,
    encoding: options.Encoding = None,
    field: options.Field = None,
    match: options.Match = None,
    format: Annotated[
        Literal["text", "json"], Option(help="A sentence a line, or a JSON array of sentences for each text.")
    ] = "text",
    db: Database = DEFAULT_DB,
) -> None:
    """Show how a text is split into sentences and tokens.

    It uses the database's settings if there is one. The output suits tools that read an exported model.

    Example: ngramdb tokenize "Dr. Lee isn't in. Try later!"
    """
    asked: dict[str, Any] = {"unit": unit, "tokenizer": tokenizer, "keep_case": keep_case or None}
    if os.path.exists(db) or db != DEFAULT_DB:
        with NgramDB(db) as database:
            (settings := database.settings).confirm(**asked)
    else:
        settings = Settings(**{name: value for name, value in asked.items() if value is not None}).checked()
    splitter, shown = tokenizer_for(settings), printable if sys.stdout.isatty() else str

    def write(sentences: list[list[str]]) -> None:
        if format == "json":
            print(json.dumps(sentences))
        else:
            print("\n".join(shown(" ".join(map(splitter.escape, sentence))) for sentence in sentences))

    if file:
        from ngramdb.settings import Reading
        from ngramdb.text.corpus import open_corpus

        with open_corpus(
            settings, db, [text], None, Reading(encoding, lines, field, match).checked(), "tokenize --file"
        ) as corpus:
            for sentence in corpus():
                write([sentence])
        return
    for batch in streams.batches(text):
        for line in batch:
            write(splitter.sentences(line))
        sys.stdout.flush()
