"""What the methods of NgramDB return. A list of any of these goes into pandas.DataFrame as it is."""

# A field named `count` hides tuple.count, which nobody needs on a row.
# mypy: disable-error-code="assignment"

from typing import NamedTuple


class Prediction(NamedTuple):
    word: str
    token: str
    score: float
    order: int


class Score(NamedTuple):
    log10_prob: float
    perplexity: float
    tokens: int
    unknown: int


class TokenScore(NamedTuple):
    token: str
    log10_prob: float
    order: int
    unknown: bool


class Evaluation(NamedTuple):
    tokens: int
    unknown: int
    perplexity: float
    perplexity_known: float
    top1: float
    top3: float
    top5: float
    keystroke_savings: float
    ms_per_prediction: float


class Phrase(NamedTuple):
    phrase: str
    count: int
    per_million: float


class Collocation(NamedTuple):
    first: str
    second: str
    count: int
    score: float


class ConcordanceLine(NamedTuple):
    left: str
    match: str
    right: str
    document: str


class RankFrequency(NamedTuple):
    """One step of a rank-frequency curve: `rank` n-grams were seen at least `count` times."""

    order: int
    rank: int
    count: int


class Document(NamedTuple):
    name: str
    tokens: int
    sentences: int
    lines: str
    encoding: str | None
    field: str | None
    match: str | None
    redacted: bool


class Forgotten(NamedTuple):
    document: str
    sentences: int
    tokens: int


class Skipped(NamedTuple):
    name: str
    reason: str


class Summary(NamedTuple):
    """What an ingest or a merge did, by document name. `tokens` and `sentences` are those it added."""

    added: list[str]
    replaced: list[str]
    renamed: list[tuple[str, str]]
    unchanged: list[str]
    missing: list[str]
    skipped: list[Skipped]
    tokens: int = 0
    sentences: int = 0


class Info(NamedTuple):
    path: str
    bytes: int
    format_version: int
    order: int
    unit: str
    tokenizer: str
    keep_case: bool
    min_count: int | None
    holds_text: bool
    documents: int
    sentences: int
    tokens: int
    vocabulary: int
    ngrams: dict[int, int]


class Typed(NamedTuple):
    text: str
    keystrokes: int
    saved: int
