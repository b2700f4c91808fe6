"""Says which rows a log should give, from the agents' formats alone. It shares nothing with the readers in src/.

Each reader goes through a log from its start, where squadrant's go from the end.
"""

import json
import re
import sqlite3
from collections.abc import Iterator
from contextlib import closing
from dataclasses import dataclass
from pathlib import Path
from typing import Any

Json = dict[str, Any]
SHELLS = ("Bash", "bash", "exec_command", "shell_command", "run_shell_command")


@dataclass
class Row:
    kind: str
    # For a call, a part that the text must have. For the others, all of it.
    text: str
    tool: str | None = None
    # None if the log has no result.
    failed: bool | None = None
    is_command: bool = False
    by_subagent: bool = False


def lines(path: Path) -> Iterator[Json]:
    for line in path.read_text(errors="replace").split("\n"):
        try:
            row = json.loads(line)
        except ValueError:
            continue
        if isinstance(row, dict):
            yield row


def text_of(content: str | list[Json] | None) -> str:
    if isinstance(content, str):
        return content
    return "\n".join(part["text"] for part in content or [] if "text" in part and not part.get("thought"))


def said(kind: str, text: str) -> list[Row]:
    return [Row(kind, text)] if text.strip() else []


def call(tool: str, arguments: object, by_subagent: bool = False) -> Row:
    """A call's text must have its most telling argument."""
    names = ["command", "cmd", "pattern", "query", "url", "skill", "file_path", "filePath", "path"]
    names += ["question", "message", "description"]
    fields = arguments if isinstance(arguments, dict) else {}
    if re.search("task|agent", tool, re.IGNORECASE):
        names.insert(0, "description")
    if re.search("read|edit|write", tool, re.IGNORECASE):
        names.insert(0, "file_path")
    if tool == "apply_patch":
        files = re.findall(r"(?m)^\*\*\* (?:\w+ File|Move to): (.*)", str(fields.get("patchText", arguments)))
        return Row("call", " ".join(files), tool, by_subagent=by_subagent)
    telling = next((fields[name] for name in names if isinstance(fields.get(name), str)), "")
    is_command = tool in SHELLS and bool(telling)
    return Row("call", telling, tool, is_command=is_command, by_subagent=by_subagent)


def claude_typed(part: str) -> str:
    if name := re.search(r"\A<command-message>.*<command-name>(.*?)<", part, re.DOTALL):
        arguments = re.search("<command-args>(.*)</command-args>", part, re.DOTALL)
        return f"{name[1]} {arguments[1] if arguments else ''}"
    if command := re.match("<bash-input>(.*)</bash-input>", part, re.DOTALL):
        return f"!{command[1]}"
    if re.match(
        r"\s*(<(task|agent)-notification|\[Request interrupted|Operation stopped by hook|Tool loaded\.$)", part
    ):
        return ""
    return re.sub(r"\A(\s*<([a-z]+[-_][\w-]+)[ >].*?</\2>)+", "", part, flags=re.DOTALL)


def claude_words(row: Json, parts: list[Json]) -> list[Row]:
    if row.get("isMeta") or row.get("isCompactSummary") or row.get("origin", {}).get("kind", "human") != "human":
        return []
    typed = "\n".join(claude_typed(part["text"]) for part in parts if part.get("type") == "text")
    is_plan = "planContent" in row or re.match("(?s)Implement the following plan:.*full transcript at:", typed)
    return said("reply" if is_plan else "prompt", typed)


def claude_remark(row: Json, result: Json) -> list[Row]:
    extra = row.get("toolUseResult")
    if isinstance(extra, dict) and "answers" in extra:
        answers = "\n".join(extra["answers"].values())
        notes = [entry.get("notes", "") for entry in (extra.get("annotations") or {}).values()]
        return said("prompt", "\n".join([answers, *(note for note in notes if note not in answers)]))
    words = re.match(r"(The user doesn't|Permission for).*?user said:\n(.*)", text_of(result.get("content")), re.DOTALL)
    if result.get("is_error") and words and not words[2].startswith("The user wants to clarify"):
        return said("prompt", words[2].split("\n\nNote: The user's next")[0])
    return []


