"""How little `watch` costs while nothing happens, and how soon it tells when something does."""

import json
import os
import random
import signal
import statistics
import subprocess
import sys
import time
from collections.abc import Callable

import world
from contender import SQUADRANT
from logs import Json
from measure import cpu_seconds, resident_mib
from world import flip


class Watcher:
    """A running `squadrant watch`."""

    def __init__(self, sessions: int) -> None:
        self.process = subprocess.Popen([SQUADRANT, "watch", "--json"], stdout=subprocess.PIPE, text=True)
        for _ in range(sessions):
            self.expect("session_peer_joined")

    def expect(self, kind: str) -> None:
        assert self.process.stdout
        event = json.loads(self.process.stdout.readline())
        if event["type"] != kind:
            sys.exit(f"expected {kind}, got {event}")

    def delay_ms(self, cause: Callable[[Json], None], record: Json, kind: str) -> float:
        time.sleep(random.uniform(0.02, 0.5))
        started = time.perf_counter()
        cause(record)
        self.expect(kind)
        return (time.perf_counter() - started) * 1000


def main() -> None:
    records = world.claudes(100)
    watcher = Watcher(len(records))
    before = cpu_seconds(watcher.process.pid)
    time.sleep(20)
    idle = (cpu_seconds(watcher.process.pid) - before) / 20
    changes = [watcher.delay_ms(flip, record, "session_peer_updated") for record in records[:40]]
    resident = []
    for _ in range(1000):
        for record in records:
            flip(record)
        for _ in records:
            watcher.expect("session_peer_updated")
        resident.append(resident_mib(watcher.process.pid))
    deaths = [
        watcher.delay_ms(lambda record: os.kill(record["pid"], signal.SIGKILL), record, "session_peer_left")
        for record in records[:15]
    ]
    print("\nwatch, with 100 sessions\n| Measure | Result |\n|---|---|")
    print(f"| idle for 20 s | {idle:.1%} of a core |")
    for name, delays in (("status changes", changes), ("deaths", deaths)):
        print(
            f"| delay of {len(delays)} {name} | median {statistics.median(delays):.0f} ms, most {max(delays):.0f} ms |"
        )
    print(f"| memory after 1,000 and 100,000 reported changes | {resident[9]:.1f} and {resident[-1]:.1f} MiB |")


main()
