"""What each agent logs for a turn: a prompt, tool calls of which every fourth writes a file, and a reply.

The rows have the fields that the real programs write, and about their sizes. Each is stamped as it is taken.
"""

import json
import uuid
from collections import Counter
from collections.abc import Iterator
from datetime import UTC, datetime
from pathlib import Path
from typing import Any

Json = dict[str, Any]

STEPS = 8
PROMPT = "Make the cart's total follow the discount, and add a test for it."
REPLY = "The total now follows the discount, and the new test passes. " * 10
COMMAND = "cargo test --workspace"
OUTPUT = 'test cart::"total" follows_the_discount ... ok\n' * 80
SOURCE = "fn total(cart: &Cart) -> Price {\n    cart.items.iter().sum()\n}\n" * 30
# The id of each Claude session's last row, which the next one names.
LAST_ROW: dict[str, str] = {}
# Each Codex session's running total of tokens.
CODEX_TOTALS: dict[str, Counter[str]] = {}


def compact(value: Json) -> str:
    return json.dumps(value, separators=(",", ":"))


def now() -> str:
    return datetime.now(UTC).isoformat(timespec="milliseconds").replace("+00:00", "Z")


def new_id() -> str:
    return str(uuid.uuid4())


def steps(cwd: Path) -> Iterator[tuple[str, str | None]]:
    """Each call's id, and the file that it writes, if it runs no command."""
    for step in range(STEPS):
        yield new_id(), str(cwd / f"src/file-{step}.rs") if step % 4 == 3 else None


def text(words: str, kind: str = "text") -> list[Json]:
    return [{"type": kind, "text": words}]


def claude(cwd: Path, session: str) -> Iterator[str]:
    def row(role: str, message: Json, **fields: object) -> str:
        parent, LAST_ROW[session] = LAST_ROW.get(session), new_id()
        head = {"parentUuid": parent, "isSidechain": False, "type": role, "message": {"role": role} | message}
        tail = {
            "uuid": LAST_ROW[session],
            "timestamp": now(),
            "cwd": str(cwd),
            "sessionId": session,
            "version": "2.1.358",
        }
        return compact(head | fields | tail)

    def reply(content: list[Json], reason: str) -> str:
        usage = {"input_tokens": 10, "cache_read_input_tokens": 90_000, "output_tokens": 50}
        message = {"id": new_id(), "content": content, "model": "opus", "usage": usage, "stop_reason": reason}
        return row("assistant", message)

    yield row("user", {"content": PROMPT}, origin={"kind": "human"})
    for call, path in steps(cwd):
        name, arguments = ("Write", {"file_path": path, "content": SOURCE}) if path else ("Bash", {"command": COMMAND})
        yield reply([{"type": "tool_use", "id": call, "name": name, "input": arguments}], "tool_use")
        result = {"type": "create", "filePath": path, "content": SOURCE} if path else {"stdout": OUTPUT, "stderr": ""}
        part = {"tool_use_id": call, "type": "tool_result", "content": "File created" if path else OUTPUT}
        yield row("user", {"content": [part]}, toolUseResult=result)
    yield reply(text(REPLY), "end_turn")


def codex_row(kind: str, payload: Json) -> str:
    return compact({"timestamp": now(), "type": kind, "payload": payload})


