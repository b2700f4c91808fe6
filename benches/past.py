"""Builds the logs of sessions that have ended."""

import time
from collections.abc import Callable, Iterator
from pathlib import Path

import agents
import logs
import world
from logs import compact, now
from world import HOME

PROJECTS = 40
ROOTS = [HOME / root for root in (".claude/projects", ".codex/sessions", ".gemini/tmp", ".pi/agent/sessions")]

# A session's log, its first lines, and its turns.
Log = tuple[Path, list[str], Callable[[Path, str], Iterator[str]]]


def claude(cwd: Path, session: str, _day: float) -> Log:
    return world.transcript_path({"cwd": str(cwd), "sessionId": session}), [], logs.claude


def codex(cwd: Path, session: str, day: float) -> Log:
    name = time.strftime(f"%Y/%m/%d/rollout-%Y-%m-%dT%H-%M-%S-{session}.jsonl", time.gmtime(day))
    meta = {"id": session, "timestamp": now(), "cwd": str(cwd), "base_instructions": {"text": "x" * 21_000}}
    return HOME / ".codex/sessions" / name, [logs.codex_row("session_meta", meta)], logs.codex


def gemini(cwd: Path, session: str, _day: float) -> Log:
    header = compact({"sessionId": session, "startTime": now(), "kind": "main"})
    return HOME / f".gemini/tmp/{cwd.name}/chats/session-{session}.jsonl", [header], logs.gemini


def pi(cwd: Path, session: str, _day: float) -> Log:
    header = compact({"type": "session", "id": session, "timestamp": now(), "cwd": str(cwd)})
    return agents.pi_directory(cwd) / f"t_{session}.jsonl", [header], logs.pi


def log_session(number: int, day: float, size: int) -> Path:
    cwd, session = world.repository(number // 4 % PROJECTS), logs.new_id()
    path, header, turn = (claude, codex, gemini, pi)[number % 4](cwd, session, day)
    agents.Session(session, cwd, agents.append(path, [line for line in header if size]), turn).fill(size)
    return path


def name_projects() -> None:
    """Gemini CLI's logs don't name their directory."""
    projects = {str(path): path.name for path in world.repository(0).parent.iterdir()}
    world.write(HOME / ".gemini/projects.json", compact({"projects": projects}))
