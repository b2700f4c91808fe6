"""How little `top` costs while nothing happens, and how soon a change is on its screen."""

import fcntl
import os
import pty
import random
import select
import statistics
import struct
import subprocess
import termios
import time

import world
from contender import SQUADRANT
from logs import Json, compact
from measure import cpu_seconds, resident_mib

IDLE_SECONDS = 20


class Top:
    """A running `squadrant top`, on a terminal of 120 by 40."""

    def __init__(self) -> None:
        self.screen, terminal = pty.openpty()
        fcntl.ioctl(terminal, termios.TIOCSWINSZ, struct.pack("HHHH", 40, 120, 0, 0))
        self.process = subprocess.Popen([SQUADRANT, "top"], stdin=terminal, stdout=terminal)
        os.close(terminal)

    def expect(self, text: str) -> None:
        seen = b""
        while text.encode() not in seen:
            seen += os.read(self.screen, 65536)

    def read_for(self, seconds: float) -> int:
        """How many bytes it sends in that time."""
        count, deadline = 0, time.monotonic() + seconds
        while select.select([self.screen], [], [], max(0, deadline - time.monotonic()))[0]:
            count += len(os.read(self.screen, 65536))
        return count

    def delay_ms(self, record: Json) -> float:
        """From a session's starting to wait until its question is drawn."""
        self.read_for(random.uniform(0.02, 0.5))
        started = time.perf_counter()
        world.write(world.record_path(record), compact(record | {"status": "waiting", "waitingFor": "@@@"}))
        self.expect("@@@")
        delay = (time.perf_counter() - started) * 1000
        world.write(world.record_path(record), compact(record))
        self.read_for(1)
        return delay


def main() -> None:
    records = world.claudes(100)
    top = Top()
    top.expect("1/100")
    before = cpu_seconds(top.process.pid)
    sent = top.read_for(IDLE_SECONDS)
    idle = (cpu_seconds(top.process.pid) - before) / IDLE_SECONDS
    delays = [top.delay_ms(record) for record in records[:15]]
    print("\ntop, with 100 sessions\n| Measure | Result |\n|---|---|")
    print(f"| idle for {IDLE_SECONDS} s | {idle:.1%} of a core, and {sent / IDLE_SECONDS:.0f} bytes a second drawn |")
    print(
        f"| delay of {len(delays)} questions | median {statistics.median(delays):.0f} ms, most {max(delays):.0f} ms |"
    )
    print(f"| resident memory | {resident_mib(top.process.pid):.1f} MiB |")


main()
