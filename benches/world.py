"""Builds the sessions that the benchmark lists: real processes, sockets, records and transcripts."""

import json
import os
import shutil
import socket
import time
import uuid
from pathlib import Path
from typing import Any

Json = dict[str, Any]

HOME = Path.home()
SESSIONS_PER_REPOSITORY = 10
DAY = 86_400


def compact(value: Json) -> str:
    return json.dumps(value, separators=(",", ":"))


def write(path: Path, text: str) -> Path:
    path.parent.mkdir(parents=True, exist_ok=True)
    path.write_text(text)
    return path


def repository(number: int) -> Path:
    root = HOME / f"code/project-{number}"
    if not root.exists():
        write(root / ".git/HEAD", "ref: refs/heads/main\n")
    return root


def process(name: str, cwd: Path, *arguments: str, executable: str = "") -> int:
    """A sleeping process called `name`. The peers look for Claude by that name."""
    program = HOME / "bin" / (executable or name)
    if not program.exists():
        program.parent.mkdir(exist_ok=True)
        shutil.copy("/bin/sh" if arguments else "/bin/sleep", program)
    os.chdir(cwd)
    # A shell waits for ever on a pipe that nobody writes to.
    silence = [(os.POSIX_SPAWN_DUP2, os.pipe()[0], 0)] if arguments else []
    return os.posix_spawn(program, [name, *(arguments or ["3600"])], {}, file_actions=silence)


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
    return "".join(compact(row | {"timestamp": "2026-01-01T00:00:00.000Z", "cwd": str(cwd)}) + "\n" for row in rows)


def record_path(record: Json) -> Path:
    return HOME / f".claude/sessions/{record['pid']}.json"


def claude(number: int, turns: int) -> Json:
    cwd = repository(number // SESSIONS_PER_REPOSITORY)
    pid = process("claude", cwd)
    address = HOME / f"sockets/{pid}.sock"
    address.parent.mkdir(exist_ok=True)
    with socket.socket(socket.AF_UNIX) as listener:
        listener.bind(str(address))
    address.chmod(0o600)
    now, machine = int(time.time() * 1000), Path("/etc/machine-id").read_text().strip()
    record = {
        "pid": pid, "sessionId": str(uuid.uuid4()), "cwd": str(cwd), "startedAt": now,
        "procStart": Path(f"/proc/{pid}/stat").read_text().rsplit(")", 1)[1].split()[19],
        "version": "2.1.358", "peerProtocol": 1, "peerFeatures": ["notify_idle", "artifact_yield"], "kind": "interactive",
        "entrypoint": "cli", "pidDomain": f"linux:{machine}:{os.readlink('/proc/self/ns/pid')}", "tmux": "main:@1.%1",
        "messagingSocketPath": str(address), "name": f"session-{number}", "nameSource": "user", "nameSince": now,
        "status": ("idle", "busy")[number % 2], "updatedAt": now, "statusUpdatedAt": now,
    }  # fmt: skip
    write(record_path(record), compact(record))
    slug = "".join(c if c.isalnum() else "-" for c in str(cwd))
    write(
        HOME / f".claude/projects/{slug}/{record['sessionId']}.jsonl", "".join(turn(cwd, step) for step in range(turns))
    )
    return record


def claudes(count: int, turns: int = 4) -> list[Json]:
    return [claude(number, turns) for number in range(count)]


def other_agents(unrelated: int, old_files: int) -> int:
    """One each of the agents that are found by a scan, in a crowd. Returns how many."""
    cwd = repository(0)
    chats = HOME / ".gemini/tmp/project/chats"
    pi = HOME / f".pi/agent/sessions/-{str(cwd).replace('/', '-')}--"
    for number in range(old_files):
        old = write((chats, pi, HOME / ".codex/sessions/2026/01/01")[number % 3] / f"old-{number}.jsonl", "{}\n")
        os.utime(old, (time.time() - DAY,) * 2)
    for _ in range(unrelated):
        process("sleep", HOME)
    process("node", cwd, "-s", "/bin/gemini")
    process("pi", cwd, "-s", executable="node")
    process("opencode", cwd, "-s")
    lock = write(HOME / f".codex/thread-writer-locks/{uuid.uuid4()}.lock", "")
    process("codex", cwd, "-c", f"exec 3>{lock}; flock 3; read line")
    now = time.strftime("%Y-%m-%dT%H:%M:%SZ", time.gmtime())
    write(HOME / ".gemini/projects.json", compact({"projects": {str(cwd): "project"}}))
    write(chats / "session.jsonl", compact({"sessionId": "g", "startTime": now}))
    write(pi / "session.jsonl", compact({"type": "session", "id": "p", "timestamp": now, "cwd": str(cwd)}))
    log = [f'run=a message="creating instance" directory={cwd}', "run=a message=loop session.id=ses_o step=0"]
    write(HOME / ".local/share/opencode/log/opencode.log", "".join(f"timestamp={now} {line}\n" for line in log))
    time.sleep(0.2)
    return 4