def without_rewound(rows: list[Json]) -> list[Json]:
    """Drops repeated rows, and those between a prompt and the row that it follows if a prompt is among them."""
    kept: list[Json] = []
    places: dict[str, int] = {}
    for row in rows:
        if row.get("uuid") in places:
            continue
        parent = places.get(row.get("parentUuid"))
        if is_claude_prompt(row) and parent is not None and any(map(is_claude_prompt, kept[parent + 1 :])):
            del kept[parent + 1 :]
        if "uuid" in row:
            places[row["uuid"]] = len(kept)
        kept.append(row)
    return kept


def claude_parts(row: Json) -> list[Json]:
    content = (row.get("message") or {}).get("content", [])
    return [{"type": "text", "text": content}] if isinstance(content, str) else content


def is_claude_prompt(row: Json) -> bool:
    if row.get("type") != "user" or any(part.get("type") == "tool_result" for part in claude_parts(row)):
        return False
    return any(not words.text.startswith("!") for words in claude_words(row, claude_parts(row)))


def claude(path: Path) -> list[Row]:
    rows: list[Row] = []
    calls: dict[str, Row] = {}
    queue: list[Row] = []
    logs = [(without_rewound(list(lines(path))), False)]
    logs += [(list(lines(log)), True) for log in sorted(path.with_suffix("").glob("subagents/*.jsonl"))]
    for log, is_subagents in logs:
        for row in log:
            by_subagent = is_subagents or bool(row.get("isSidechain"))
            if row.get("data", {}).get("type") == "agent_progress":
                row, by_subagent = row["data"]["message"], True
            parts = claude_parts(row)
            new: list[Row] = []
            if row.get("type") == "assistant" and not by_subagent and row["message"].get("model") != "<synthetic>":
                new += said("reply", text_of(parts))
            for part in parts:
                if part.get("type") == "tool_use" and (part["id"] not in calls or "REDACTED" in part["id"]):
                    calls[part["id"]] = call(part["name"], part["input"], by_subagent)
                    calls[part["id"]].is_command &= part["name"] == "Bash"
                    new.append(calls[part["id"]])
                if part.get("type") == "tool_result" and part["tool_use_id"] in calls:
                    calls[part["tool_use_id"]].failed = bool(part.get("is_error"))
                    new += claude_remark(row, part)
            if row.get("type") == "user" and not by_subagent:
                new += claude_words(row, parts)
            if row.get("attachment", {}).get("commandMode") == "prompt":
                new += said("prompt", claude_typed(text_of(row["attachment"]["prompt"])))
            rows += new
            claude_queue(row, new, queue, rows)
    return rows


def claude_queue(row: Json, new: list[Row], queue: list[Row], rows: list[Row]) -> None:
    """A queued prompt stands once: where it was logged again, or else where it was typed."""
    content = claude_typed(text_of(row.get("content"))).strip() if "operation" in row else ""
    if row.get("operation") == "enqueue" and content and content[0] not in "/{":
        queue.append(Row("prompt", content))
        rows.append(queue[-1])
        return
    texts = [content] if row.get("operation") == "popAll" else [it.text.strip() for it in new if it.kind == "prompt"]
    for text in texts:
        for queued in [it for it in queue if it.text == text][-1:] or [
            it for it in queue if it.text in text.split("\n")
        ]:
            queue[:] = [it for it in queue if it is not queued]
            rows[:] = [it for it in rows if it is not queued]


def codex_outcome(output: str) -> bool | None:
    """Whether a call has failed, by its output."""
    heading = output.split("\nOutput:")[0]
    if code := re.search(r'(?m)^(?:Process exited with code |Exit code: )(-?\d+)|"exit_code":(\d+)', heading):
        return int(code[1] or code[2]) != 0
    if "running with" in heading:
        return None
    return not re.match(r"[\[{]|Wall time|Plan updated|Success|Script completed|$", output)


