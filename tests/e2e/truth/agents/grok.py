"""Grok Build."""

from model import Call
from truth.description import Description, Dialog, delegating, in_log, numbered, replacing, searching, todos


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
    replace=Dialog(replacing("search_replace", "file_path", "old_string", "new_string"), "Allow Edit", accept=("3",)),
    question=Dialog(ask, "Type your answer"),
    interrupt=("C-c",),
    patience=3,
    search=searching("grep"),
    tasks=(
        ("todo_write", {"todos": numbered(todos("content", status="pending"))}),
        ("todo_write", {"todos": [{"id": "0", "status": "completed"}]}),
    ),
    delegate=delegating("spawn_subagent"),
    delegation_shows="Yes, send once",
    explain=("4",),
    fork="grok --permission-mode default --resume {id} --fork-session",
    unlogged=(
        "generate the session_title",
        "Output ONLY the title",
        "Reply with ONLY the suggestion",
        "invent content not in the agent's reply",
        "produce your summary from the conversation",
    ),
)
