"""Gemini CLI."""

from pathlib import Path

from model import Call
from truth.description import Description, Dialog, in_log, replacing, searching, todos


def ask(question: str) -> Call:
    options = [{"label": colour, "description": colour} for colour in ("red", "blue")]
    return "ask_user", {"questions": [{"question": question, "header": "Colour", "type": "choice", "options": options}]}


DESCRIPTION = Description(
    agent="gemini",
    set_up=lambda test: test.use_gemini(),
    start="gemini",
    resume="gemini --resume {id}",
    ready="Type your message",
    find_id=in_log(".gemini/tmp/*/chats/*.jsonl", r'"sessionId":"(.*?)"'),
    shell=Dialog(lambda command: ("run_shell_command", {"command": command}), "Allow once"),
    replace=Dialog(replacing("replace", "file_path", "old_string", "new_string", instruction="add"), "Allow once"),
    # It writes only inside its project.
    edit=Dialog(lambda path: ("write_file", {"file_path": Path(path).name, "content": "hi"}), "Allow once"),
    question=Dialog(ask, "Enter to select"),
    new="/clear",
    compact=("/compress", "compressed"),
    search=searching("grep_search"),
    tasks=(Dialog(lambda _: ("write_todos", {"todos": todos("description")}), "Allow once"),),
    delegate=lambda task: ("invoke_agent", {"agent_name": "generalist", "prompt": task}),
    unlogged=("<state_snapshot>",),
)
