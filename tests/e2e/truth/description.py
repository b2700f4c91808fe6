"""What the script needs to know about an agent."""

import re
from collections.abc import Callable
from dataclasses import dataclass, field
from pathlib import Path

from agents import AgentTest
from model import Call

OLD = "const total = pending;"
NEW = "const total = sum(items);"
TASKS = {"read": "completed", "fix": "in_progress", "test": "pending"}


@dataclass
class Dialog:
    """A call that stops for the user: what the screen then shows, and the keys that accept and decline it."""

    call: Callable[[str], Call]
    shows: str
    accept: tuple[str, ...] = ("Enter",)
    decline: tuple[str, ...] = ("Escape",)


@dataclass
class Description:
    # Its `agent` column.
    agent: str
    # Installs it, and points it at the mock model.
    set_up: Callable[[AgentTest], None]
    start: str
    # The command line that resumes the session `{id}`.
    resume: str
    # On its screen once it takes a prompt.
    ready: str
    # The id of the session that was given a prompt, from the agent's own files under a home.
    find_id: Callable[[Path, str], str | None]
    # Runs a command, given as text. It is a dialog if the agent asks first.
    shell: Dialog | Callable[[str], Call]
    # Puts the line NEW in place of OLD in a file, given as a path. It is a dialog if the agent asks first.
    replace: Dialog | Callable[[str], Call]
    # Reads a file, if the agent edits none that it has not read.
    read: Callable[[str], Call] | None = None
    # Writes a file, given as a path, once that is approved.
    edit: Dialog | None = None
    # Asks the user the given question.
    question: Dialog | None = None
    # Searches the files for the given pattern.
    search: Callable[[str], Call] | None = None
    # The calls that leave the list TASKS.
    tasks: tuple[Call | Dialog, ...] = ()
    # Starts a sub-agent with the given prompt.
    delegate: Callable[[str], Call] | None = None
    # A call that a sub-agent may make unasked, if `search` is none.
    looks: Callable[[str], Call] | None = None
    # If it asks before a sub-agent starts, what the screen then shows. The shell's keys accept that.
    delegation_shows: str | None = None
    # In the shell's dialog, the keys after which the user can type why they refuse.
    explain: tuple[str, ...] = ()
    # Whether it logs a shell command that the user types after `!`.
    logs_own_commands: bool = True
    interrupt: tuple[str, ...] = ("Escape",)
    # What it logs of an HTTP status of 400.
    error: str = "400"
    new: str = "/new"
    quit: str = "/quit"
    # The command, and what the screen shows when it is done.
    compact: tuple[str, str] | None = None
    # The command that compacts, for an agent whose screen doesn't show when that is done.
    summarise: str = "/compact"
    # The command line that forks the session `{id}`, or the keys that fork it from within.
    fork: str | tuple[str, ...] = ()
    # Words that mark each kind of request which it logs nowhere. docs/usage.md lists those kinds.
    unlogged: tuple[str, ...] = ()
    # Whether it works out costs. In the tests each token then costs a millionth of a dollar.
    knows_prices: bool = False
    # Seconds for which a silent tool is watched: longer than any rule waits before it says `waiting`.
    patience: int = 13
    # Columns that the agent doesn't record. They must be null.
    lacks: tuple[str, ...] = ()
    # Scenes whose row can't be right, each with words of the note that must say so, or None if the values are
    # null or `unknown` instead. docs/sources.md lists them.
    declared: dict[str, str | None] = field(default_factory=dict)


def replacing(tool: str, path: str, old: str, new: str, **more: str) -> Callable[[str], Call]:
    """The call of an edit tool whose arguments have these names."""
    return lambda file: (tool, {path: file, old: OLD, new: NEW} | more)


def searching(tool: str) -> Callable[[str], Call]:
    return lambda pattern: (tool, {"pattern": pattern})


def todos(title: str, **more: str) -> list[dict[str, str]]:
    """The list TASKS, for a tool that has this name for a task's text."""
    return [{title: task, "status": status} | more for task, status in TASKS.items()]


def numbered(tasks: list[dict[str, str]]) -> list[dict[str, str]]:
    return [task | {"id": str(number)} for number, task in enumerate(tasks)]


def delegating(tool: str, **more: object) -> Callable[[str], Call]:
    return lambda task: (tool, {"prompt": task, "description": "Look around"} | more)


def in_log(glob: str, id_pattern: str) -> Callable[[Path, str], str | None]:
    """Finds the id in the log that has the prompt."""

    def find(home: Path, prompt: str) -> str | None:
        logs = (path.read_text(errors="replace") for path in home.glob(glob))
        return next((found for log in logs if prompt in log for found in re.findall(id_pattern, log)), None)

    return find
