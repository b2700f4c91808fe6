"""opencode."""

import sqlite3
from contextlib import closing
from pathlib import Path

from model import Call
from truth.description import Description, Dialog, delegating, replacing, searching, todos


def find_id(home: Path, prompt: str, name: str = "opencode") -> str | None:
    with closing(sqlite3.connect(f"file:{home}/.local/share/{name}/{name}.db?mode=ro", uri=True)) as database:
        found = database.execute("SELECT session_id FROM part WHERE instr(data, ?)", [prompt]).fetchone()
    return found and found[0]


def ask(question: str) -> Call:
    options = [{"label": colour, "description": colour} for colour in ("red", "blue")]
    return "question", {"questions": [{"question": question, "header": "Colour", "options": options}]}


DESCRIPTION = Description(
    agent="opencode",
    set_up=lambda test: test.use_opencode(bash="ask", edit="ask"),
    start="opencode",
    resume="opencode -s {id}",
    ready="ctrl+p",
    find_id=find_id,
    shell=Dialog(lambda command: ("bash", {"command": command, "description": "a job"}), "Allow once"),
    replace=Dialog(replacing("edit", "filePath", "oldString", "newString"), "Allow once"),
    edit=Dialog(lambda path: ("write", {"filePath": path, "content": "hi"}), "Allow once"),
    question=Dialog(ask, "esc dismiss"),
    interrupt=("Escape", "Escape"),
    quit="/exit",
    compact=("/compact", "Compaction ·"),
    declared={"new session": "only at its next prompt"},
    search=searching("grep"),
    tasks=(("todowrite", {"todos": todos("content", priority="high")}),),
    delegate=delegating("task", subagent_type="general"),
    fork="opencode -s {id} --fork",
    unlogged=("You are a title generator",),
    knows_prices=True,
)
