"""OpenCode 2."""

import sqlite3
from contextlib import closing
from dataclasses import replace
from pathlib import Path

from truth.agents import opencode
from truth.description import Dialog, delegating, replacing


def find_id(home: Path, prompt: str) -> str | None:
    with closing(sqlite3.connect(f"file:{home}/.local/share/opencode/opencode.db?mode=ro", uri=True)) as database:
        found = database.execute("SELECT session_id FROM session_message WHERE instr(data, ?)", [prompt]).fetchone()
    return found and found[0]


DESCRIPTION = replace(
    opencode.DESCRIPTION,
    set_up=lambda test: test.use_opencode_2(bash="ask", edit="ask"),
    find_id=find_id,
    shell=Dialog(lambda command: ("shell", {"command": command}), "Allow once"),
    replace=Dialog(replacing("edit", "path", "oldString", "newString"), "Allow once"),
    edit=Dialog(lambda path: ("write", {"path": path, "content": "hi"}), "Allow once"),
    compact=None,
    tasks=(),
    delegate=delegating("subagent", agent="general"),
    fork=("/fork", "Enter"),
    unlogged=(),
)
