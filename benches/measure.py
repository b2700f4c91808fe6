"""Runs one scenario of the benchmark, and prints its figures. `run` gives it its namespaces."""

import json
import os
import random
import signal
import statistics
import subprocess
import sys
import time
from collections.abc import Callable
from dataclasses import dataclass, field
from pathlib import Path

import world
from world import HOME, Json

BUILT, TOOLS = map(Path, sys.argv[1:3])
SQUADRANT = str(BUILT / "squadrant")
MOST_FOR_PEERS = 1000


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
    print(f"\n{title}\n| Program | Median ms | 90th percentile ms | Peak MiB |\n|---|--:|--:|--:|")
    for contender in contenders:
        median, slow = (
            statistics.median(contender.times),
            statistics.quantiles(contender.times, n=10, method="inclusive")[-1],
        )
        print(f"| {contender.name} | {median:.2f} | {slow:.2f} | {contender.peak_mib():.1f} |")


def listing(count: int) -> None:
    own = world.claudes(count)[-1]
    # What Claude Code gives its shell. The session is no ancestor, which is the slower case for `whoami`.
    inside = {
        "CLAUDE_PID": str(own["pid"]),
        "CLAUDE_CODE_SESSION_ID": own["sessionId"],
        "CLAUDE_CODE_MESSAGING_SOCKET": own["messagingSocketPath"],
    }
    contenders = [
        Contender("floor", [str(BUILT / "examples/floor")], count, lambda text: text.count("\n")),
        Contender("squadrant sessions --json", [SQUADRANT, "sessions", "--json"], count),
        Contender("squadrant sessions --json --long", [SQUADRANT, "sessions", "--json", "--long"], count),
        Contender(
            "squadrant whoami --json",
            [SQUADRANT, "whoami", "--json"],
            1,
            lambda text: int(json.loads(text)["pid"] == own["pid"]),
            variables=inside,
        ),
    ]
    if count <= MOST_FOR_PEERS:
        claude = str(TOOLS / "claude-2.1.358/node_modules/.bin/claude")
        contenders += [
            Contender("claude agents --json", [claude, "agents", "--json"], count, every=20),
            Contender(
                "abtop --json",
                [str(TOOLS / "abtop-0.5.5/bin/abtop"), "--json"],
                count,
                lambda text: len(json.loads(text)["sessions"]),
                every=20,
            ),
            Contender("claudectl --json", [str(TOOLS / "claudectl-0.92.4/bin/claudectl"), "--json"], count, every=20),
        ]
    race(f"{count} sessions", contenders, rounds=200 if count < 1000 else 100 if count == 1000 else 20)


def crowded() -> None:
    rows = world.other_agents(unrelated=1000, old_files=10_000)
    with_ids = Contender(
        "squadrant sessions --json",
        [SQUADRANT, "--json"],
        rows,
        lambda text: sum(row["id"] is not None for row in json.loads(text)),
    )
    race(
        "Codex, opencode, Gemini CLI and pi among 1,000 processes and 10,000 old session files", [with_ids], rounds=100
    )


def hook() -> None:
    cwd = world.repository(0)
    call = {
        "hook_event_name": "PreToolUse",
        "cwd": str(cwd),
        "tool_name": "Edit",
        "tool_input": {"file_path": "src/file-0.rs"},
    }
    stdin = str(world.write(HOME / "call.json", json.dumps(call)))
    for size, turns in (("250 KB", 32), ("5 MB, more than is read", 640)):
        peers = [world.claude(number, turns) for number in range(10)]
        guard = Contender(
            "squadrant guard --hook claude",
            [SQUADRANT, "guard", "--hook", "claude"],
            10,
            lambda text: json.loads(text)["systemMessage"].count("wrote"),
            stdin,
        )
        race(f"The hook, with 10 peers whose transcripts are {size}", [guard], rounds=200)
        for peer in peers:
            world.record_path(peer).unlink()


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

    def cpu_seconds(self) -> float:
        user, system = Path(f"/proc/{self.process.pid}/stat").read_text().split()[13:15]
        return (int(user) + int(system)) / os.sysconf("SC_CLK_TCK")

    def resident_mib(self) -> float:
        return int(Path(f"/proc/{self.process.pid}/statm").read_text().split()[1]) * os.sysconf("SC_PAGE_SIZE") / 2**20


def flip(record: Json) -> None:
    record["status"] = "busy" if record["status"] == "idle" else "idle"
    with world.record_path(record).open("r+") as file:
        file.write(world.compact(record))


def watch() -> None:
    records = world.claudes(100)
    watcher = Watcher(len(records))
    before = watcher.cpu_seconds()
    time.sleep(20)
    idle = (watcher.cpu_seconds() - before) / 20
    changes = [watcher.delay_ms(flip, record, "session_peer_updated") for record in records[:40]]
    resident = []
    for _ in range(1000):
        for record in records:
            flip(record)
        for _ in records:
            watcher.expect("session_peer_updated")
        resident.append(watcher.resident_mib())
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


if __name__ == "__main__":
    scenario = sys.argv[3]
    listing(int(scenario)) if scenario.isdigit() else {"crowded": crowded, "hook": hook, "watch": watch}[scenario]()
