"""Runs the recipes as the docs have them."""

import re
import subprocess
import time

from sealed import SealedTest


class Recipes(SealedTest):
    def recipe(self, title):
        page = (self.stage / "docs/recipes.md").read_text()
        return re.search(rf"## {re.escape(title)}.*?```\w+\n(.*?)```", page, re.DOTALL)[1]

    def attach(self, pane):
        """A terminal with a tmux client in it, whose status bar can be read."""
        return self.open_pane(f"TMUX= tmux attach -t {pane}", f"[{pane}]")

    def test_status_bar_and_jump(self):
        waiting, other = (self.open_pane("echo ready; exec sh", "ready") for _ in range(2))
        self.stand_in("asks", "waiting", pid=int(self.tmux("display", "-pt", waiting, "#{pane_pid}")))
        self.stand_in("rests")
        self.tmux("source-file", self.write("tmux.conf", self.recipe("A count")))
        client = self.attach(other)
        self.see(client, "1 waiting")
        self.keys(other, f"sh {self.write('jump', self.recipe('Jump'))}", "Enter")
        self.see(client, f"[{waiting}]")

    def test_socket_bell_and_turn(self):
        record = self.stand_in("fix-login")
        self.assertEqual(
            self.sh(self.recipe("A session's socket")), f"fix-login listens on {record['messagingSocketPath']}\n"
        )
        bell, turn = (
            self.spawn("sh", "-c", self.recipe(title), stdout=subprocess.PIPE) for title in ("A bell", "Wait for")
        )
        time.sleep(2)
        self.write(f".claude/sessions/{record['pid']}.json", record | {"status": "waiting"})
        self.assertEqual(bell.stdout.readline(), b"\afix-login is waiting\n")
        self.assertEqual(turn.stdout.readline(), b"fix-login is waiting\n")

    def test_pre_commit(self):
        self.write("code/shop/.git/hooks/pre-commit", self.recipe("A pre-commit")).chmod(0o755)
        record = self.stand_in("writer", "busy")
        row = {"toolUseResult": {"filePath": str(self.write("code/shop/my cart.rs", "x"))}}
        self.write(f".claude/projects/p/{record['sessionId']}.jsonl", row)
        self.assertIn("holds my cart.rs", self.call("sh", "-c", "git add . && git commit -m x", code=1).stderr)
        self.write(f".claude/sessions/{record['pid']}.json", record | {"status": "idle"})
        self.sh("git commit -m x")
