"""What `watch` and `wait` cost on a crowded machine, while five agents write to their logs."""

import json
import subprocess
import sys
import time

import agents
import world
from contender import SQUADRANT
from measure import cpu_seconds, require_ids, resident_mib
from world import HOME

SECONDS = 20
LINES_A_SECOND = 10


def start(name: str, *arguments: str) -> subprocess.Popen[bytes]:
    with (HOME / name).open("w") as output:
        return subprocess.Popen([SQUADRANT, *arguments, "--json"], stdout=output)


def main() -> None:
    world.crowd(5000)
    for number in range(30_000):
        world.old_file(HOME / f".claude/projects/-old-{number // 10}/{number}.jsonl")
    # A session that has had no prompt has no transcript, which tempts a reader to search for one at each look.
    unprompted = world.claude(0, turns=0)
    world.transcript_path(unprompted).unlink()
    record = world.claude(1, turns=0)
    sessions = [agents.claude(record), *agents.scanned(world.repository(0))]
    for session in sessions:
        session.fill(6 << 20 if session.log == agents.OPENCODE_LOG else 5_000_000)
    require_ids([unprompted["sessionId"], *(session.id for session in sessions)])

    watch, wait = start("events", "watch"), start("row", "wait", record["name"], "--until", "idle")
    # The first look reads the logs, and is not what is measured. That of `wait` reads less.
    while watch.poll() is None and (HOME / "events").read_text().count("\n") <= len(sessions):
        time.sleep(1)
    followers = {"watch": watch, "wait, on the Claude session": wait}
    before = {name: cpu_seconds(process.pid) for name, process in followers.items()}
    began = time.perf_counter()
    for tick in range(1, SECONDS * LINES_A_SECOND + 1):
        for session in sessions:
            session.grow()
        time.sleep(max(0, began + tick / LINES_A_SECOND - time.perf_counter()))
    elapsed = time.perf_counter() - began
    if any(process.poll() is not None for process in followers.values()):
        sys.exit("watch or wait ended early")
    figures = [
        f"| {name} | {(cpu_seconds(process.pid) - before[name]) / elapsed:.1%} | {resident_mib(process.pid):.1f} |"
        for name, process in followers.items()
    ]

    watch.terminate()
    watch.wait()
    events = map(json.loads, (HOME / "events").read_text().splitlines())
    updated = {event["peer"]["id"] for event in events if event["type"] == "session_peer_updated"}
    if missed := [session.log for session in sessions if session.id not in updated]:
        sys.exit(f"watch reported no change in {missed}")
    world.flip(record)
    if wait.wait(timeout=30) != 0:
        sys.exit("wait missed the end of the turn")
    print(f"\nFive logs that grow by {LINES_A_SECOND} lines a second, among 5,000 processes and 30,000 old transcripts")
    print(f"| Command | Share of a core, over {SECONDS} s | Resident MiB |\n|---|--:|--:|", *figures, sep="\n")


main()
