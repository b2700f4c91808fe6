"""What the guard adds to each edit."""

import json
from collections.abc import Callable
from pathlib import Path

import logs
import world
from measure import FLOOR, SQUADRANT, Contender, race
from world import HOME

PEERS = 10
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


def main() -> None:
    cwd = world.repository(0)
    call = {"hook_event_name": "PreToolUse", "cwd": str(cwd), "tool_name": "Edit", "tool_input": {"file_path": FILE}}
    stdin = str(world.write(HOME / "call.json", json.dumps(call)))
    peers = world.claudes(PEERS)
    for shape, transcript in (
        ("short turns", short_turns(32)),
        ("short turns", short_turns(640)),
        ("three huge turns", huge_turns),
        ("screenshots in one turn", screenshots),
    ):
        text = transcript(cwd)
        for peer in peers:
            world.write(world.transcript_path(peer), text)
        guard = Contender(
            "squadrant guard --hook claude",
            [SQUADRANT, "guard", "--hook", "claude"],
            PEERS,
            lambda text: json.loads(text)["systemMessage"].count("wrote"),
            stdin,
        )
        floor = Contender("floor, with all of each log", [FLOOR, "--logs"], PEERS, lambda text: text.count("\n"))
        race(
            f"The hook, with {PEERS} peers that each have {len(text) / 1e6:.1f} MB of {shape}",
            [floor, guard],
            rounds=200,
        )


main()
