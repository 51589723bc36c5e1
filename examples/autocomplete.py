"""A keyboard's back end: it suggests words, learns from what is sent, and can unlearn it."""

import tempfile
from pathlib import Path

from ngramdb import NgramDB

with tempfile.TemporaryDirectory() as folder, NgramDB.create(Path(folder, "keyboard.db")) as db:
    db.ingest(Path(__file__).with_name("corpus"))

    def suggest(typed: str) -> None:
        print(f"{typed!r:24}", *(each.word for each in db.complete(typed, limit=3)))

    suggest("I want to ")
    suggest("I dont")
    suggest("Meet me at the cafe")

    message = db.add_text("Meet me at the zoo.")
    suggest("Meet me at the ")
    db.forget(message)
    suggest("Meet me at the ")
