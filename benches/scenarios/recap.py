"""`recap` of a day's sessions, against the time that it takes to read their logs and to ask git once in each tree."""

import os
import subprocess

import logs
import world
from contender import SQUADRANT, Contender
from measure import race

SESSIONS, FILES, CHANGED = 50, 1_000, 4
LOG_SIZE = 5_000_000


def work(number: int, session: logs.Json) -> None:
    """Gives a session its log. Half have a task list, and each ends with a quiet commit and some edits."""
    cwd = world.repository(number // world.SESSIONS_PER_REPOSITORY)
    text = ""
    while len(text) < LOG_SIZE:
        text += "\n".join(logs.claude(cwd, session["sessionId"])) + "\n"
    if number % 4 < 2:
        text += world.called("TodoWrite", {"todos": [{"content": "test it", "status": "pending"}]})
    commit = ["git", "commit", "--allow-empty", "-qm", f"Step {number}"]
    text += world.called("Bash", {"command": subprocess.list2cmdline(commit)}, lambda: world.git(cwd, *commit[1:]))
    for file in range(number * CHANGED, (number + 1) * CHANGED):
        text += world.edited(cwd / f"lib/{file}.rs", "old", f"the_new_value_{file}")
    world.write(world.transcript_path(session), text)


def main() -> None:
    sessions = world.claudes(SESSIONS)
    trees = sorted({session["cwd"] for session in sessions})
    for number in range(len(trees)):
        for file in range(FILES):
            world.write(world.repository(number) / f"lib/{file}.rs", "let value = old;\n")
        world.commit(world.repository(number))
    for number, session in enumerate(sessions):
        work(number, session)
    for tree in trees:
        subprocess.run(["git", "status"], cwd=tree, capture_output=True, check=True)
    os.chdir(world.HOME)
    floor = 'cat .claude/projects/*/*.jsonl >/dev/null; for tree in code/*; do git -C "$tree" status --porcelain; done'
    contenders = [
        Contender("cat the logs; git status", ["/bin/sh", "-c", floor], SESSIONS * CHANGED, lambda text: text.count("\n")),
        Contender("squadrant recap", [SQUADRANT, "recap"], SESSIONS, lambda text: text.count(f"{CHANGED} files: ")),
        Contender("squadrant -o commits", [SQUADRANT, "-o", "commits"], SESSIONS, lambda text: text.count(" Step ")),
    ]  # fmt: skip
    race(f"{SESSIONS} sessions of 5 MB in {len(trees)} repositories", contenders, rounds=20)


main()
