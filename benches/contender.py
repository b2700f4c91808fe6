"""A program in a race, with the answer that it must give."""

import json
import os
import shutil
import statistics
import subprocess
import sys
import time
from collections.abc import Callable
from dataclasses import dataclass, field
from pathlib import Path


def install(program: str | Path, name: str) -> str:
    """A fresh copy. How a file came into the page cache changes how fast it starts, by up to a fifth."""
    copy = Path.home() / "programs" / name
    copy.parent.mkdir(parents=True, exist_ok=True)
    return str(shutil.copy(program, copy))


BUILT = Path(os.environ["BENCH_BUILT"])
SQUADRANT, FLOOR = install(BUILT / "squadrant", "new/squadrant"), install(BUILT / "examples/floor", "floor")
BASELINE = os.environ["BENCH_BASELINE"] and install(os.environ["BENCH_BASELINE"], "old/squadrant")


def array_length(text: str) -> int:
    return len(json.loads(text))


@dataclass
class Contender:
    name: str
    command: list[str]
    rows: int
    count: Callable[[str], int] = array_length
    stdin: str = os.devnull
    variables: dict[str, str] = field(default_factory=dict)
    # A slow program takes part in every so many rounds.
    every: int = 1
    times: list[float] = field(default_factory=list)

    def __post_init__(self) -> None:
        self.environment = dict(os.environ) | self.variables

    def run(self, *wrapper: str) -> subprocess.CompletedProcess[str]:
        with open(self.stdin) as stdin:
            return subprocess.run(
                [*wrapper, *self.command],
                stdin=stdin,
                env=self.environment,
                capture_output=True,
                text=True,
                check=True,
            )

    def check(self, *wrapper: str) -> None:
        found = self.count(self.run(*wrapper).stdout)
        if found != self.rows:
            sys.exit(f"{self.name} returned {found} rows instead of {self.rows}")

    def is_right(self) -> bool:
        try:
            return self.count(self.run().stdout) == self.rows
        except subprocess.CalledProcessError:
            return False

    def spawn(self) -> int:
        """Runs the program without a reader, and returns its page faults and those of its children."""
        streams = [
            (os.POSIX_SPAWN_OPEN, 0, self.stdin, os.O_RDONLY, 0),
            (os.POSIX_SPAWN_OPEN, 1, os.devnull, os.O_WRONLY, 0),
        ]
        pid = os.posix_spawn(self.command[0], self.command, self.environment, file_actions=streams)
        return os.wait4(pid, 0)[2].ru_minflt

    def time(self) -> None:
        started = time.perf_counter()
        self.spawn()
        self.times.append((time.perf_counter() - started) * 1000)

    def median(self) -> float:
        return statistics.median(self.times)

    def peak_mib(self) -> float:
        return int(self.run("/usr/bin/time", "-f", "%M").stderr.split()[-1]) / 1024
