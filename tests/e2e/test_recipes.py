"""Runs the recipes as the docs have them. tests/cli/recipes.rs has those that need only git and a shell."""

import json
import os
import re
import subprocess
import time
import uuid

from agents import AgentTest


class Recipes(AgentTest):
    def recipe(self, title):
        page = (self.stage / "docs/recipes.md").read_text()
        return re.search(rf"## {re.escape(title)}.*?```\w+\n(.*?)```", page, re.DOTALL)[1]

    def waiting_pane(self, name, age):
        pane = self.open_pane(f"echo in {name}; exec sh", f"in {name}")
        self.stand_in(name, "waiting", age, pid=int(self.tmux("display", "-pt", pane, "#{pane_pid}")))
        return pane

    def start(self, script, *arguments):
        """Runs `script`, whose squadrant is held back until `settle`."""
        gate = self.write("gate", "")
        shim = f'#!/bin/sh\nwhile [ -e {gate} ]; do sleep 0.1; done\nexec {self.program} "$@"\n'
        self.write("gated/squadrant", shim).chmod(0o755)
        env = self.env | {"PATH": f"{self.home}/gated:{self.env['PATH']}"}
        pipes = {"stdout": subprocess.PIPE, "stderr": subprocess.PIPE, "text": True}
        return self.spawn("sh", "-c", script, "sh", *arguments, env=env, **pipes)

    def settle(self, process):
        """Lets it take its first look, which it shows by warning of a broken record."""
        bait = self.write(".claude/sessions/4194305.json", "[]")
        (self.home / "gate").unlink()
        self.assertIn(bait.name, process.stderr.readline())
        bait.unlink()
        return process

    def test_tmux(self):
        first, second = self.waiting_pane("first", 90), self.waiting_pane("second", 30)
        desk = self.open_pane("echo desk; exec sh", "desk")
        self.stand_in("works", "busy")
        for title in ("A status bar", "A key that", "top in a popup"):
            self.tmux("source-file", self.write("tmux.conf", self.recipe(title)))
        client = self.open_pane(f"TMUX= tmux attach -t {desk}", "2 waiting, 1 busy")
        for pane in (first, second, first):
            self.keys(client, "C-b", "a")
            self.see(client, f"[{pane}]")
        self.keys(client, "C-b", "A")
        self.see(client, "works")
        self.keys(client, "j", "Enter")
        self.see(client, f"[{second}]")
        self.until("the popup to close", lambda: "works" not in self.screen(client))

    def test_starship(self):
        # Starship drops a command that a loaded machine has made slow.
        self.write(".config/starship.toml", "command_timeout = 60000\n" + self.recipe("A starship"))
        starship = self.tools / "starship-1.24.2/bin/starship"
        self.assertEqual(self.call(starship, "module", "custom.agents").stdout, "")
        self.stand_in("here", "busy")
        self.stand_in("elsewhere", "waiting", cwd="/")
        self.assertRegex(self.call(starship, "prompt").stdout, r"m1 busy\x1b")

    def test_notification(self):
        self.env |= {"DISPLAY": ":7", "DBUS_SESSION_BUS_ADDRESS": "unix:path=/tmp/bus"}
        self.spawn("Xvfb", ":7")
        self.spawn("dbus-daemon", "--session", "--address", self.env["DBUS_SESSION_BUS_ADDRESS"])
        self.until("a desktop", lambda: os.path.exists("/tmp/bus") and os.path.exists("/tmp/.X11-unix/X7"))
        log = self.scratch / "notifications"
        self.spawn("dunst", "-print", stdout=log.open("w"))
        name = "$(touch pwned) it's"
        record = self.stand_in(name, "busy")
        reply = {"type": "assistant", "message": {"role": "assistant", "content": "All green, with $TOKEN=it's"}}
        self.write(f".claude/projects/any/{record['sessionId']}.jsonl", reply)
        # Only the bus is asked: a call to dunst before it is ready would make the bus start another.
        names = "dbus-send --print-reply --dest=org.freedesktop.DBus / org.freedesktop.DBus.ListNames"
        self.until("dunst", lambda: "org.freedesktop.Notifications" in self.sh(names))
        self.settle(self.start(self.recipe("A desktop")))
        for status, transition in (("waiting", "waiting"), ("idle", "finished")):
            self.write(f".claude/sessions/{record['pid']}.json", record | {"status": status})
            self.until(transition, lambda transition=transition: f"{name}: {transition}" in log.read_text())
        self.until("the reply", lambda: "All green, with $TOKEN=" in log.read_text())
        self.assertFalse((self.project / "pwned").exists())

    def test_fan_out(self):
        self.use_claude("2.1.358")
        for status, code in (("done", 0), (400, 6)):
            steps = [self.model.step(holds=True), self.model.step(holds=True)]
            steps.append(self.model.step(holds=True, ending=status))
            run = self.start(self.recipe("A fan-out"), *(step.prompt for step in steps))
            for step in steps:
                self.reach(step)
            self.until("three busy", lambda: len(self.rows("--status", "busy")) == 3)
            # A run that is over before it has been seen has no row.
            self.settle(run)
            for step in steps:
                self.assertIsNone(run.poll())
                step.release.set()
            lines = run.communicate(timeout=90)[0].splitlines()
            self.assertEqual((run.returncode, len(lines)), (code, 3), lines)
            self.assertRegex(lines[0], ": done$")
            self.assertIn(str(status), lines[2])

    def said(self, project, prompt, reply, tokens):
        """An ended session of Claude's."""
        cwd, session = self.project.parent / project, str(uuid.uuid4())
        cwd.mkdir(exist_ok=True)
        common = {"cwd": str(cwd), "sessionId": session, "timestamp": time.strftime("%FT%TZ", time.gmtime())}
        answer = {"id": "m", "content": [{"type": "text", "text": reply}], "usage": {"output_tokens": tokens}}
        rows = [{"type": "user", "message": {"content": prompt}}, {"type": "assistant", "message": answer}]
        text = "".join(json.dumps(common | row, separators=(",", ":")) + "\n" for row in rows)
        self.write(f".claude/projects/p/{session}.jsonl", text)
        return session

    def test_away_search_and_tokens(self):
        cart = self.said("shop", "the Cart bug", "I did NOT run the migrations", 30)
        self.said("shop", "the login", "It works", 12)
        self.said("=api", "the index", "Rebuilt", 5)
        self.stand_in("asks", "waiting")
        self.assertRegex(self.sh(self.recipe("What happened")), r"(?s)I did NOT run the migrations.*asks +claude")
        self.sh(self.recipe("The week's tokens"))
        self.assertEqual(
            (self.project / "tokens.csv").read_text(), "\ufeffproject,total_tokens,cost\nshop,42,\n'=api,5,\n"
        )

        self.write("fake/claude", '#!/bin/sh\necho "resumed $2"\n').chmod(0o755)
        self.add_to_path(self.home / "fake")
        script = self.write("search.sh", self.recipe("Search, preview"))
        pane = self.open_pane(f"sh {script} 'cart bug'", "I did NOT run")
        self.keys(pane, "Enter")
        self.see(pane, f"resumed {cart}")
