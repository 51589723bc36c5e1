"""Ranks lines by how much they resemble a corpus, as a first step in filtering text."""

import tempfile
from pathlib import Path

from ngramdb import NgramDB

LINES = ["tea of cup a made She.", "She made a cup of tea.", "Click here for cheap watches!"]

with tempfile.TemporaryDirectory() as folder, NgramDB.create(Path(folder, "filter.db")) as db:
    db.ingest(Path(__file__).with_name("corpus"))
    scored = zip(db.score_many(LINES), LINES, strict=True)
    for score, line in sorted(scored, key=lambda pair: pair[0].perplexity):
        print(f"{score.perplexity:8.1f}  {line}")
