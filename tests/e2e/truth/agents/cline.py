"""Cline."""

from truth.description import Description, Dialog, in_log, replacing

UNLOGGED = "not logged until the model answers"
DESCRIPTION = Description(
    agent="cline",
    set_up=lambda test: test.use_cline(),
    start="cline --auto-approve false",
    resume="cline --auto-approve false --id {id}",
    ready="Auto-approve all",
    find_id=in_log(".cline/data/sessions/*/*.json", r'"session_?[iI]d": *"([^"]+)"'),
    shell=Dialog(lambda command: ("run_commands", {"commands": [command]}), "[y] Approve", ("y",), ("Escape",)),
    replace=Dialog(replacing("editor", "path", "old_text", "new_text"), "[y] Approve", ("y",)),
    edit=Dialog(lambda path: ("editor", {"path": path, "new_text": "hi"}), "[y] Approve", ("y",)),
    new="/clear",
    quit="/exit",
    error="the mock model refuses",
    patience=3,
    declared={
        "thinking": UNLOGGED,
        "turn after an error": UNLOGGED,
        "new session": "only at its next prompt",
        "resume": None,
    },
    search=lambda pattern: ("search_codebase", {"queries": [pattern]}),
    delegate=lambda task: ("spawn_agent", {"task": task, "systemPrompt": "Look around"}),
    delegation_shows="[y] Approve",
    logs_own_commands=False,
    fork=("/fork", "y"),
    unlogged=("[User]: <user_input",),
)
