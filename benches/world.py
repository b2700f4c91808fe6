"""Builds what the benchmark runs among: real processes, repositories, and Claude's sockets, records and transcripts."""

import os
import shutil
import socket
import subprocess
import time
import uuid
from collections.abc import Callable, Sequence
from pathlib import Path

from logs import Json, compact, now

HOME = Path.home()
SESSIONS_PER_REPOSITORY = 10
DAY = 86_400
# Above the descriptors that this program has open, so that none is replaced before it is passed on.
FIRST_HELD = 200


def write(path: Path, text: str) -> Path:
    path.parent.mkdir(parents=True, exist_ok=True)
    path.write_text(text)
    return path


def old_file(path: Path) -> None:
    os.utime(write(path, "{}\n"), (time.time() - DAY,) * 2)


def repository(number: int) -> Path:
    root = HOME / f"code/project-{number}"
    if not root.exists():
        write(root / ".git/HEAD", "ref: refs/heads/main\n")
        for directory in ("objects", "refs"):
            (root / ".git" / directory).mkdir()
    return root


def git(root: Path, *words: str, age: int = 0) -> None:
    person = ["-c", "user.name=bench", "-c", "user.email=bench@example.invalid", "-c", "gc.auto=0"]
    variables = os.environ | {"GIT_COMMITTER_DATE": f"{int(time.time()) - age} +0000"}
    subprocess.run(["git", *person, *words], cwd=root, env=variables, capture_output=True, check=True)


def commit(root: Path) -> None:
    """Commits all files, an hour ago."""
    for words in (["init"], ["add", "-A"], ["commit", "-m", "first"]):
        git(root, *words, age=3600)


def called(tool: str, arguments: Json, action: Callable[[], None] = lambda: None) -> str:
    """The rows of Claude's call and of its result, between which the `action` is carried out."""
    call = str(uuid.uuid4())
    use = {"type": "tool_use", "id": call, "name": tool, "input": arguments}
    asked = compact({"type": "assistant", "message": {"role": "assistant", "content": [use]}, "timestamp": now()})
    action()
    part = {"tool_use_id": call, "type": "tool_result", "content": ""}
    done = compact({"type": "user", "message": {"role": "user", "content": [part]}, "timestamp": now()})
    return f"{asked}\n{done}\n"


def wrote(path: Path) -> str:
    """Writes a file, and gives the row in which Claude says so."""
    result = {"type": "update", "filePath": str(write(path, "new\n"))}
    return compact({"type": "user", "timestamp": now(), "toolUseResult": result}) + "\n"


def edited(path: Path, old: str, new: str) -> str:
    """Replaces a text inside one line of a file, and gives the rows of Claude's call and of its result."""
    lines = path.read_text().splitlines()
    at = next(number for number, line in enumerate(lines) if old in line)
    before, after = ([f" {line}" for line in part] for part in (lines[max(0, at - 3) : at], lines[at + 1 : at + 4]))
    hunk = {"lines": [*before, f"-{lines[at]}", f"+{lines[at].replace(old, new)}", *after]}
    original = path.read_text()
    path.write_text(original.replace(old, new, 1))
    call = str(uuid.uuid4())
    arguments = {"file_path": str(path), "old_string": old, "new_string": new}
    use = {"type": "tool_use", "id": call, "name": "Edit", "input": arguments}
    part = {"tool_use_id": call, "type": "tool_result", "content": "The file has been updated."}
    result = {"filePath": str(path), "originalFile": original, "structuredPatch": [hunk]}
    rows: list[Json] = [
        {"type": "assistant", "message": {"role": "assistant", "content": [use]}},
        {"type": "user", "message": {"role": "user", "content": [part]}, "toolUseResult": result},
    ]
    return "".join(compact(row | {"timestamp": now()}) + "\n" for row in rows)


