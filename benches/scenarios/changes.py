"""Whose each changed file is, against the time that git takes to find the files."""

import os
import subprocess
import time
from pathlib import Path

import logs
import world
from measure import SQUADRANT, Contender, race
from world import DAY

FILES, CHANGED, PEERS, OLD_LOGS = 50_000, 200, 10, 3_000
LOG_SIZE = 5_000_000


def main() -> None:
    cwd = world.repository(0)
    paths = [world.write(cwd / f"lib/{number % 500}/{number}.rs", "old\n") for number in range(FILES)]
    world.commit(cwd)
    for number in range(OLD_LOGS):
        day = time.time() - (1 + number % 365) * DAY
        old = world.transcript_path({"cwd": str(world.repository(number % 40)), "sessionId": logs.new_id()})
        os.utime(world.write(old, world.turn(cwd, 0)), (day, day))
    for number, peer in enumerate(world.claudes(PEERS)):
        own: list[Path] = paths[number:CHANGED:PEERS]
        text = "".join(world.wrote(path) for path in own)
        while len(text) < LOG_SIZE:
            text += "\n".join(logs.claude(cwd, "session")) + "\n"
        world.write(world.transcript_path(peer), text)
    os.chdir(cwd)
    subprocess.run(["git", "status"], capture_output=True, check=True)
    status = ["/usr/bin/git", "--no-optional-locks", "status", "--porcelain"]
    contenders = [
        Contender("git status", status, CHANGED, lambda text: text.count("\n")),
        Contender("squadrant changes", [SQUADRANT, "changes", "--csv"], CHANGED, lambda text: text.count(",session-")),
    ]
    race(f"{CHANGED} of {FILES:,} files changed, {PEERS} peers of 5 MB, {OLD_LOGS:,} old logs", contenders, rounds=40)


main()
