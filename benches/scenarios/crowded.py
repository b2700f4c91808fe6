"""What it costs to find the agents that keep no registry."""

import agents
import world
from contender import SQUADRANT, Contender
from measure import race, require_ids
from world import HOME


def main() -> None:
    cwd = world.repository(0)
    directories = (
        HOME / f".gemini/tmp/{cwd.name}/chats",
        agents.pi_directory(cwd),
        HOME / ".codex/sessions/2026/01/01",
    )
    for number in range(10_000):
        world.old_file(directories[number % 3] / f"old-{number}.jsonl")
    world.crowd(1000)
    sessions = agents.scanned(cwd)
    for session in sessions:
        session.grow()
    require_ids([session.id for session in sessions])
    listing = Contender("squadrant sessions --json", [SQUADRANT, "--json"], len(sessions))
    race("Codex, opencode, Gemini CLI and pi among 1,000 processes and 10,000 old session files", [listing], rounds=100)


main()
