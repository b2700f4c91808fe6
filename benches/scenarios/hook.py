"""What the guard adds to each edit."""

import json

import world
from measure import SQUADRANT, Contender, race
from world import HOME


def main() -> None:
    cwd = world.repository(0)
    call = {
        "hook_event_name": "PreToolUse",
        "cwd": str(cwd),
        "tool_name": "Edit",
        "tool_input": {"file_path": "src/file-0.rs"},
    }
    stdin = str(world.write(HOME / "call.json", json.dumps(call)))
    for size, turns in (("250 KB", 32), ("5 MB, more than is read", 640)):
        peers = [world.claude(number, turns) for number in range(10)]
        guard = Contender(
            "squadrant guard --hook claude",
            [SQUADRANT, "guard", "--hook", "claude"],
            10,
            lambda text: json.loads(text)["systemMessage"].count("wrote"),
            stdin,
        )
        race(f"The hook, with 10 peers whose transcripts are {size}", [guard], rounds=200)
        for peer in peers:
            world.record_path(peer).unlink()


main()
