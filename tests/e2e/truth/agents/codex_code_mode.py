"""Codex, with a model that calls its tools from a script, as nearly all of OpenAI's do."""

import json
from dataclasses import replace

from model import Call
from truth.agents import codex
from truth.description import Dialog, todos

MODEL = "gpt-6.2-sol"


def run(command: str) -> Call:
    arguments = json.dumps({"cmd": command, "yield_time_ms": 30_000} | codex.ESCALATED)
    return "exec", f"let run = await tools.exec_command({arguments}); while (run.session_id) {POLL}"


POLL = "run = await tools.write_stdin({session_id: run.session_id, yield_time_ms: 30000})"

DESCRIPTION = replace(
    codex.DESCRIPTION,
    set_up=lambda test: test.use_codex(MODEL),
    ready="GPT-6.2-Sol default",
    shell=Dialog(run, "Would you like"),
    replace=lambda path: ("exec", f"await tools.apply_patch({json.dumps(codex.update(path))})"),
    edit=Dialog(lambda path: ("exec", f"await tools.apply_patch({json.dumps(codex.patch(path))})"), "Would you like"),
    patience=40,
    tasks=(("exec", f"await tools.update_plan({{plan: {todos('step')}}})"),),
    delegate=lambda task: ("collaboration.spawn_agent", {"message": task, "task_name": "look", "fork_turns": "none"}),
    looks=lambda name: ("exec", f"for (const cmd of ['echo {name}']) await tools.exec_command({{cmd}})"),
)
