"""Kills a real session of each agent and resumes it with the printed line, and runs the recipes that do so."""

import importlib
import json
import os
import re
import shlex
import signal
import time
from contextlib import suppress
from pathlib import Path

from sealed import SealedTest
from truth import script


class Resume(script.Script):
    def history(self):
        done = self.call(self.program, "history", "--json", cwd="/")
        self.assertEqual(done.stderr, "")
        return json.loads(done.stdout)

    def kill(self, seat):
        """As a crash would: all that is below the terminal's shell at once, and any daemon that hosts the session."""
        host = self.row(id=seat.id)["pid"]
        for pid in [*below(int(self.tmux("display", "-pt", seat.pane, "#{pane_pid}"))), host]:
            with suppress(ProcessLookupError):
                os.kill(pid, signal.SIGKILL)

    def kill_and_resume(self):
        self.described.set_up(self)
        seat = self.sit(self.described.start)
        step = self.finish(seat, self.prompt(seat))
        line = self.row(id=seat.id, status="idle", last_reply=step.ending)["resume_command"]
        self.assertEqual(self.history(), [])

        self.kill(seat)
        [ended] = self.until("it in the history", self.history)
        expected = {"agent": self.described.agent, "id": seat.id, "health": "dead", "cwd": str(self.project)}
        self.assertEqual(ended, ended | expected | {"instruction": step.prompt, "resume_command": line})

        again = self.sit(f"cd /; {line}")
        self.see(again.pane, step.ending)
        step = self.finish(again, self.prompt(again))
        self.assertEqual(again.id, seat.id)
        self.row(id=seat.id, process="alive", cwd=str(self.project), instruction=step.prompt)
        self.assertEqual(self.history(), [])


def below(pid):
    lists = Path(f"/proc/{pid}/task").glob("*/children")
    with suppress(OSError):
        children = [int(child) for path in lists for child in path.read_text().split()]
        return children + [descendant for child in children for descendant in below(child)]
    return []


def make_tests():
    """One for each agent that can resume, from its first description."""
    tests = {}
    for path in sorted(Path(__file__).parent.glob("truth/agents/*.py")):
        described = importlib.import_module(f"truth.agents.{path.stem}").DESCRIPTION
        if described.resume:
            members = {"described": described, "test_resume": Resume.kill_and_resume, "__module__": __name__}
            tests.setdefault(described.agent, type(described.agent, (Resume,), members))
    return tests


globals().update(make_tests())


class Recipes(SealedTest):
    def setUp(self):
        super().setUp()
        self.resumed = self.write("resumed", "")
        self.write("bin/claude", f'#!/bin/sh\necho "$PWD $*" >>{self.resumed}; exec sleep 600').chmod(0o755)
        self.add_to_path(self.home / "bin")
        self.cart = self.ended("cart", "fix the total", 60)
        self.odd = self.ended("it's $(odd) #(too);", "write the docs", 600)
        self.ended("old", "plan the week", 7200)

    def ended(self, name, prompt, age):
        """Logs a session, and returns what Claude should be run with to resume it."""
        cwd, session = self.home / name, f"s{age}"
        cwd.mkdir()
        when = time.strftime("%FT%TZ", time.gmtime(time.time() - age))
        row = {"type": "user", "cwd": str(cwd), "timestamp": when, "message": {"role": "user", "content": prompt}}
        self.write(f".claude/projects/{re.sub(r'[^A-Za-z0-9]', '-', str(cwd))}/{session}.jsonl", row)
        return f"{cwd} --resume {session}"

    def start(self, title, ready):
        page = (self.stage / "docs/history.md").read_text()
        recipe = re.search(rf"## {title}.*?```sh\n(.*?)```", page, re.DOTALL)[1]
        return self.open_pane(f"sh -c {shlex.quote(recipe)}; echo finished", ready)

    def expect_resumed(self, *lines):
        self.until(lines, lambda: sorted(self.resumed.read_text().splitlines()) == sorted(lines))

    def test_pick_one_with_fzf(self):
        pane = self.start("Pick", "3/3")
        self.keys(pane, "-l", "'docs")
        self.see(pane, "1/3")
        self.keys(pane, "Enter")
        self.expect_resumed(self.odd)

    def test_reopen_the_last_hour_in_tmux(self):
        pane = self.start("Reopen", "finished")
        self.expect_resumed(self.cart, self.odd)
        self.assertEqual(self.tmux("display", "-pt", pane, "#{session_windows}"), "3\n")
