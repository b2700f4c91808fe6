"""Lists as many Claude sessions as its argument says, against the floor and the other listers."""

import json
import sys
import time

import world
from contender import FLOOR, SQUADRANT, Contender
from measure import ABTOP, TOOLS, race

MOST_FOR_PEERS = 1000
# For this long after a session goes idle, its transcript is searched for sub-agents that still run.
SETTLING_SECONDS = 2


def whoami(own: world.Json) -> Contender:
    # What Claude Code gives its shell. The session is no ancestor, which is the slower case.
    inside = {
        "CLAUDE_PID": str(own["pid"]),
        "CLAUDE_CODE_SESSION_ID": own["sessionId"],
        "CLAUDE_CODE_MESSAGING_SOCKET": own["messagingSocketPath"],
    }
    command = [SQUADRANT, "whoami", "--json"]
    return Contender(
        "squadrant whoami --json", command, 1, lambda text: int(json.loads(text)["pid"] == own["pid"]), variables=inside
    )


def main(count: int) -> None:
    own = world.claudes(count)[-1]
    time.sleep(SETTLING_SECONDS)
    contenders = [
        Contender("floor", [FLOOR], count, lambda text: text.count("\n")),
        Contender("squadrant sessions --json", [SQUADRANT, "sessions", "--json"], count),
        Contender("floor of --long", [FLOOR, "--long"], count, lambda text: text.count("\n")),
        Contender("squadrant sessions --json --long", [SQUADRANT, "sessions", "--json", "--long"], count),
        whoami(own),
    ]
    if count <= MOST_FOR_PEERS:
        claude = str(TOOLS / "claude-2.1.358/node_modules/.bin/claude")
        contenders += [
            Contender("claude agents --json", [claude, "agents", "--json"], count, every=20),
            Contender(
                "abtop --json",
                [ABTOP, "--json"],
                count,
                lambda text: len(json.loads(text)["sessions"]),
                every=20,
            ),
            Contender("claudectl --json", [str(TOOLS / "claudectl-0.92.4/bin/claudectl"), "--json"], count, every=20),
        ]
    race(f"{count} sessions", contenders, rounds=200 if count < 1000 else 100 if count == 1000 else 20)


main(int(sys.argv[1]))
