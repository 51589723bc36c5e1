"""Commands that use the language model."""

import sys
from collections.abc import Callable
from typing import Annotated

from typer import Argument, Option

from ngramdb.cli import options, output, streams
from ngramdb.cli.options import DEFAULT_DB, Database, Format, Limit
from ngramdb.cli.progress import progress_bar
from ngramdb.database import NgramDB
from ngramdb.errors import require
from ngramdb.results import Prediction, Score, TokenScore
from ngramdb.text.display import printable

Text = Annotated[str, Argument(metavar="TEXT", help="The text, or - to answer each line of standard input.")]


def _offering(method: Callable[..., list[Prediction]], help: str) -> Callable[..., None]:
    def command(
        text: Text,
        limit: Limit = 5,
        smoothing: options.Smoothing = "kneser-ney",
        order: options.Order = None,
        punctuation: options.Punctuation = False,
        exclude: options.Exclude = None,
        mid_sentence: options.MidSentence = False,
        format: Format = "table",
        db: Database = DEFAULT_DB,
    ) -> None:
        answers = output.Answers(Prediction, format, text == "-")
        keywords = {
            "smoothing": smoothing,
            "order": order,
            "punctuation": punctuation,
            "exclude": tuple(streams.words_in(exclude)),
        }
        with NgramDB(db) as database:
            for batch in streams.batches(text):
                for line in batch:
                    answers.print([method(database, line, limit, sentence_start=not mid_sentence, **keywords)])

    command.__doc__ = help
    return command


predict = _offering(
    NgramDB.predict,
    """Show the likeliest next words.

    Example: ngramdb predict "i want to"
    """,
)
complete = _offering(
    NgramDB.complete,
    """Show the likeliest ways to finish the last word.

    Case is ignored, and missing accents and apostrophes are forgiven. If no word starts that way, so is one
    typing error.

    Example: ngramdb complete "i want to g"
    """,
)


def generate(
    start: Annotated[
        str,
        Argument(
            metavar="START",
            help="Text to continue, or - for each line of standard input.",
            show_default=False,
        ),
    ] = "",
    count: Annotated[int, Option("--count", "-n", metavar="N", help="How many sentences.")] = 1,
    seed: Annotated[int | None, Option(metavar="N", help="The same seed gives the same text.")] = None,
    order: Annotated[
        int | None,
        Option(
            metavar="N",
            help="Higher is more fluent and less new. 3 by default, or for characters the database's.",
        ),
    ] = None,
    max_tokens: Annotated[
        int | None, Option(metavar="N", help="Cut a sentence here. 100 by default, or 1000 characters.")
    ] = None,
    temperature: Annotated[
        float, Option(metavar="T", help="Below 1 favours common words, and 0 takes the commonest.")
    ] = 1.0,
    top_k: Annotated[int | None, Option(metavar="K", help="Draw from the K commonest followers.")] = None,
    top_p: Annotated[
        float | None, Option(metavar="P", help="Draw from the commonest followers that make up this share.")
    ] = None,
    novel: Annotated[bool, Option("--novel", help="Reject sentences that only recite the corpus.")] = False,
    exclude: options.Exclude = None,
    mid_sentence: options.MidSentence = False,
    db: Database = DEFAULT_DB,
) -> None:
    """Write new sentences in the manner of the corpus.

    Example: ngramdb generate "she" --count 3 --seed 1
    """
    excluded = tuple(streams.words_in(exclude))
    with NgramDB(db) as database:
        for line in (line for batch in streams.batches(start) for line in batch):
            text = database.generate(
                line,
                count=count,
                seed=seed,
                order=order,
                max_tokens=max_tokens,
                temperature=temperature,
                top_k=top_k,
                top_p=top_p,
                novel=novel,
                exclude=excluded,
                sentence_start=not mid_sentence,
            )
            print(*map(printable, text.split("\n")), sep="\n", flush=True)


def score(
    text: Text,
    per_token: Annotated[bool, Option("--per-token", help="Show each token, with the order that matched.")] = False,
    order: options.Order = None,
    format: Format = "table",
    db: Database = DEFAULT_DB,
) -> None:
    """Show a text's log10 probability and perplexity.

    Example: ngramdb score - --format tsv < lines.txt
    """
    answers = output.Answers(TokenScore if per_token else Score, format, text == "-")
    with NgramDB(db) as database:
        for batch in streams.batches(text):
            answers.print(
                database.score_many(batch, per_token=True, order=order)
                if per_token
                else database.score_many(batch, order=order)
            )


def evaluate(
    paths: Annotated[list[str], Argument(metavar="PATH", help="Held-out files and folders, or - for standard input.")],
    smoothing: options.Smoothing = "kneser-ney",
    order: options.Order = None,
    lines: options.Lines = None,
    encoding: options.Encoding = None,
    field: options.Field = None,
    match: options.Match = None,
    glob: options.Glob = None,
    format: Format = "table",
    db: Database = DEFAULT_DB,
) -> None:
    """Measure perplexity, accuracy and keystroke savings.

    Example: ngramdb evaluate heldout/
    """
    with NgramDB(db) as database, progress_bar() as progress:
        result = database.evaluate(
            paths,
            smoothing=smoothing,
            order=order,
            lines=lines,
            encoding=encoding,
            field=field,
            match=match,
            glob=glob,
            progress=progress,
        )
    output.record(result, format)


def type(limit: Limit = 5, exclude: options.Exclude = None, db: Database = DEFAULT_DB) -> None:
    """Type with predictions at each key.

    Tab accepts a word, the up and down arrows choose another, and Enter prints the text.

    Example: ngramdb type
    """
    with NgramDB(db) as database:
        require(sys.stdin.isatty(), "`type` needs a terminal. For a stream, use `ngramdb complete -`.")
        typed = database.type(limit, exclude=streams.words_in(exclude))
    print(printable(typed.text), flush=True)
    output.notice(f"{output.plural(typed.keystrokes, 'key')} pressed, {typed.saved:,} saved.")
