"""A working day's machine: what a prompt or a status bar pays."""

import json
import re
import subprocess
from pathlib import Path

import agents
import logs
import world
from contender import FLOOR, SQUADRANT, Contender
from measure import ABTOP, race, require_ids

LOG_SIZE = 5_000_000
# All runs of opencode share one log, so most of it is from those that have ended.
EARLIER_RUNS_SIZE = 4_500_000
# abtop knows neither Gemini CLI nor pi, and finds opencode only through its database.
ABTOP_ROWS = 4


def install_every_agent() -> None:
    sources = json.loads(subprocess.check_output([SQUADRANT, "sources", "--json"]))
    for path in (Path(source["path"]) for source in sources if source["state"] == "absent" and source["path"]):
        (path.parent if path.suffix else path).mkdir(parents=True, exist_ok=True)


def log_earlier_runs() -> None:
    log = agents.append(agents.OPENCODE_LOG, [])
    while log.stat().st_size < EARLIER_RUNS_SIZE:
        agents.append(log, logs.opencode(world.repository(0), "ses_of_an_earlier_day", "2026-01-01T00:00:00.000Z"))


def main() -> None:
    world.crowd(500)
    log_earlier_runs()
    idle, busy = (
        [agents.claude(world.claude(number, turns=0)), *agents.scanned(world.repository(number))] for number in (0, 1)
    )
    for session in idle + busy:
        is_first_in_shared_log = session.log == agents.OPENCODE_LOG and session in idle
        session.fill((EARLIER_RUNS_SIZE + LOG_SIZE) // 2 if is_first_in_shared_log else LOG_SIZE)
    for session in busy:
        for _ in range(12):
            session.grow()
    install_every_agent()
    require_ids([session.id for session in idle + busy])

    # The floor prints a line for each of Claude's records, and one for each process, its own included.
    floor_lines = 2 + len(list(Path("/proc").glob("[0-9]*"))) + 1
    agent_names = re.compile(r" (claude|codex|gemini|pi|opencode) ")
    # A title may be on any line of these, so the table must read them whole.
    untitled = [session.log for session in idle + busy if session.turn in (logs.gemini, logs.pi)]
    size = sum(log.stat().st_size for log in untitled)
    contenders = [
        Contender("floor, with each process", [FLOOR, "--processes"], floor_lines, lambda text: text.count("\n")),
        Contender(
            "squadrant summary", [SQUADRANT, "summary"], 10, lambda text: sum(map(int, re.findall(r"\d+", text)))
        ),
        Contender("squadrant", [SQUADRANT], 10, lambda text: len(agent_names.findall(text))),
        Contender("cat of Gemini's and pi's logs", ["/bin/cat", *map(str, untitled)], size, len),
        Contender(
            "abtop --json", [ABTOP, "--json"], ABTOP_ROWS, lambda text: len(json.loads(text)["sessions"]), every=20
        ),
    ]
    race("A desktop: 10 sessions of 5 agents with 5 MB logs, among 500 other processes", contenders, rounds=200)


main()
