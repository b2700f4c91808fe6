"""Times programs and weighs processes, for the scenarios."""

import json
import os
import random
import statistics
import subprocess
import sys
import time
from collections.abc import Callable
from dataclasses import dataclass, field
from pathlib import Path

BUILT, TOOLS = (Path(os.environ[f"BENCH_{name}"]) for name in ("BUILT", "TOOLS"))
# As `cargo install` builds them.
SQUADRANT, FLOOR = str(BUILT / "squadrant"), str(BUILT / "examples/floor")
ABTOP = str(TOOLS / "abtop-0.5.5/bin/abtop")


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

    def run(self, *wrapper: str) -> subprocess.CompletedProcess[str]:
        with open(self.stdin) as stdin:
            return subprocess.run(
                [*wrapper, *self.command],
                stdin=stdin,
                env=os.environ | self.variables,
                capture_output=True,
                text=True,
                check=True,
            )

    def check(self) -> None:
        found = self.count(self.run().stdout)
        if found != self.rows:
            sys.exit(f"{self.name} returned {found} rows instead of {self.rows}")

    def time(self) -> None:
        streams = [
            (os.POSIX_SPAWN_OPEN, 0, self.stdin, os.O_RDONLY, 0),
            (os.POSIX_SPAWN_OPEN, 1, os.devnull, os.O_WRONLY, 0),
        ]
        environment = os.environ | self.variables
        started = time.perf_counter()
        os.waitpid(os.posix_spawn(self.command[0], self.command, environment, file_actions=streams), 0)
        self.times.append((time.perf_counter() - started) * 1000)

    def peak_mib(self) -> float:
        return int(self.run("/usr/bin/time", "-f", "%M").stderr.split()[-1]) / 1024


def race(title: str, contenders: list[Contender], rounds: int) -> None:
    """Times the contenders interleaved, in a new order each round, so that all meet the same noise."""
    os.sync()
    for contender in contenders:
        contender.check()
    shuffle = random.Random(0)
    for number in range(rounds):
        for contender in shuffle.sample(contenders, len(contenders)):
            if number % contender.every == 0:
                contender.time()
    print(
        f"\n{title}\n| Program | Median ms | Times the first | 90th percentile ms | Peak MiB |\n|---|--:|--:|--:|--:|"
    )
    first = statistics.median(contenders[0].times)
    for contender in contenders:
        median = statistics.median(contender.times)
        slow = statistics.quantiles(contender.times, n=10, method="inclusive")[-1]
        print(f"| {contender.name} | {median:.2f} | {median / first:.2f} | {slow:.2f} | {contender.peak_mib():.1f} |")


def require_ids(ids: list[str]) -> None:
    """A figure counts only if squadrant has told exactly these sessions apart, and knows the status of each."""
    rows = json.loads(subprocess.check_output([SQUADRANT, "--json", "-o", "agent,id,status,note"]))
    if sorted(str(row["id"]) for row in rows) != sorted(ids) or any(row["status"] == "unknown" for row in rows):
        sys.exit(f"expected the sessions {ids}, got {rows}")


def cpu_seconds(pid: int) -> float:
    user, system = Path(f"/proc/{pid}/stat").read_text().split()[13:15]
    return (int(user) + int(system)) / os.sysconf("SC_CLK_TCK")


def resident_mib(pid: int) -> float:
    return int(Path(f"/proc/{pid}/statm").read_text().split()[1]) * os.sysconf("SC_PAGE_SIZE") / 2**20
