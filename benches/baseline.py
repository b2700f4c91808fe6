"""Compares squadrant with an earlier build by instructions and page faults, which are steadier than time."""

import os
import statistics
from dataclasses import dataclass, replace
from pathlib import Path

from contender import BASELINE, SQUADRANT, Contender

ALLOWED_RISE = 0.05
# Where a program is loaded changes its page faults by a few.
FAULT_RUNS = 9
# benches/run fails at its end if this file has a line.
RISES = Path(os.environ["BENCH_RISES"])


@dataclass
class Counts:
    instructions: int
    faults: int


def twin(contender: Contender) -> Contender | None:
    """The same command for the baseline, unless the contender is another program or the baseline can't answer it."""
    if not BASELINE or contender.command[0] != SQUADRANT:
        return None
    earlier = replace(contender, command=[BASELINE, *contender.command[1:]], times=[])
    if not earlier.is_right():
        print(f"\nThe baseline gives another answer to: {contender.name}")
        return None
    return earlier


def count(contender: Contender) -> Counts:
    """Counts on one core, where squadrant starts no pool of threads, whose waiting would count too."""
    cores = os.sched_getaffinity(0)
    os.sched_setaffinity(0, [min(cores)])
    counts = Counts(instructions(contender), statistics.median_low(contender.spawn() for _ in range(FAULT_RUNS)))
    os.sched_setaffinity(0, cores)
    return counts


def instructions(contender: Contender) -> int:
    output = Path.home() / "cachegrind.out"
    contender.check("valgrind", "--tool=cachegrind", "--cache-sim=no", f"--cachegrind-out-file={output}")
    return int(output.read_text().rpartition("summary:")[2])


def compare(title: str, pairs: list[tuple[Contender, Contender]]) -> None:
    """Prints each contender against its twin, both of which have been timed, and records what has risen too far."""
    print("\n| Against the baseline | Its ms | Time | Million instructions | Change | Page faults | Change |")
    print("|---|--:|--:|--:|--:|--:|--:|")
    for ours, earlier in pairs:
        new, old = count(ours), count(earlier)
        changes = {"instructions": new.instructions / old.instructions - 1, "page faults": new.faults / old.faults - 1}
        print(
            f"| {ours.name} | {earlier.median():.2f} | {ours.median() / earlier.median() - 1:+.0%} "
            f"| {new.instructions / 1e6:.2f} | {changes['instructions']:+.1%} "
            f"| {new.faults} | {changes['page faults']:+.1%} |"
        )
        with RISES.open("a") as rises:
            for what, change in changes.items():
                if change > ALLOWED_RISE:
                    print(f"{title}: {ours.name}: {what} {change:+.1%}", file=rises)
