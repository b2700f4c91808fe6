"""What every test gets: a home, a git repository, a tmux server and the program under test."""

import json
import os
import shlex
import socket
import subprocess
import time
import unittest
import uuid
from pathlib import Path


class SealedTest(unittest.TestCase):
    maxDiff = None

    def setUp(self):
        self.assertEqual(os.getppid(), 1, "start the tests with tests/e2e/run, which seals them")
        self.tools, self.stage, self.scratch = (Path(os.environ[name]) for name in ("TOOLS", "STAGE", "SCRATCH"))
        self.home = self.scratch / "h"
        self.project = self.home / "code" / "shop"
        self.project.mkdir(parents=True)
        self.program = self.stage / "bin" / "squadrant"
        self.env = {
            "HOME": str(self.home),
            "PATH": os.environ["PATH"],
            "LANG": "C.UTF-8",
            "TERM": "xterm-256color",
            "SHELL": "/bin/bash",
        }
        self.add_to_path(self.program.parent)
        self.panes = []
        self.write(".gitconfig", "[user]\nname = test\nemail = test@example.invalid\n")
        self.sh("git init -q -b main && git commit -q --allow-empty -m start")

    def add_to_path(self, directory):
        self.env["PATH"] = f"{directory}:{self.env['PATH']}"

    def write(self, relative, content):
        path = self.home / relative
        path.parent.mkdir(parents=True, exist_ok=True)
        path.write_text(content if isinstance(content, str) else json.dumps(content))
        return path

    def call(self, *command, code=0, **options):
        options = {"env": self.env, "cwd": self.project, "input": "", "timeout": 120} | options
        done = subprocess.run(list(map(str, command)), capture_output=True, text=True, check=False, **options)
        self.assertEqual(done.returncode, code, f"{command}\n{done.stdout}\n{done.stderr}")
        return done

    def sh(self, script, **options):
        return self.call("bash", "-c", script, **options).stdout

    def spawn(self, *command, **options):
        quiet = {"stdin": subprocess.DEVNULL, "stdout": subprocess.DEVNULL, "stderr": subprocess.DEVNULL}
        return subprocess.Popen(list(map(str, command)), **{"env": self.env, "cwd": self.project} | quiet | options)

    def rows(self, *flags):
        done = self.call(self.program, "sessions", "--json", "--long", *flags)
        self.assertEqual(done.stderr, "")
        return json.loads(done.stdout)

    def until(self, what, probe, seconds=60):
        """The first true value of `probe`."""
        deadline = time.monotonic() + seconds
        while not (value := probe()):
            if time.monotonic() > deadline:
                screens = "\n".join(f"--- {pane}\n{self.screen(pane, check=False)}" for pane in self.panes)
                self.fail(f"never saw {what}\n{self.call(self.program, '-o', '+reported_status').stdout}\n{screens}")
            time.sleep(0.1)
        return value

    def row(self, **expected):
        """The row that has these values, once there is one."""
        return self.until(expected, lambda: next((row for row in self.rows() if expected.items() <= row.items()), None))

    def tmux(self, *arguments):
        return self.call("tmux", "-u", "-f", "/dev/null", *arguments).stdout

    def open_pane(self, command, ready, width=150):
        """Runs `command` in a new terminal, until its screen shows `ready`."""
        pane = f"pane{len(self.panes)}"
        self.panes.append(pane)
        self.tmux("new-session", "-d", "-s", pane, "-x", width, "-y", 45, "-c", self.project, f"{command}; sleep 600")
        self.see(pane, ready)
        return pane

    def screen(self, pane, check=True):
        done = subprocess.run(
            ["tmux", "-u", "capture-pane", "-pJt", pane], env=self.env, capture_output=True, text=True, check=check
        )
        return "\n".join(line.rstrip() for line in done.stdout.splitlines() if line.strip())

    def see(self, pane, text):
        self.until(f"{text!r} in {pane}", lambda: text in self.screen(pane))

    def keys(self, pane, *keys):
        self.tmux("send-keys", "-t", pane, *keys)

    def say(self, pane, text):
        self.keys(pane, "-l", text)
        self.see(pane, text)
        # Agents take an Enter that comes right after the text for part of a paste.
        time.sleep(0.6)
        self.keys(pane, "Enter")

    def probe(self, *arguments):
        """A script that runs squadrant, and a function that waits for the JSON that it printed."""
        name = uuid.uuid4().hex[:8]
        result = self.project / f"{name}.json"
        script = self.write(
            f"{name}.sh",
            f"#!/bin/sh\n{self.program} {shlex.join(arguments)} --json >{result}.part 2>&1\nmv {result}.part {result}\n",
        )
        script.chmod(0o755)

        def answer():
            text = self.until(result.name, lambda: result.exists() and result.read_text())
            self.assertIn(text[0], "[{", text)
            return json.loads(text)

        return str(script), answer

    def stand_in(self, name, status="idle", age=0, pid=None, **fields):
        """A Claude record for a real process with a real socket."""
        pid = pid or self.spawn("sleep", "600").pid
        address = f"/tmp/{pid}.sock"
        if not os.path.exists(address):
            with socket.socket(socket.AF_UNIX) as listener:
                listener.bind(address)
            os.chmod(address, 0o600)
        since = int((time.time() - age) * 1000)
        record = {"pid": pid, "sessionId": str(uuid.uuid4()), "name": name, "cwd": str(self.project), "status": status}
        record |= {"startedAt": since, "statusUpdatedAt": since, "messagingSocketPath": address}
        record |= {"procStart": Path(f"/proc/{pid}/stat").read_text().rsplit(")", 1)[1].split()[19]} | fields
        self.write(f".claude/sessions/{pid}.json", record)
        return record

    def wrote(self, record, names):
        """Has a stand-in write its name into these files."""
        paths = [self.write(f"code/shop/{name}", f"{record['name']}\n") for name in names]
        rows = (json.dumps({"toolUseResult": {"filePath": str(path)}}) + "\n" for path in paths)
        self.write(f".claude/projects/p/{record['sessionId']}.jsonl", "".join(rows))
