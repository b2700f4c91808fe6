"""Whose each changed line is, against the time that git takes to find the files and their lines."""

import os
import subprocess
import time
from pathlib import Path

import logs
import world
from contender import SQUADRANT, Contender
from measure import race
from world import DAY

FILES, CHANGED, PEERS, OLD_LOGS = 50_000, 200, 10, 3_000
LOG_SIZE = 5_000_000
LINES, EDITS = 200, 5
GIT = "/usr/bin/git --no-optional-locks"


def source(number: int) -> str:
    return "".join(f"    let step_{line} = compute(cart_{number}, {line});\n" for line in range(LINES))


def add_old_logs(count: int) -> None:
    for number in range(count):
        day = time.time() - (1 + number % 365) * DAY
        cwd = world.repository(number % 40)
        old = world.transcript_path({"cwd": str(cwd), "sessionId": logs.new_id()})
        os.utime(world.write(old, world.turn(cwd, 0)), (day, day))


def change(paths: list[Path], peers: list[logs.Json]) -> None:
    """Two peers edit each file, and the user adds a line to it."""
    rows = [""] * PEERS
    for number, path in enumerate(paths):
        for edit in range(EDITS):
            old, new = f"let step_{edit * 30} = ", f"let checked_step_{edit * 30} = "
            rows[(number + edit % 2) % PEERS] += world.edited(path, old, new)
        with path.open("a") as file:
            file.write("// by hand\n")
    for peer, text in zip(peers, rows, strict=True):
        with world.transcript_path(peer).open("a") as log:
            log.write(text)


def measure(changed: int, old_logs: int) -> None:
    subprocess.run(["git", "status"], capture_output=True, check=True)
    git = ["/bin/sh", "-c", f"{GIT} status --porcelain; {GIT} diff"]
    added = (EDITS + 1) * changed
    contenders = [
        Contender("git status; git diff", git, added, count_added),
        Contender("squadrant changes", [SQUADRANT, "changes", "--csv"], 2 * changed, lambda text: text.count(",session-")),
        Contender("squadrant diff", [SQUADRANT, "diff"], added, count_added),
        Contender("squadrant diff NAME", [SQUADRANT, "diff", "session-0"], EDITS * changed // PEERS, count_added),
    ]  # fmt: skip
    title = f"{changed:,} of {FILES:,} files changed, {PEERS} peers of 5 MB, {old_logs:,} old logs"
    race(title, contenders, rounds=20)


def count_added(patch: str) -> int:
    return patch.count("\n+") - patch.count("\n+++")


def main() -> None:
    cwd = world.repository(0)
    paths = [cwd / f"lib/{number % 500}/{number}.rs" for number in range(FILES)]
    for number, path in enumerate(paths):
        world.write(path, source(number) if number < 10 * CHANGED else "old\n")
    world.commit(cwd)
    add_old_logs(OLD_LOGS)
    peers = world.claudes(PEERS)
    for peer in peers:
        text = ""
        while len(text) < LOG_SIZE:
            text += "\n".join(logs.claude(cwd, "session")) + "\n"
        world.write(world.transcript_path(peer), text)
    os.chdir(cwd)
    change(paths[:CHANGED], peers)
    measure(CHANGED, OLD_LOGS)
    add_old_logs(9 * OLD_LOGS)
    measure(CHANGED, 10 * OLD_LOGS)
    change(paths[CHANGED : 10 * CHANGED], peers)
    measure(10 * CHANGED, 10 * OLD_LOGS)


main()
