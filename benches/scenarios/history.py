"""A week of ended sessions among years of older ones, against the least that it takes to find their logs."""

import os
import time

import world
from contender import SQUADRANT, Contender
from measure import race
from past import ROOTS, log_session, name_projects
from world import DAY, HOME

RECENT, OLD = 200, 30_000
LOG_SIZE = 500_000


def main() -> None:
    for number in range(OLD):
        day = time.time() - (8 + number % 731) * DAY
        os.utime(log_session(number, day, 0), (day, day))
    for number in range(RECENT):
        log_session(number, time.time(), LOG_SIZE)
    name_projects()
    week_ago = world.write(HOME / "week-ago", "")
    os.utime(week_ago, (time.time() - 7 * DAY,) * 2)

    find = ["/usr/bin/find", *map(str, ROOTS), "-name", "*.jsonl", "-newer", str(week_ago)]
    contenders = [
        Contender("find -newer", find, RECENT, lambda text: text.count("\n")),
        Contender("squadrant history", [SQUADRANT, "history"], RECENT, lambda text: text.count(" && ")),
    ]
    race(f"A week of {RECENT} sessions of 4 agents with 0.5 MB logs, among {OLD:,} older ones", contenders, rounds=40)


main()
