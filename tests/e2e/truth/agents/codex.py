"""Codex, with a model that calls its tools one by one."""

from model import Call
from truth.description import NEW, OLD, Description, Dialog, in_log, todos

ESCALATED = {"sandbox_permissions": "require_escalated", "justification": "It is a test."}


def patch(path: str) -> str:
    return f"*** Begin Patch\n*** Add File: {path}\n+hi\n*** End Patch"


def update(path: str) -> str:
    return f"*** Begin Patch\n*** Update File: {path}\n@@\n-{OLD}\n+{NEW}\n*** End Patch"


def ask(question: str) -> Call:
    options = [{"label": colour, "description": colour} for colour in ("red", "blue")]
    return "message_user.request_user_input", {
        "questions": [{"id": "colour", "question": question, "header": "Colour", "options": options}]
    }


DESCRIPTION = Description(
    agent="codex",
    set_up=lambda test: test.use_codex(),
    start="codex",
    resume="codex resume {id}",
    ready="mock default",
    find_id=in_log(".codex/sessions/*/*/*/*.jsonl", r'"id":"(.*?)"'),
    shell=Dialog(
        lambda command: ("exec_command", {"cmd": command, "yield_time_ms": 30_000} | ESCALATED), "Would you like"
    ),
    replace=lambda path: ("exec_command", {"cmd": f"apply_patch <<'EOF'\n{update(path)}\nEOF"}),
    edit=Dialog(lambda path: ("exec_command", {"cmd": f"apply_patch <<EOF\n{patch(path)}\nEOF"}), "Would you like"),
    question=Dialog(ask, "to submit"),
    compact=("/compact", "compacted"),
    # A thread has no directory until its first prompt.
    declared={"idle": None, "new session": None},
    tasks=(("update_plan", {"plan": todos("step")}),),
    delegate=lambda task: ("multi_agent_v1.spawn_agent", {"message": task}),
    looks=lambda name: ("exec_command", {"cmd": f"echo {name}"}),
    fork="codex fork {id}",
    unlogged=("Do not answer the request",),
)