def process(name: str, cwd: Path, *arguments: str, executable: str = "", holds: Sequence[int] = ()) -> int:
    """A sleeping process called `name`, which `holds` these files open. The peers look for Claude by its name."""
    program = HOME / "bin" / (executable or name)
    if not program.exists():
        program.parent.mkdir(exist_ok=True)
        shutil.copy("/bin/sh" if arguments else "/bin/sleep", program)
    os.chdir(cwd)
    # A shell waits for ever on a pipe that nobody writes to.
    silence = [(os.POSIX_SPAWN_DUP2, os.pipe()[0], 0)] if arguments else []
    files = [(os.POSIX_SPAWN_DUP2, descriptor, FIRST_HELD + number) for number, descriptor in enumerate(holds)]
    return os.posix_spawn(program, [name, *(arguments or ["3600"])], {}, file_actions=silence + files)


def crowd(count: int) -> None:
    for _ in range(count):
        process("sleep", HOME)


def turn(cwd: Path, number: int) -> str:
    """One turn of about 8 KB, which is what a trivial real one takes, with one write."""
    usage = {"input_tokens": 10, "cache_read_input_tokens": 20_000, "output_tokens": 50}
    result = {"type": "create", "filePath": str(cwd / f"src/file-{number % 40}.rs"), "content": "x" * 600}
    rows: list[Json] = [
        {"type": "user", "message": {"role": "user", "content": f"step {number}"}},
        {"type": "api-request", "body": "y" * 6000},
        {
            "type": "assistant",
            "message": {
                "role": "assistant",
                "model": "opus",
                "usage": usage,
                "content": [{"type": "text", "text": "z" * 600}],
            },
        },
        {
            "type": "user",
            "message": {"role": "user", "content": [{"type": "tool_result", "content": "ok"}]},
            "toolUseResult": result,
        },
    ]
    return "".join(compact(row | {"timestamp": now(), "cwd": str(cwd)}) + "\n" for row in rows)


def record_path(record: Json) -> Path:
    return HOME / f".claude/sessions/{record['pid']}.json"


def transcript_path(record: Json) -> Path:
    slug = "".join(c if c.isalnum() else "-" for c in record["cwd"])
    return HOME / f".claude/projects/{slug}/{record['sessionId']}.jsonl"


def claude(number: int, turns: int) -> Json:
    cwd = repository(number // SESSIONS_PER_REPOSITORY)
    pid = process("claude", cwd)
    address = HOME / f"sockets/{pid}.sock"
    address.parent.mkdir(exist_ok=True)
    with socket.socket(socket.AF_UNIX) as listener:
        listener.bind(str(address))
    address.chmod(0o600)
    started, machine = int(time.time() * 1000), Path("/etc/machine-id").read_text().strip()
    record = {
        "pid": pid, "sessionId": str(uuid.uuid4()), "cwd": str(cwd), "startedAt": started,
        "procStart": Path(f"/proc/{pid}/stat").read_text().rsplit(")", 1)[1].split()[19],
        "version": "2.1.358", "peerProtocol": 1, "peerFeatures": ["notify_idle", "artifact_yield"], "kind": "interactive",
        "entrypoint": "cli", "pidDomain": f"linux:{machine}:{os.readlink('/proc/self/ns/pid')}", "tmux": "main:@1.%1",
        "messagingSocketPath": str(address), "name": f"session-{number}", "nameSource": "user", "nameSince": started,
        "status": ("idle", "busy")[number % 2], "updatedAt": started, "statusUpdatedAt": started,
    }  # fmt: skip
    write(record_path(record), compact(record))
    write(transcript_path(record), "".join(turn(cwd, step) for step in range(turns)))
    return record


def claudes(count: int, turns: int = 4) -> list[Json]:
    return [claude(number, turns) for number in range(count)]


def flip(record: Json) -> None:
    record["status"] = "busy" if record["status"] == "idle" else "idle"
    with record_path(record).open("r+") as file:
        file.write(compact(record))
