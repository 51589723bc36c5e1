from itertools import count

import pytest
from oracle import text_of

from ngramdb import NgramDB
from ngramdb.ingest import budget

pytest.register_assert_rewrite("support")


@pytest.fixture(autouse=True)
def _own_folder(tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    monkeypatch.delenv("NGRAMDB_DB", raising=False)


@pytest.fixture
def model(tmp_path):
    """Makes a database of texts, or of lists of sentences that are then taken as already tokenised."""
    made, numbers = [], count()

    def make(*texts, path=None, **settings):
        if texts and not isinstance(texts[0], str):
            texts, settings = map(text_of, texts), {"tokenizer": "whitespace"} | settings
        db = NgramDB.create(path or f"model-{next(numbers)}.db", **settings)
        made.append(db)
        for text in texts:
            db.add_text(text)
        return db

    yield make
    for db in made:
        db.close()


@pytest.fixture
def small_parts(monkeypatch):
    """Count so few tokens at a time that a small corpus takes the paths of a huge one."""
    monkeypatch.setattr(budget, "_MOST_POSITIONS", 150)
