"""Grok Build."""

from model import Call
from truth.description import Description, Dialog, in_log


def ask(question: str) -> Call:
    options = [{"label": colour, "description": colour} for colour in ("red", "blue")]
    return "ask_user_question", {"questions": [{"question": question, "options": options}]}


def run(command: str) -> Call:
    return "run_terminal_command", {"command": command, "description": "a job"}


DESCRIPTION = Description(
    agent="grok",
    set_up=lambda test: test.use_grok(),
    start="grok --permission-mode default",
    resume="grok --permission-mode default --resume {id}",
    ready="mock",
    find_id=in_log(".grok/sessions/*/*/updates.jsonl", r'"sessionId":"([^"]+)"'),
    shell=Dialog(run, "Yes, proceed", accept=("2",), decline=("C-c",)),
    question=Dialog(ask, "Type your answer"),
    interrupt=("C-c",),
    patience=3,
)
