"""KenLM: `lmplz`, `build_binary` with its default (probing) structure, and the Python module."""

from pathlib import Path
from typing import Any

from benchmarks.cache import cached
from benchmarks.measure import run
from benchmarks.peers import install
from benchmarks.texts import ORDER


def estimate(tokens: Path, arpa: Path, order: int = ORDER, min_count: int | None = None) -> float:
    """Write an ARPA file within 512 MB, and return the seconds taken."""
    install.kenlm_programs()
    options = ["-o", order, "-S", "512M", "-T", arpa.parent, "--discount_fallback", "--skip_symbols"]
    pruning = ["--prune", min_count - 1] if min_count else []
    return run(["lmplz", *options, *pruning, "--text", tokens, "--arpa", arpa])


def build(tokens: Path, binary: Path, min_count: int | None = None) -> float:
    """Write a binary model, and return the seconds taken."""
    arpa = binary.with_suffix(".arpa")
    taken = estimate(tokens, arpa, ORDER, min_count) + run(["build_binary", arpa, binary])
    arpa.unlink()
    return taken


def model(tokens: Path) -> Path:
    return cached(tokens.with_suffix(".kenlm"), lambda path: build(tokens, path))


def load(path: Path) -> Any:
    install.module("kenlm")
    import kenlm

    config = kenlm.Config()
    config.show_progress, config.arpa_complain = False, kenlm.ARPALoadComplain.NONE
    return kenlm.Model(str(path), config)
