"""NgramDB, the one public entry point.

Most methods import what does their work when they are called. A program that only predicts or generates
then never loads numpy, SQLAlchemy or Alembic.
"""

import os
from collections.abc import Iterable, Iterator
from contextlib import contextmanager
from typing import Any, Literal, Self, overload

from ngramdb import results
from ngramdb.errors import require, require_range
from ngramdb.groups import groups
from ngramdb.model import predict
from ngramdb.model.smoothing import smoother
from ngramdb.results import Prediction, Score, TokenScore
from ngramdb.settings import (
    ExportFormat,
    Lines,
    Measure,
    Progress,
    Reading,
    Resources,
    Settings,
    Smoothing,
    StrPath,
    TokenizerName,
    Unit,
    as_list,
    quiet,
)
from ngramdb.store import documents, schema
from ngramdb.store.file import Store, building
from ngramdb.text.tokenizers import tokenizer_for

_TIMEOUT = 30.0
_MAX_LIMIT = 10**9
_TOKENS_A_BATCH = 100_000


def _limit(limit: int) -> int:
    require_range("--limit", limit, 1)
    return min(int(limit), _MAX_LIMIT)


class NgramDB:
    """A database of n-gram counts. One object serves several threads, and sees others' changes at once.

    A write waits up to `timeout` seconds for another to finish.
    """

    def __init__(self, path: StrPath = "ngrams.db", *, timeout: float = _TIMEOUT) -> None:
        self._store = Store(os.fspath(path), timeout)

    @classmethod
    def create(
        cls,
        path: StrPath,
        order: int = 5,
        *,
        unit: Unit = "word",
        tokenizer: TokenizerName = "standard",
        keep_case: bool = False,
    ) -> Self:
        """Create an empty database and open it. Fails if the file exists."""
        with cls.building(path, order, unit=unit, tokenizer=tokenizer, keep_case=keep_case):
            pass
        return cls(path)

    @classmethod
    @contextmanager
    def building(
        cls,
        path: StrPath,
        order: int = 5,
        *,
        unit: Unit = "word",
        tokenizer: TokenizerName = "standard",
        keep_case: bool = False,
    ) -> Iterator[Self]:
        """A new database that appears at `path` only if the `with` block succeeds. It needs no log to fill."""
        with building(os.fspath(path), Settings(order, unit, tokenizer, keep_case).checked(), _TIMEOUT) as store:
            db = cls.__new__(cls)
            db._store = store
            yield db

    def close(self) -> None:
        self._store.close()

    def __enter__(self) -> Self:
        return self

    def __exit__(self, *_: object) -> None:
        self.close()

    def __repr__(self) -> str:
        return f"NgramDB({self._store.name!r})"

    @property
    def settings(self) -> Settings:
        """The order, unit, tokenizer and keep_case that were fixed at creation."""
        return self._store.settings

    def ingest(
        self,
        paths: StrPath | Iterable[StrPath],
        *more: StrPath,
        lines: Lines | None = None,
        encoding: str | None = None,
        field: str | None = None,
        match: str | None = None,
        glob: str | None = None,
        dry_run: bool = False,
        min_count: int | None = None,
        memory: int | str = "512M",
        workers: int | None = None,
        scheduler: str | None = None,
        executor: Any = None,
        scratch: StrPath | None = None,
        progress: Progress | None = None,
    ) -> results.Summary:
        """Count files and folders, all or nothing. Unchanged files are skipped and changed ones replaced."""
        from ngramdb.ingest.add import ingest

        reading = Reading(encoding, lines, field, match).checked()
        resources = Resources(memory, workers, progress, executor, scheduler, os.fspath(scratch) if scratch else None)
        return ingest(self._store, as_list(paths) + as_list(more), glob, reading, resources, min_count, dry_run)

    def add_text(self, text: str, name: str | None = None, *, lines: Lines = "auto") -> str:
        """Count a text, in place of any earlier one of that name. Returns its name, made up if not given."""
        from ngramdb.ingest.add import add_text

        return add_text(self._store, text, name, lines)

    def forget(
        self,
        paths: StrPath | Iterable[StrPath] = (),
        *more: StrPath,
        phrase: str | None = None,
        dry_run: bool = False,
        memory: int | str = "512M",
        workers: int | None = None,
        progress: Progress | None = None,
    ) -> list[results.Forgotten]:
        """Remove documents by path, folder or name, or else every sentence that holds a line of `phrase`."""
        from ngramdb.ingest.forget import forget_documents, forget_phrase

        names, resources = as_list(paths) + as_list(more), Resources(memory, workers, progress)
        require(bool(names) != (phrase is not None), "Give either documents to forget or --phrase.")
        if phrase is not None:
            return forget_phrase(self._store, phrase, resources, dry_run)
        return forget_documents(self._store, names, resources, dry_run)

    def merge(
        self,
        paths: StrPath | Iterable[StrPath],
        *more: StrPath,
        memory: int | str = "512M",
        workers: int | None = None,
        progress: Progress | None = None,
    ) -> results.Summary:
        """Add the documents of other databases that have the same settings. One held by both counts once."""
        from ngramdb.ingest.merge import merge

        return merge(self._store, as_list(paths) + as_list(more), Resources(memory, workers, progress))

    def prune(
        self,
        output: StrPath,
        *,
        min_count: int | None = None,
        max_size: int | str | None = None,
        memory: int | str = "512M",
        workers: int | None = None,
        progress: Progress | None = None,
    ) -> results.Info:
        """Write a new, read-only model without the rare n-grams and without the documents."""
        from ngramdb.ingest.prune import prune

        prune(self._store, os.fspath(output), min_count, max_size, Resources(memory, workers, progress))
        with NgramDB(output) as pruned:
            return pruned.info()

    def export(self, output: StrPath, *, format: ExportFormat = "arpa", progress: Progress | None = None) -> None:
        """Write an ARPA file, or counts as SRILM writes them. A suffix such as .gz compresses it."""
        from ngramdb.model.export import export

        export(self._store, os.fspath(output), format, progress or quiet)

    def _offer(self, limit: int, punctuation: bool, exclude: Iterable[str]) -> predict.Offer:
        return predict.Offer(_limit(limit), punctuation, predict.excluded_tokens(self.settings, exclude))

    def predict(
        self,
        text: str,
        limit: int = 5,
        *,
        smoothing: Smoothing = "kneser-ney",
        order: int | None = None,
        punctuation: bool = False,
        exclude: Iterable[str] = (),
        sentence_start: bool = True,
    ) -> list[Prediction]:
        """The likeliest words after the last sentence of `text`."""
        with self._store.reading() as reader:
            return predict.predict(
                reader,
                smoother(reader, smoothing, order),
                text,
                self._offer(limit, punctuation, exclude),
                sentence_start,
            )

    def complete(
        self,
        text: str,
        limit: int = 5,
        *,
        smoothing: Smoothing = "kneser-ney",
        order: int | None = None,
        punctuation: bool = False,
        exclude: Iterable[str] = (),
        sentence_start: bool = True,
    ) -> list[Prediction]:
        """The likeliest words that finish the last one of `text`. After a space, the same as `predict`."""
        with self._store.reading() as reader:
            return predict.complete(
                reader,
                smoother(reader, smoothing, order),
                text,
                self._offer(limit, punctuation, exclude),
                sentence_start,
            )

    def probability(
        self,
        word: str,
        context: str = "",
        *,
        smoothing: Smoothing = "kneser-ney",
        order: int | None = None,
        sentence_start: bool = True,
    ) -> float:
        """The probability of one token after `context`, or with Stupid Backoff its score."""
        with self._store.reading() as reader:
            reader.require_text()
            return predict.probability(reader, smoother(reader, smoothing, order), word, context, sentence_start)

    def generate(
        self,
        start: str = "",
        *,
        count: int = 1,
        seed: int | None = None,
        order: int | None = None,
        max_tokens: int | None = None,
        temperature: float = 1.0,
        top_k: int | None = None,
        top_p: float | None = None,
        novel: bool = False,
        exclude: Iterable[str] = (),
        sentence_start: bool = True,
    ) -> str:
        """`start` continued to the end of a sentence, `count` times, one to a line."""
        from ngramdb.model.generate import Controls, Generator

        require_range("--count", count, 1)
        controls = Controls(temperature, top_k, top_p, predict.excluded_tokens(self.settings, exclude))
        with self._store.reading() as reader:
            generator = Generator(reader, start, seed, order, max_tokens, controls, novel, sentence_start)
            return "\n".join(generator.sentence() for _ in range(count))

    @overload
    def score(self, text: str, *, per_token: Literal[False] = False, order: int | None = None) -> Score: ...
    @overload
    def score(self, text: str, *, per_token: Literal[True], order: int | None = None) -> list[TokenScore]: ...
    def score(self, text: str, *, per_token: bool = False, order: int | None = None) -> Score | list[TokenScore]:
        """The Kneser-Ney probability of a text, in all or token by token."""
        return next(self._scores([text], per_token, order))

    @overload
    def score_many(
        self, texts: Iterable[str], *, per_token: Literal[False] = False, order: int | None = None
    ) -> Iterator[Score]: ...
    @overload
    def score_many(
        self, texts: Iterable[str], *, per_token: Literal[True], order: int | None = None
    ) -> Iterator[list[TokenScore]]: ...
    def score_many(
        self, texts: Iterable[str], *, per_token: bool = False, order: int | None = None
    ) -> Iterator[Score | list[TokenScore]]:
        """`score` for each text, in batches and in flat memory."""
        require(not isinstance(texts, str), "score_many takes a list of texts. Use `score` for one.")
        return self._scores(texts, per_token, order)

    def _scores(self, texts: Iterable[str], per_token: bool, order: int | None) -> Iterator[Score | list[TokenScore]]:
        from ngramdb.model import score

        for batch in groups(
            map(tokenizer_for(self.settings).sentences, texts),
            lambda text: score.size(text) + 1,
            _TOKENS_A_BATCH,
        ):
            with self._store.reading() as reader:
                scored = (score.per_token if per_token else score.totals)(reader, smoother(reader, order=order), batch)
            yield from scored

    def evaluate(
        self,
        paths: StrPath | Iterable[StrPath],
        *more: StrPath,
        smoothing: Smoothing = "kneser-ney",
        order: int | None = None,
        lines: Lines | None = None,
        encoding: str | None = None,
        field: str | None = None,
        match: str | None = None,
        glob: str | None = None,
        progress: Progress | None = None,
    ) -> results.Evaluation:
        """Perplexity, accuracy and keystroke savings on held-out files."""
        from ngramdb.model.evaluate import evaluate

        names, reading = as_list(paths) + as_list(more), Reading(encoding, lines, field, match).checked()
        with self._store.reading() as reader:
            return evaluate(
                reader,
                smoother(reader, smoothing, order),
                self._store.path,
                names,
                glob,
                reading,
                progress or quiet,
            )

    def count(self, text: str) -> int:
        """How often a phrase occurs, anywhere in a sentence."""
        from ngramdb.explore import phrases

        with self._store.reading() as reader:
            return phrases.count(reader, text)

    def top(
        self, order: int = 1, limit: int = 20, *, punctuation: bool = False, stopwords: Iterable[str] = ()
    ) -> list[results.Phrase]:
        """The commonest phrases of `order` tokens, leaving out those that hold a stopword."""
        from ngramdb.explore import phrases

        with self._store.reading() as reader:
            return phrases.top(reader, order, _limit(limit), punctuation, stopwords)

    def search(self, pattern: str, limit: int = 20) -> list[results.Phrase]:
        """The commonest phrases that fit a pattern, in which `*` is any token and `walk*` is a prefix."""
        from ngramdb.explore import phrases

        with self._store.reading() as reader:
            return phrases.search(reader, pattern, _limit(limit))

    def collocations(
        self,
        word: str | None = None,
        limit: int = 20,
        *,
        measure: Measure = "log-likelihood",
        min_count: int = 3,
    ) -> list[results.Collocation]:
        """The pairs of adjacent words that attract each other most, in all or with `word` on either side."""
        from ngramdb.explore.collocations import collocations

        with self._store.reading() as reader:
            return collocations(reader, word, measure, min_count, _limit(limit))

    def concordance(self, phrase: str, limit: int = 20, *, width: int = 40) -> list[results.ConcordanceLine]:
        """A phrase with `width` characters on each side, as the documents wrote it."""
        from ngramdb.explore.concordance import concordance

        with self._store.reading() as reader:
            return concordance(reader, phrase, _limit(limit), width)

    def plot(self, output: StrPath = "ngrams.png") -> list[results.RankFrequency]:
        """Draw each order's rank-frequency curve to a PNG or SVG file, and return its points."""
        from ngramdb.explore.plot import plot

        return plot(self._store, os.fspath(output))

    def type(self, limit: int = 5, *, exclude: Iterable[str] = ()) -> results.Typed:
        """Prompt in the terminal, offering words at each key."""
        from ngramdb.explore.prompt import run

        limit, excluded = _limit(limit), predict.excluded_tokens(self.settings, exclude)
        return run(self.settings, lambda text: self.complete(text, limit, exclude=excluded))

    def tokenize(self, text: str) -> list[list[str]]:
        """The tokens of each sentence, as they would be counted."""
        return tokenizer_for(self.settings).sentences(text)

    def documents(self, limit: int | None = None) -> list[results.Document]:
        """What has been counted, and how each document was read."""
        with self._store.reading() as reader:
            reader.require_documents("Listing documents")
            records = documents.records(reader.db)[: None if limit is None else _limit(limit)]
        return [
            results.Document(r.name, r.tokens, r.sentences, r.read_as, r.encoding, r.field, r.pattern, bool(r.redacted))
            for r in records
        ]

    def info(self) -> results.Info:
        """The settings and the size of the model."""
        with self._store.reading() as reader:
            tokens, sentences = reader.size()
            return results.Info(
                self._store.name,
                os.path.getsize(self._store.path),
                schema.FORMAT_VERSION,
                *self.settings,
                min_count=reader.min_count,
                holds_text=not reader.min_count,
                documents=documents.count(reader.db),
                sentences=sentences,
                tokens=tokens,
                vocabulary=reader.vocabulary_size() - 1 - bool(sentences),
                ngrams={n: reader.frequencies(n, "count")[0] for n in range(1, self.settings.order + 1)},
            )

    def check(self, *, progress: Progress | None = None) -> list[str]:
        """Verify the file, the counts and all that is derived from them. Returns the faults found."""
        from ngramdb.ingest.check import check

        with self._store.reading() as reader:
            return check(reader, progress or quiet)
