"""The command line that the scripts share."""

import argparse
import compileall
from collections.abc import Collection
from pathlib import Path

import ngramdb
from benchmarks.models import Models
from benchmarks.peers import install
from benchmarks.texts import Texts


def existing(text: str) -> Path:
    if not Path(text).exists():
        raise argparse.ArgumentTypeError(f"{text} does not exist")
    return Path(text).resolve()


def positive(text: str) -> int:
    if int(text) < 1:
        raise argparse.ArgumentTypeError("must be at least 1")
    return int(text)


def parser(name: str, description: str | None, sections: Collection[str] = ()) -> argparse.ArgumentParser:
    def chosen(text: str) -> list[str]:
        if unknown := [each for each in text.split(",") if each not in sections]:
            raise argparse.ArgumentTypeError(f"no section {unknown[0]!r}; choose from {', '.join(sections)}")
        return text.split(",")

    made = argparse.ArgumentParser(f"python -m benchmarks.{name}", description=description)
    add = made.add_argument
    add("corpus", type=existing, help="a file or folder of UTF-8 text")
    add("--heldout", type=existing, help="text to test on (default: the corpus's last twentieth, left out of training)")
    add("--work", type=Path, default=Path(__file__).with_name(".work"), help="for peers, prepared text and models")
    add("--part", type=positive, default=1_000_000, metavar="WORDS", help="the size of the part that slow peers get")
    if sections:
        add("--only", type=chosen, default=list(sections), metavar="SECTION,...", help=", ".join(sections))
    return made


def prepare(options: argparse.Namespace) -> Models:
    work = options.work.resolve()
    # An installed package has its bytecode, as the peers do. A checkout may not.
    compileall.compile_dir(Path(ngramdb.__file__).parent, quiet=1)
    install.use(work / "peers")
    return Models(Texts(options.corpus, options.heldout, options.part, work))
