"""Kimi Code."""

from pathlib import Path

from model import Call
from truth.description import Description, Dialog, delegating, replacing, searching


def find_id(home: Path, prompt: str) -> str | None:
    logs = home.glob(".kimi-code/sessions/*/*/agents/main/wire.jsonl")
    return next((log.parents[2].name for log in logs if prompt in log.read_text(errors="replace")), None)


def ask(question: str) -> Call:
    options = [{"label": colour, "description": colour} for colour in ("red", "blue")]
    return "AskUserQuestion", {"questions": [{"question": question, "header": "Colour", "options": options}]}


TASKS = {"read": "done", "fix": "in_progress", "test": "pending"}
CROWDED = "can't be told from another"
DESCRIPTION = Description(
    agent="kimi",
    set_up=lambda test: test.use_kimi(),
    start="kimi",
    resume="kimi -S {id}",
    ready="context:",
    find_id=find_id,
    shell=Dialog(lambda command: ("Bash", {"command": command}), "Approve once"),
    replace=replacing("Edit", "path", "old_string", "new_string"),
    read=lambda path: ("Read", {"path": path}),
    edit=Dialog(lambda path: ("Write", {"path": path, "content": "hi"}), "Approve once"),
    question=Dialog(ask, "Submit", accept=("Enter", "Enter")),
    new="/clear",
    quit="/exit",
    compact=("/compact", "Compaction complete"),
    patience=3,
    declared={
        "resume": "until its first prompt",
        "two in one directory: one": CROWDED,
        "two in one directory: other": CROWDED,
    },
    search=searching("Grep"),
    tasks=(("TodoList", {"todos": [{"title": task, "status": status} for task, status in TASKS.items()]}),),
    delegate=delegating("Agent"),
    explain=("4",),
    fork="kimi -S $(kimi fork {id} --yes | grep -o 'session_[0-9a-f-]*' | grep -v {id} | head -1)",
)
