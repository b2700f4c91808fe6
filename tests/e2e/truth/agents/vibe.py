"""Mistral Vibe."""

from pathlib import Path

from model import Call
from truth.description import Description, Dialog, numbered, replacing, todos


def find_id(home: Path, prompt: str) -> str | None:
    for journal in home.glob(".vibe/logs/session/unified/*/journal/*.jsonl"):
        try:
            if prompt in journal.read_text(errors="replace"):
                return journal.parents[1].name
        except FileNotFoundError:
            continue
    return None


def ask(question: str) -> Call:
    options = [{"label": colour, "description": colour} for colour in ("red", "blue")]
    return "ask_user_question", {"questions": [{"question": question, "header": "Colour", "options": options}]}


def delegate(task: str) -> Call:
    code = f'async function main() {{ return tools.agents.spawn({{name: "sub", message: "{task}"}}) }}'
    return "run_typescript", {"code": code}


DESCRIPTION = Description(
    agent="vibe",
    set_up=lambda test: test.use_vibe(),
    start="vibe",
    resume="vibe --resume {id}",
    ready="tokens (",
    find_id=find_id,
    shell=Dialog(lambda command: ("bash", {"command": command}), "Allow once"),
    replace=Dialog(replacing("edit", "file_path", "old_string", "new_string"), "Allow once"),
    edit=Dialog(lambda path: ("write_file", {"path": path, "content": "hi"}), "Allow once"),
    question=Dialog(ask, "Type your answer"),
    new="/clear",
    quit="/exit",
    compact=("/compact", "ompaction complete"),
    patience=3,
    tasks=(("todo", {"action": "write", "todos": numbered(todos("content"))}),),
    delegate=delegate,
    looks=lambda name: ("bash", {"command": f"echo {name}"}),
    fork=("/branch",),
    unlogged=("Respond with ONLY the title", '["run_typescript",'),
)
