"""Adding up a gigabyte of Claude's and Codex's logs, against ccusage; and which logs a short period opens."""

import json
import os
import random
import subprocess
import sys
import time
from pathlib import Path

import agents
import past
import world
from contender import SQUADRANT, Contender
from logs import new_id
from measure import TOOLS, race
from world import HOME

CCUSAGE = str(TOOLS / "ccusage-20.0.24/node_modules/@ccusage/ccusage-linux-x64/bin/ccusage")
SESSIONS, BYTES, RECENT = 1000, 10**9, 30
# One session in this many is Codex's, as in the public logs.
CODEX_EVERY = 8


def log_sessions() -> list[Path]:
    """As among real sessions, most are small, and a few are dozens of times the median."""
    draw = random.Random(0)
    weights = [draw.lognormvariate(0, 1.3) for _ in range(SESSIONS)]
    bytes_for_one = BYTES / sum(weights)
    logs = []
    for number, weight in enumerate(weights):
        cwd, session = world.repository(number % past.PROJECTS), new_id()
        path, header, turn = (past.claude if number % CODEX_EVERY else past.codex)(cwd, session, time.time())
        agents.Session(session, cwd, agents.append(path, header), turn).fill(int(weight * bytes_for_one))
        logs.append(path)
    return logs


def our_total(text: str) -> int:
    return sum(row["total_tokens"] for row in json.loads(text))


def their_total(text: str) -> int:
    return int(json.loads(text)["totals"]["totalTokens"])


def require_no_old_log_opened(old: list[Path]) -> None:
    trace = HOME / "trace"
    subprocess.run(["strace", "-fo", trace, "-e", "openat", SQUADRANT, "usage", "--since", "1d", "--quiet"], check=True)
    opened = trace.read_text()
    if any(log.name in opened for log in old):
        sys.exit("usage --since 1d has opened an older log")


def main() -> None:
    logs = log_sessions()
    ccusage = [CCUSAGE, "daily", "--json", "--offline"]
    total = their_total(subprocess.check_output(ccusage, text=True))
    contenders = [
        Contender("squadrant usage", [SQUADRANT, "usage", "--json"], total, our_total),
        Contender("squadrant usage --by session", [SQUADRANT, "usage", "--by", "session", "--json"], total, our_total),
        Contender("ccusage daily --offline", ccusage, total, their_total),
    ]
    race(f"{SESSIONS} sessions with 1 GB of logs, and {total} tokens", contenders, rounds=10)

    long_ago = time.time() - 2 * 86_400
    for log in logs[RECENT:]:
        os.utime(log, (long_ago, long_ago))
    require_no_old_log_opened(logs[RECENT:])
    last_day = [SQUADRANT, "usage", "--since", "1d", "--by", "session", "--json"]
    race(f"The last day, on which {RECENT} of them were active", [Contender("squadrant usage", last_day, RECENT)], 50)


main()
