"""Presage: `text2ngram` for each order, and libpresage with its smoothed n-gram predictor alone."""

import ctypes
import ctypes.util
import shutil
from collections.abc import Callable, Iterator
from contextlib import contextmanager
from itertools import count, takewhile
from pathlib import Path
from xml.sax.saxutils import escape

from benchmarks.cache import cached
from benchmarks.measure import run
from benchmarks.peers import install
from benchmarks.texts import ORDER, lines, write
from ngramdb.text.words import is_word

# The weights at order 3 are those that Presage ships. Order 5 continues their tenfold steps.
_WEIGHTS = {3: "0.01 0.1 0.89", 5: "0.0001 0.001 0.01 0.1 0.8889"}
# What is not set here keeps its shipped value. Unless it may repeat itself, Presage withholds its best words.
_CONFIG = """<?xml version="1.0" encoding="UTF-8"?>
<Presage>
  <PredictorRegistry><PREDICTORS>Ngrams</PREDICTORS></PredictorRegistry>
  <ContextTracker><ONLINE_LEARNING>no</ONLINE_LEARNING></ContextTracker>
  <Selector><SUGGESTIONS>5</SUGGESTIONS><REPEAT_SUGGESTIONS>yes</REPEAT_SUGGESTIONS></Selector>
  <Predictors><Ngrams>
    <PREDICTOR>SmoothedNgramPredictor</PREDICTOR><LOGGER>ERROR</LOGGER>
    <DBFILENAME>{database}</DBFILENAME><DELTAS>{weights}</DELTAS><LEARN>false</LEARN>
    <DatabaseConnector><LOGGER>ERROR</LOGGER></DatabaseConnector>
  </Ngrams></Predictors>
</Presage>
"""
_Stream = ctypes.CFUNCTYPE(ctypes.c_void_p, ctypes.c_void_p)


def words_only(tokens: list[str]) -> str:
    """Presage ignores ASCII punctuation, but would count and offer any other as words."""
    return " ".join(filter(is_word, tokens))


def build(tokens: Path, database: Path) -> float:
    """Write a database, and return the seconds taken."""
    install.debian(shutil.which("text2ngram"), "Presage", "presage")
    text = cached(tokens.with_suffix(".words"), lambda to: write(to, map(words_only, map(str.split, lines(tokens)))))
    return sum(run(["text2ngram", "-n", n, "-l", "-f", "sqlite", "-o", database, text]) for n in range(1, ORDER + 1))


@contextmanager
def predictor(tokens: Path, order: int = ORDER) -> Iterator[Callable[[str], list[str]]]:
    """A function from the text so far to five words: the next after a space, and otherwise completions."""
    name = ctypes.util.find_library("presage")
    install.debian(name, "libpresage", "presage libpresage-dev")
    library = ctypes.CDLL(name)
    database = cached(tokens.with_suffix(".presage"), lambda path: build(tokens, path))
    config = database.with_suffix(".xml")
    config.write_text(_CONFIG.format(database=escape(str(database)), weights=_WEIGHTS[order]), encoding="utf-8")

    past, future, handle = ctypes.create_string_buffer(1024), ctypes.create_string_buffer(1), ctypes.c_void_p()
    get_past, get_future = _Stream(lambda _: ctypes.addressof(past)), _Stream(lambda _: ctypes.addressof(future))
    if library.presage_new_with_config(get_past, None, get_future, None, bytes(config), ctypes.byref(handle)):
        raise RuntimeError(f"Presage refused {config}")

    def predict(text: str) -> list[str]:
        past.value = text[-200:].encode()
        found = ctypes.POINTER(ctypes.c_char_p)()
        if library.presage_predict(handle, ctypes.byref(found)):
            raise RuntimeError(f"Presage failed on {text!r}")
        words = [word.decode(errors="replace") for word in takewhile(bool, (found[at] for at in count()))]
        library.presage_free_string_array(found)
        return words

    try:
        yield predict
    finally:
        library.presage_free(handle)
