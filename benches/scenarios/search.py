"""Searching a gigabyte of logs, against ripgrep; and the end of a huge log, against that of a small one."""

import time

import agents
import logs
import past
import world
from contender import SQUADRANT, Contender
from measure import TOOLS, race
from world import HOME

SESSIONS, LOG_SIZE = 400, 2_500_000
MATCHING = 8
WORDS = "Rounding Error"


def last_rows(name: str, size: int) -> Contender:
    session = agents.claude(world.claude(size, turns=0))
    session.fill(min(size, LOG_SIZE))
    text = session.log.read_bytes()
    with session.log.open("ab") as log:
        for _ in range(size // len(text) - 1):
            log.write(text)
    return Contender(name, [SQUADRANT, "log", session.id, "--limit", "20", "--json"], 20)


def main() -> None:
    for number in range(SESSIONS):
        log = past.log_session(number, time.time(), LOG_SIZE)
        if number < MATCHING:
            log.write_text(log.read_text().replace(logs.PROMPT, f"Find the {WORDS}.", 2))
    past.name_projects()
    ripgrep = [str(TOOLS / "ripgrep-15.1.0/bin/rg"), "-ilF", WORDS.lower(), *map(str, past.ROOTS)]
    contenders = [
        Contender("rg -ilF", ripgrep, MATCHING, lambda text: text.count("\n")),
        Contender("squadrant history --grep", [SQUADRANT, "history", "--grep", WORDS.lower(), "--json"], MATCHING),
    ]
    race(f"{SESSIONS} sessions of 4 agents with 1 GB of logs, of which {MATCHING} match", contenders, rounds=20)

    for log in HOME.glob(".*/**/*.jsonl"):
        log.unlink()
    race("squadrant log --limit 20", [last_rows("1 MB", 10**6), last_rows("1 GB", 10**9)], rounds=100)


main()