def codex(path: Path) -> list[Row]:
    rows: list[Row] = []
    calls: dict[str, Row] = {}
    polls: dict[str, str] = {}
    running: dict[str, Row] = {}
    mcp_failures: set[str] = set()
    for line in lines(path):
        item = line.get("payload", {})
        kind, id = item.get("type", ""), item.get("call_id", "")
        item = item["item"] if kind == "item_completed" else item
        if item.get("type") in ("user_message", "UserMessage"):
            typed = item.get("message") or text_of(item.get("content"))
            rows += said("prompt", re.split("## My request(?: for Codex)?:", typed)[-1])
        elif line["type"] == "event_msg" and item.get("type") in ("agent_message", "AgentMessage", "Plan"):
            rows += said("reply", item.get("message") or item.get("text") or text_of(item.get("content")))
        elif kind == "message" and (own := re.match("<user_shell_command>\n<command>\n(.*)", text_of(item["content"]))):
            rows += said("prompt", f"!{own[1]}")
        elif kind.endswith("_call"):
            arguments = item.get("arguments") or item.get("input") or item.get("action")
            arguments = json.loads(arguments) if kind == "function_call" else arguments
            calls[id] = call(item.get("name") or kind.removesuffix("_call"), arguments)
            if item.get("name") == "write_stdin":
                polls[id] = str(arguments["session_id"])
            if item.get("name") == "exec":
                calls[id].tool = re.search(r"tools\.(\w+)", arguments)[1]
            if id not in polls or arguments.get("chars"):
                rows.append(calls[id])
        elif kind == "exec_command_end" and id in calls:
            calls[id].failed = item["exit_code"] != 0
        elif kind == "mcp_tool_call_end" and item["result"].get("Ok", {"isError": True}).get("isError"):
            mcp_failures.add(id)
        elif kind.endswith("_call_output") and id in calls:
            output = text_of(item["output"])
            failed = codex_outcome(output) or id in mcp_failures
            if job := re.search(r"running with session ID (\d+)", output.split("\nOutput:")[0]):
                running.setdefault(job[1], calls[id])
            elif not output.startswith("write_stdin failed"):
                calls[id].failed = failed
                if polls.get(id) in running:
                    running.pop(polls[id]).failed = failed
            if output.startswith('{"answers"'):
                answers = json.loads(output)["answers"].values()
                rows += said("prompt", "\n".join(", ".join(answer["answers"]) for answer in answers))
    return rows


def copilot(path: Path) -> list[Row]:
    rows: list[Row] = []
    calls: dict[str, Row] = {}
    for event in {event["id"]: event for event in lines(path)}.values():
        data = event["data"]
        by_subagent = "agentId" in event or "parentToolCallId" in data
        if event["type"] == "user.message" and not data.get("source") and not data.get("isAutopilotContinuation"):
            rows += said("prompt", data["content"])
        elif event["type"] == "assistant.message" and not by_subagent:
            rows += said("reply", data["content"])
        elif event["type"] == "tool.user_requested":
            rows += said("prompt", f"!{data['arguments']['command']}")
        elif event["type"] == "tool.execution_start":
            calls[data["toolCallId"]] = call(data["toolName"], data.get("arguments"), by_subagent)
            rows.append(calls[data["toolCallId"]])
        elif event["type"] == "tool.execution_complete" and data["toolCallId"] in calls:
            output, done = data.get("result", {}).get("content", ""), calls[data["toolCallId"]]
            done.failed = not data["success"] or bool(re.search(r"exit code [1-9]\d*>$", output))
            if done.tool == "ask_user":
                rows += said("prompt", output.partition(":")[2])
    return rows


def has_bad_exit_code(output: str) -> bool:
    return re.findall(r"\nExit Code: (-?\d+)", output)[-1:] not in ([], ["0"])


