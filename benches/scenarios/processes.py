"""What sessions have left running, among 5,000 processes, against ps."""

import os

import world
from contender import SQUADRANT, Contender
from measure import race

CROWD, LEFT = 5000, 30


def main() -> None:
    world.claudes(10)
    # A process of a desktop has some 3 KB of variables.
    variables = {f"VARIABLE_{number}": "x" * 50 for number in range(50)}
    for number in range(CROWD):
        mark = {"CLAUDE_CODE_SESSION_ID": "ended", "CLAUDE_PID": "4000000"} if number < LEFT else {}
        os.posix_spawn("/bin/sleep", ["sleep", "3600"], variables | mark)
    contenders = [
        Contender("ps -e", ["/bin/ps", "-e"], CROWD, lambda text: text.count(" sleep\n")),
        Contender("squadrant processes", [SQUADRANT, "processes", "--json"], LEFT),
    ]
    race(f"{LEFT} orphans among {CROWD:,} processes", contenders, rounds=40)


main()
