"""GitHub Copilot CLI."""

from pathlib import Path

from model import Call
from truth.description import Description, Dialog, delegating, in_log, replacing, searching

TASK_ROWS = "('a', 'read', 'done'), ('b', 'fix', 'in_progress'), ('c', 'test', 'pending')"


def ask(question: str) -> Call:
    colour = {"type": "string", "enum": ["red", "blue"]}
    return "ask_user", {"message": question, "requestedSchema": {"properties": {"colour": colour}}}


def create(path: str) -> Call:
    """Outside its project it would ask twice."""
    return "create", {"path": str(Path(path).parent / "code/shop" / Path(path).name), "file_text": "hi"}


DESCRIPTION = Description(
    agent="copilot",
    set_up=lambda test: test.use_copilot(),
    start="copilot",
    resume="copilot --resume={id}",
    ready="? help",
    find_id=in_log(".copilot/session-state/*/events.jsonl", r'"sessionId":"(.*?)"'),
    shell=Dialog(lambda command: ("bash", {"command": command, "description": "a job"}), "Do you want to run"),
    replace=Dialog(replacing("edit", "path", "old_str", "new_str"), "Do you want to"),
    edit=Dialog(create, "Do you want to create"),
    question=Dialog(ask, "enter accept"),
    interrupt=("C-c",),
    new="/clear",
    quit="/exit",
    compact=("/compact", "Compaction completed"),
    patience=3,
    search=searching("grep"),
    tasks=(("sql", {"description": "plan", "query": f"INSERT INTO todos (id, title, status) VALUES {TASK_ROWS}"}),),
    delegate=delegating("task", agent_type="general-purpose", name="sub", mode="sync"),
    explain=("Down", "Down"),
    fork=("/fork",),
)
