"""Time and memory, of calls and of commands."""

import statistics
import subprocess
import sys
import tempfile
import time
from collections.abc import Callable, Iterable, Iterator, Sequence
from contextlib import contextmanager, suppress
from pathlib import Path
from typing import IO, TypeVar

T = TypeVar("T")
Command = Sequence[object]

# A child's ru_maxrss starts at its parent's size, so a bare interpreter stands between us and the command.
_LAUNCHER = """
import os, sys
quiet = [(os.POSIX_SPAWN_OPEN, 1, os.devnull, os.O_WRONLY, 0)]
_, status, usage = os.wait4(os.posix_spawnp(sys.argv[1], sys.argv[1:], os.environ, file_actions=quiet), 0)
print(usage.ru_maxrss * (1 if sys.platform == "darwin" else 1024))
sys.exit(os.waitstatus_to_exitcode(status))
"""


def ngramdb(*arguments: object) -> Command:
    """The installed command, as a user runs it."""
    script = Path(sys.executable).with_name("ngramdb")
    return [*([script] if script.exists() else [sys.executable, "-m", "ngramdb"]), *arguments]


def python(code: str, *arguments: object) -> Command:
    return [sys.executable, "-c", code, *arguments]


@contextmanager
def _running(command: Command, output: IO[bytes] | None = None) -> Iterator[subprocess.Popen[bytes]]:
    words = [str(word) for word in command]
    with tempfile.TemporaryFile() as errors:
        with subprocess.Popen(words, stdout=output or subprocess.DEVNULL, stderr=errors) as process:
            yield process
        if process.returncode:
            errors.seek(0)
            sys.exit(f"{' '.join(words)} failed:\n{errors.read()[-2000:].decode(errors='replace')}")


def run(command: Command, output: IO[bytes] | None = None) -> float:
    """Run a command and return its seconds. If it fails, exit with what it said."""
    started = time.perf_counter()
    with _running(command, output) as process:
        process.wait()
        return time.perf_counter() - started


def seconds(call: Callable[[], object]) -> float:
    started = time.perf_counter()
    call()
    return time.perf_counter() - started


def latencies(call: Callable[[T], object], arguments: Iterable[T]) -> list[float]:
    times = []
    for argument in arguments:
        started = time.perf_counter()
        call(argument)
        times.append(time.perf_counter() - started)
    return times


def in_turn(repeat: int, *trials: Callable[[], float]) -> list[float]:
    """The median of each trial. They alternate, so that a slow spell of the machine falls on all alike."""
    return medians([trial() for trial in trials] for _ in range(repeat))


def medians(rounds: Iterable[Sequence[float]]) -> list[float]:
    return [statistics.median(column) for column in zip(*rounds, strict=True)]


def peak_rss(command: Command) -> int:
    """The peak resident bytes of a command that is one process."""
    with tempfile.TemporaryFile() as output:
        run([sys.executable, "-I", "-S", "-c", _LAUNCHER, *command], output)
        output.seek(0)
        return int(output.read())


def peak_pss(command: Command, interval: float = 0.02) -> int:
    """The peak summed proportional set size of a command's processes. Sampling often slows them."""
    import psutil  # type: ignore[import-untyped, unused-ignore]

    peak = 0
    with _running(command) as process:
        root = psutil.Process(process.pid)
        while process.poll() is None:
            total = 0
            for member in [root, *root.children(recursive=True)]:
                with suppress(psutil.NoSuchProcess, psutil.AccessDenied):  # It ended since it was listed.
                    total += member.memory_full_info().pss
            peak = max(peak, total)
            time.sleep(interval)
    return peak
