"""Qwen Code."""

from model import Call
from truth.description import Description, Dialog, delegating, in_log, numbered, replacing, searching, todos


def ask(question: str) -> Call:
    options = [{"label": colour, "description": colour} for colour in ("red", "blue")]
    asked = {"question": question, "header": "Colour", "multiSelect": False, "options": options}
    return "ask_user_question", {"questions": [asked]}


DESCRIPTION = Description(
    agent="qwen",
    set_up=lambda test: test.use_qwen(tools={"approvalMode": "default", "todoWrite": {"enabled": True}}),
    start="qwen",
    resume="qwen --resume {id}",
    ready="Type your message",
    find_id=in_log(".qwen/projects/*/chats/*.jsonl", r'"sessionId":"(.*?)"'),
    shell=Dialog(lambda command: ("run_shell_command", {"command": command}), "allow once"),
    replace=Dialog(replacing("edit", "file_path", "old_string", "new_string"), "allow once"),
    read=lambda path: ("read_file", {"file_path": path}),
    edit=Dialog(lambda path: ("write_file", {"file_path": path, "content": "hi"}), "allow once"),
    question=Dialog(ask, "Enter: Select"),
    new="/clear",
    search=searching("grep_search"),
    tasks=(("todo_write", {"todos": numbered(todos("content"))}),),
    delegate=delegating("agent", run_in_background=False),
    delegation_shows="allow once",
    logs_own_commands=False,
    summarise="/compress",
    fork="qwen --resume {id} --fork-session",
    unlogged=("Reply with ONLY the suggestion",),
)
