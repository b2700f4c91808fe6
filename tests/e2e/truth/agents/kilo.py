"""Kilo, a fork of opencode."""

from dataclasses import replace
from functools import partial

from truth.agents import opencode

DESCRIPTION = replace(
    opencode.DESCRIPTION,
    agent="kilo",
    set_up=lambda test: test.use_kilo(bash="ask", edit="ask"),
    start="kilo",
    resume="kilo -s {id}",
    find_id=partial(opencode.find_id, name="kilo"),
    # A refusal asks for a reason, which may be empty.
    shell=replace(opencode.DESCRIPTION.shell, decline=("Escape", "Enter")),
    explain=("Escape",),
    fork="kilo -s {id} --fork",
)
