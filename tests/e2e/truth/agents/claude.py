"""Claude Code."""

from model import Call
from truth.description import TASKS, Description, Dialog, delegating, in_log, replacing


def ask(question: str) -> Call:
    options = [{"label": colour, "description": colour} for colour in ("red", "blue")]
    return "AskUserQuestion", {
        "questions": [{"question": question, "header": "Colour", "options": options, "multiSelect": False}]
    }


DESCRIPTION = Description(
    agent="claude",
    set_up=lambda test: test.use_claude("2.1.358", env={"CLAUDE_CODE_ENABLE_TODO_TOOLS": "1"}),
    start="claude",
    resume="claude --resume {id}",
    ready="❯",
    find_id=in_log(".claude/projects/*/*.jsonl", r'"sessionId":"(.*?)"'),
    shell=Dialog(lambda command: ("Bash", {"command": command}), "Do you want"),
    replace=Dialog(replacing("Edit", "file_path", "old_string", "new_string"), "Do you want"),
    read=lambda path: ("Read", {"file_path": path}),
    edit=Dialog(lambda path: ("Write", {"file_path": path, "content": "hi"}), "Do you want"),
    question=Dialog(ask, "enter to select"),
    new="/clear",
    quit="/exit",
    compact=("/compact", "Compacted"),
    tasks=(
        *(("TaskCreate", {"subject": task, "description": task}) for task in TASKS),
        ("TaskUpdate", {"taskId": "1", "status": "completed"}),
    ),
    delegate=delegating("Agent", subagent_type="general-purpose"),
    looks=lambda name: ("Bash", {"command": f"echo {name}"}),
    explain=("Up", "Tab"),
    fork="claude --resume {id} --fork-session",
)
