"""Running sessions of five agents, whose logs can be made long and can grow."""

import fcntl
import time
import uuid
from collections.abc import Callable, Iterable, Iterator
from pathlib import Path

import logs
import world
from logs import Json, compact, now
from world import HOME

OPENCODE_LOG = HOME / ".local/share/opencode/log/opencode.log"


def append(path: Path, lines: Iterable[str]) -> Path:
    path.parent.mkdir(parents=True, exist_ok=True)
    with path.open("a") as file:
        file.writelines(f"{line}\n" for line in lines)
    return path


class Session:
    def __init__(self, id: str, cwd: Path, log: Path, turn: Callable[[Path, str], Iterator[str]]) -> None:
        self.id, self.cwd, self.log, self.turn = id, cwd, log, turn
        self.rest_of_turn: Iterator[str] = iter(())
        # Its process may share this, and then shows by its offset what it wrote last, as the real one does.
        self.file = log.open("a")

    def write(self, lines: Iterable[str]) -> None:
        self.file.writelines(f"{line}\n" for line in lines)
        self.file.flush()

    def fill(self, size: int) -> None:
        """Logs whole turns, until the log has this many bytes."""
        while self.log.stat().st_size < size:
            self.write(self.turn(self.cwd, self.id))

    def grow(self) -> None:
        """Logs one more line. One turn follows another."""
        line = next(self.rest_of_turn, None)
        if line is None:
            self.rest_of_turn = self.turn(self.cwd, self.id)
            line = next(self.rest_of_turn)
        self.write([line])


def claude(record: Json) -> Session:
    return Session(record["sessionId"], Path(record["cwd"]), world.transcript_path(record), logs.claude)


def codex(cwd: Path) -> Session:
    # A thread's id starts with its time, which says where its rollout is filed.
    thread = str(uuid.UUID(f"{int(time.time() * 1000):012x}7{uuid.uuid4().hex[:19]}"))
    meta = {"id": thread, "timestamp": now(), "cwd": str(cwd), "originator": "codex-tui", "cli_version": "0.177.3"}
    header = logs.codex_row("session_meta", meta | {"base_instructions": {"text": "x" * 21_000}})
    name = time.strftime(f"%Y/%m/%d/rollout-%Y-%m-%dT%H-%M-%S-{thread}.jsonl", time.gmtime())
    rollout = append(HOME / ".codex/sessions" / name, [header])
    append(HOME / ".codex/session_index.jsonl", [compact({"id": thread, "thread_name": "Fix the total"})])
    lock_path = append(HOME / f".codex/thread-writer-locks/{thread}.lock", [])
    session = Session(thread, cwd, rollout, logs.codex)
    with lock_path.open("a") as lock:
        fcntl.flock(lock, fcntl.LOCK_EX)
        world.process("codex", cwd, "-s", holds=[lock.fileno(), session.file.fileno()])
    return session


def gemini(cwd: Path) -> Session:
    world.process("node", cwd, "-s", "/bin/gemini")
    projects = {str(path): path.name for path in cwd.parent.iterdir()}
    world.write(HOME / ".gemini/projects.json", compact({"projects": projects}))
    session = logs.new_id()
    header = compact({"sessionId": session, "startTime": now(), "lastUpdated": now(), "kind": "main"})
    chat = append(HOME / f".gemini/tmp/{cwd.name}/chats/session-{session[:8]}.jsonl", [header])
    return Session(session, cwd, chat, logs.gemini)


def pi_directory(cwd: Path) -> Path:
    return HOME / f".pi/agent/sessions/-{str(cwd).replace('/', '-')}--"


def pi(cwd: Path) -> Session:
    world.process("pi", cwd, "-s", executable="node")
    session = logs.new_id()
    header = compact({"type": "session", "version": 3, "id": session, "timestamp": now(), "cwd": str(cwd)})
    return Session(session, cwd, append(pi_directory(cwd) / f"t_{session}.jsonl", [header]), logs.pi)


def opencode(cwd: Path) -> Session:
    session = Session(f"ses_{uuid.uuid4().hex}", cwd, append(OPENCODE_LOG, []), logs.opencode)
    world.process("opencode", cwd, "-s", holds=[session.file.fileno()])
    start = [
        f'message="creating instance" directory={cwd}',
        f"message=created id={session.id} version=1.19.5 directory={cwd} parentID=undefined",
    ]
    session.write(logs.opencode_line(session.id, fields) for fields in start)
    return session


def scanned(cwd: Path) -> list[Session]:
    """One each of the agents that are found in the process table."""
    return [start(cwd) for start in (codex, gemini, pi, opencode)]
