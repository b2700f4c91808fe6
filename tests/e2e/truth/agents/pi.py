"""pi, which asks for no approval and has no tool for questions."""

from truth.description import NEW, OLD, Description, in_log

DESCRIPTION = Description(
    agent="pi",
    set_up=lambda test: test.use_pi(compaction={"keepRecentTokens": 10}),
    start="pi",
    resume="pi --session {id}",
    ready="mock",
    find_id=in_log(".pi/agent/sessions/*/*.jsonl", r'"id":"(.*?)"'),
    shell=lambda command: ("bash", {"command": command}),
    replace=lambda path: ("edit", {"path": path, "edits": [{"oldText": OLD, "newText": NEW}]}),
    compact=("/compact", "Compacted"),
    # It logs nothing until a prompt, and no log names a process.
    declared={
        "idle": None,
        "new session": "only at its next prompt",
        "resume": None,
        "two in one directory: one": None,
        "two in one directory: other": None,
    },
    fork="pi --fork {id}",
    knows_prices=True,
)