def gemini(path: Path) -> list[Row]:
    messages: dict[str, Json] = {}
    for row in json.loads(path.read_text())["messages"] if path.suffix == ".json" else lines(path):
        if row.get("$rewindTo") in messages:
            ids = list(messages)
            messages = {id: messages[id] for id in ids[: ids.index(row["$rewindTo"])]}
        elif "id" in row:
            messages[row["id"]] = row
    rows: list[Row] = []
    for message in messages.values():
        text = text_of(message.get("displayContent") or message.get("content"))
        if message["type"] == "user" and not re.match("<session_context>|System: Please continue", text):
            own = re.match("I ran the following shell command:\n```sh\n(.*)", text)
            rows += said("prompt", f"!{own[1]}" if own else text.split("--- Content from referenced files")[0])
        if message["type"] == "gemini":
            rows += said("reply", text)
        for logged in message.get("toolCalls") or []:
            rows.append(call(logged["name"], logged["args"]))
            responses = [part.get("functionResponse", {}).get("response", {}) for part in logged.get("result") or []]
            output = "".join(response.get("output", "") for response in responses)
            rows[-1].failed = logged["status"] != "success" or (rows[-1].is_command and has_bad_exit_code(output))
    return rows


def qwen(path: Path) -> list[Row]:
    rows: list[Row] = []
    calls: dict[str, Row] = {}
    for row in lines(path):
        parts = row.get("message", {}).get("parts", [])
        if row["type"] == "user":
            rows += said("prompt", text_of(parts[:1]))
        if row["type"] == "assistant":
            rows += said("reply", text_of(parts))
        for part in parts:
            if asked := part.get("functionCall"):
                calls[asked["id"]] = call(asked["name"], asked["args"])
                rows.append(calls[asked["id"]])
            if answer := part.get("functionResponse"):
                done, response = calls[answer["id"]], answer["response"]
                done.failed = "error" in response or (done.is_command and has_bad_exit_code(response["output"]))
    return rows


def current_branch(rows: list[Json]) -> list[Json]:
    """The rows from which the last one descends. A row that names no parent follows the one before it."""
    places = {row.get("id"): place for place, row in enumerate(rows)}
    branch, place = [], len(rows) - 1
    while place >= 0:
        branch.append(rows[place])
        parent = rows[place].get("parentId")
        place = min(places.get(parent, place) if parent else place, place - 1)
    return branch[::-1]


def pi(path: Path) -> list[Row]:
    rows: list[Row] = []
    calls: dict[str, Row] = {}
    for row in current_branch(list(lines(path))):
        message = row.get("message", {})
        role = message.get("role")
        if role in ("user", "assistant"):
            text = re.sub(r'(?s)\A<skill name="(.*?)".*</skill>', r"/skill:\1 ", text_of(message["content"]))
            rows += said("prompt" if role == "user" else "reply", text)
        if role == "bashExecution":
            rows += said("prompt", f"!{message['command']}")
        if role == "toolResult" and message["toolCallId"] in calls:
            calls[message["toolCallId"]].failed = message["isError"]
        for part in message["content"] if role == "assistant" else []:
            if part["type"] == "toolCall":
                calls[part["id"]] = call(part["name"], part["arguments"])
                rows.append(calls[part["id"]])
    return rows


def opencode(path: Path, session: str, by_subagent: bool = False) -> list[Row]:
    rows: list[Row] = []
    with closing(sqlite3.connect(f"file:{path}?mode=ro", uri=True)) as database:
        for id, data in database.execute("SELECT id, data FROM message WHERE session_id = ?", [session]).fetchall():
            message = json.loads(data)
            parts = [json.loads(row[0]) for row in database.execute("SELECT data FROM part WHERE message_id = ?", [id])]
            words = [part for part in parts if part["type"] == "text" and not part.get("synthetic")]
            if not by_subagent and message.get("summary") is not True:
                rows += said("prompt" if message["role"] == "user" else "reply", text_of(words))
            for part in parts:
                if part["type"] == "tool" and part["state"]["status"] != "pending":
                    state = part["state"]
                    rows.append(call(part["tool"], state["input"], by_subagent))
                    rows[-1].failed = state["status"] == "error" or state.get("metadata", {}).get("exit", 0) != 0
        for (child,) in database.execute("SELECT id FROM session WHERE parent_id = ?", [session]).fetchall():
            rows += opencode(path, child, by_subagent=True)
    return rows


def of_session(agent: str, record: Path, session: str) -> list[Row]:
    if agent == "opencode":
        return opencode(record, session)
    readers = {"claude": claude, "codex": codex, "copilot": copilot, "gemini": gemini, "qwen": qwen, "pi": pi}
    return readers[agent](record)
