import itertools
import random

import pytest

from ngramdb import NgramDB
from ngramdb.settings import Reading, Settings
from ngramdb.text.corpus import open_corpus

WORDS = """the a and of to in was she he it that had with on for at by from ferry harbour rain map island sheep uncle
tide quay lighthouse crossing morning window bread kettle letter garden slowly never counted folded opened watched
carried remembered brown narrow quiet well-known don't café Zoë London I 12"""


class Writer:
    """Seeded nonsense with the shape of prose or of chat."""

    def __init__(self, seed):
        self.random = random.Random(seed)

    def words(self, count):
        return " ".join(self.random.choices(WORDS.split(), k=count))

    def sentence(self):
        text = self.words(self.random.randint(4, 22))
        frame = self.random.choice(["{}.", "{}.", "{}.", "{}?", "“{}!”", '"{}," said Mr. Lee.'])
        return frame.format(text[0].upper() + text[1:])

    def paragraphs(self, count):
        return [" ".join(self.sentence() for _ in range(self.random.randint(2, 7))) for _ in range(count)]

    def message(self, shortest, longest):
        while not shortest <= len(text := self.words(self.random.randint(1, longest // 4))) <= longest:
            pass
        return text


@pytest.fixture
def writer():
    return Writer


@pytest.fixture
def new_db(tmp_path_factory):
    """Makes empty databases, outside tmp_path."""
    made = []

    def make(order=2, **settings):
        made.append(NgramDB.create(tmp_path_factory.mktemp("db") / "test.db", order, **settings))
        return made[-1]

    yield make
    for db in made:
        db.close()


@pytest.fixture(scope="session")
def standard(tmp_path_factory):
    """An empty database with the default settings. Not to be changed."""
    with NgramDB.create(tmp_path_factory.mktemp("db") / "empty.db", 2) as db:
        yield db


@pytest.fixture
def read(tmp_path):
    """The sentences that ingest would count in a file with this content, each as its tokens between spaces."""
    numbers = itertools.count()

    def sentences(content, suffix=".txt", settings=None, **reading):
        path = tmp_path / f"{next(numbers)}{suffix}"
        path.write_bytes(content.encode() if isinstance(content, str) else content)
        settings = (settings or Settings()).checked()
        with open_corpus(settings, "", [str(path)], None, Reading(**reading).checked(), "ingest") as corpus:
            return [" ".join(sentence) for sentence in corpus()]

    return sentences
