"""Times programs and weighs processes, for the scenarios."""

import json
import os
import random
import statistics
import subprocess
import sys
from pathlib import Path

import baseline
from contender import SQUADRANT, Contender

TOOLS = Path(os.environ["BENCH_TOOLS"])
ABTOP = str(TOOLS / "abtop-0.5.5/bin/abtop")


def race(title: str, contenders: list[Contender], rounds: int) -> None:
    """Times the contenders interleaved, in a new order each round, so that all meet the same noise."""
    os.sync()
    for contender in contenders:
        contender.check()
    pairs = [(contender, twin) for contender in contenders if (twin := baseline.twin(contender))]
    runners = contenders + [twin for _, twin in pairs]
    shuffle = random.Random(0)
    for number in range(rounds):
        for contender in shuffle.sample(runners, len(runners)):
            if number % contender.every == 0:
                contender.time()
    print(
        f"\n{title}\n| Program | Median ms | Times the first | 90th percentile ms | Peak MiB |\n|---|--:|--:|--:|--:|"
    )
    first = contenders[0].median()
    for contender in contenders:
        median = contender.median()
        slow = statistics.quantiles(contender.times, n=10, method="inclusive")[-1]
        print(f"| {contender.name} | {median:.2f} | {median / first:.2f} | {slow:.2f} | {contender.peak_mib():.1f} |")
    if pairs:
        baseline.compare(title, pairs)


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
