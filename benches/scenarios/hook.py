"""What the guard adds to each call."""

import json
import os
from collections.abc import Callable
from pathlib import Path

import logs
import world
from contender import SQUADRANT, Contender
from measure import race
from world import HOME

PEERS = 10
UNCOMMITTED = 200
FILE = "src/file-3.rs"


def short_turns(count: int) -> Callable[[Path], str]:
    return lambda cwd: "".join(world.turn(cwd, number) for number in range(count))


def huge_turns(cwd: Path) -> str:
    """Three turns of about 200 tool calls each, so that all of the log is recent."""
    lines = []
    for _ in range(3):
        parts = [list(logs.claude(cwd, "session")) for _ in range(25)]
        lines += [parts[0][0], *(line for part in parts for line in part[1:-1]), parts[0][-1]]
    return "\n".join(lines) + "\n"


def screenshots(cwd: Path) -> str:
    """One turn, in which the writes lie behind twelve images."""
    image = {"type": "image", "source": {"type": "base64", "media_type": "image/png", "data": "A" * 410_000}}
    result = {"tool_use_id": "shot", "type": "tool_result", "content": [image]}
    shot = logs.compact({"type": "user", "message": {"role": "user", "content": [result]}, "timestamp": logs.now()})
    return "\n".join([*logs.claude(cwd, "session"), *[shot] * 12]) + "\n"


def hook(name: str, tool: str, arguments: logs.Json, reply: str) -> Contender:
    call = {"hook_event_name": "PreToolUse", "cwd": os.getcwd(), "tool_name": tool, "tool_input": arguments}
    stdin = str(world.write(HOME / f"{name}.json", json.dumps(call)))
    command = [SQUADRANT, "guard", "--hook", "claude"]
    return Contender(f"the hook on {name}", command, 1, lambda text: reply in text if reply else not text, stdin)


def main() -> None:
    cwd = world.repository(0)
    for name in (FILE, "clean.rs"):
        world.write(cwd / name, "old\n")
    world.commit(cwd)
    for number in range(UNCOMMITTED):
        world.write(cwd / f"draft-{number}.rs", f"// draft {number}\n" * 300)
    peers = world.claudes(PEERS)
    for shape, transcript in (
        ("short turns", short_turns(640)),
        ("three huge turns", huge_turns),
        ("screenshots in one turn", screenshots),
    ):
        text = transcript(cwd)
        for peer in peers:
            world.write(world.transcript_path(peer), text + world.wrote(cwd / FILE))
        own = {"CLAUDE_PID": str(peers[0]["pid"])}
        contenders = [
            Contender("squadrant whoami", [SQUADRANT, "whoami"], 1, lambda text: "session-0" in text, variables=own),
            Contender(
                "git status", ["/usr/bin/git", "--no-optional-locks", "status", "-s"], 1, lambda text: FILE in text
            ),
            hook("a command that writes nothing", "Bash", {"command": "grep -rn total src | tail -20"}, ""),
            hook("a command that it can't see", "Bash", {"command": "cargo test 2>&1 | tail -20"}, ""),
            hook("an edit of a clean file", "Edit", {"file_path": "clean.rs"}, ""),
            hook("an edit of a peer's file", "Edit", {"file_path": FILE}, FILE),
            hook("git reset --hard", "Bash", {"command": "git reset --hard"}, "permissionDecision"),
        ]
        race(f"{PEERS} peers that each have {len(text) / 1e6:.1f} MB of {shape}", contenders, rounds=60)


main()
