"""markovify at its quickest to load: the bare chain of order 3, without the text that it keeps by default."""

from pathlib import Path

from benchmarks.cache import cached
from benchmarks.measure import Command, python, run
from benchmarks.peers import install

_BUILD = """
import sys, markovify
chain = markovify.Chain([line.split() for line in open(sys.argv[1], encoding="utf-8")], 2)
with open(sys.argv[2], "w") as file:
    file.write(chain.to_json())
"""
# os._exit spares it the time to free the chain, which comes after the sentence.
_GENERATE = """
import os, sys, markovify
print(*markovify.Chain.from_json(open(sys.argv[1]).read()).walk(), flush=True)
os._exit(0)
"""


def first_sentence(tokens: Path) -> Command:
    """A command that loads a saved model and prints a sentence."""
    install.module("markovify")
    return python(_GENERATE, cached(tokens.with_suffix(".markovify"), lambda path: run(python(_BUILD, tokens, path))))