def codex(cwd: Path, session: str) -> Iterator[str]:
    def event(kind: str, **fields: object) -> str:
        return codex_row("event_msg", {"type": kind, "thread_id": session} | fields)

    def item(kind: str, **fields: object) -> str:
        return codex_row("response_item", {"type": kind, "id": new_id()} | fields)

    def token_count() -> str:
        total = CODEX_TOTALS.setdefault(session, Counter())
        # No two requests in a row are of one size.
        prompt = 90_000 + total["output_tokens"] % 9973
        last = {"input_tokens": prompt, "cached_input_tokens": 89_000, "output_tokens": 50, "total_tokens": prompt + 50}
        total.update(last)
        info = {"total_token_usage": total, "last_token_usage": last, "model_context_window": 258_400}
        return event("token_count", info=info)

    yield event("task_started", model_context_window=258_400)
    yield codex_row("turn_context", {"cwd": str(cwd), "approval_policy": "never", "model": "gpt"})
    yield item("message", role="user", content=text(PROMPT, "input_text"))
    yield event("item_completed", item={"type": "UserMessage", "content": text(PROMPT)})
    for call, path in steps(cwd):
        command = f"apply_patch <<EOF\n*** Add File: {path}\n{SOURCE}EOF" if path else COMMAND
        yield item("function_call", name="exec_command", arguments=compact({"cmd": command}), call_id=call)
        change = {"type": "FileChange", "changes": {path: {"type": "add", "content": SOURCE}}}
        run = {"type": "CommandExecution", "command": ["bash", "-lc", COMMAND], "stdout": OUTPUT, "exit_code": 0}
        yield event("item_completed", item=(change if path else run) | {"id": call, "status": "completed"})
        yield item("function_call_output", call_id=call, output="Success" if path else OUTPUT)
        yield token_count()
    yield event("item_completed", item={"type": "AgentMessage", "content": text(REPLY, "Text")})
    yield item("message", role="assistant", content=text(REPLY, "output_text"))
    yield event("task_complete", last_agent_message=REPLY)


def gemini(cwd: Path, _session: str) -> Iterator[str]:
    def message(kind: str, content: object, **fields: object) -> Iterator[str]:
        yield compact({"id": new_id(), "timestamp": now(), "type": kind, "content": content} | fields)
        yield compact({"$set": {"lastUpdated": now()}})

    model = {"tokens": {"input": 90_000, "output": 50, "total": 90_050}, "model": "flash"}
    yield from message("user", [{"text": PROMPT}])
    for call, path in steps(cwd):
        name = "write_file" if path else "run_shell_command"
        asked = {
            "id": call,
            "name": name,
            "args": {"file_path": path, "content": SOURCE} if path else {"command": COMMAND},
        }
        result = [{"functionResponse": {"id": call, "name": name, "response": {"output": "ok" if path else OUTPUT}}}]
        done = {"status": "success", "result": result, "resultDisplay": {"filePath": path} if path else OUTPUT}
        # A message is written again, under its id, whenever its call moves on.
        for state in ({"status": "scheduled"}, done):
            yield from message("gemini", "", id=call, toolCalls=[asked | state], **model)
        yield from message("user", result)
    yield from message("gemini", REPLY, **model)


def pi(cwd: Path, _session: str) -> Iterator[str]:
    def row(role: str, content: list[Json], **fields: object) -> str:
        message = {"role": role, "content": content} | fields
        return compact({"type": "message", "id": new_id()[:8], "timestamp": now(), "message": message})

    model = {"model": "m", "usage": {"input": 90_000, "output": 50, "totalTokens": 90_050}}
    yield row("user", text(PROMPT))
    for call, path in steps(cwd):
        name, arguments = ("write", {"path": path, "content": SOURCE}) if path else ("bash", {"command": COMMAND})
        asked = {"type": "toolCall", "id": call, "name": name, "arguments": arguments}
        yield row("assistant", [asked], stopReason="toolUse", **model)
        yield row("toolResult", text("ok" if path else OUTPUT), toolCallId=call, toolName=name, isError=False)
    yield row("assistant", text(REPLY), stopReason="stop", **model)


def opencode_line(session: str, fields: str, time: str = "") -> str:
    """A session's run is named after it."""
    return f"timestamp={time or now()} level=INFO run={session[-8:]} {fields}"


def opencode(cwd: Path, session: str, time: str = "") -> Iterator[str]:
    for number, (call, path) in enumerate(steps(cwd)):
        for fields in (
            f"message=loop session.id={session} step={number}",
            f"message=process session.id={session} messageID=msg_{call}",
            f"message=stream providerID=p modelID=m session.id={session} small=false agent=build mode=primary",
            f"message=formatting file={path}" if path else f'message=evaluated permission=bash pattern="{COMMAND}"',
            f"message=tracking hash={uuid.uuid4().hex} cwd={cwd}",
        ):
            yield opencode_line(session, fields, time)
    yield opencode_line(session, f'message="exiting loop" session.id={session}', time)
