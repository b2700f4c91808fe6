"""Real Codex, opencode, Gemini CLI and pi."""

import os
import signal

from agents import AgentTest

CODEX_READY = "mock default"


class OtherAgents(AgentTest):
    def check(self, agent, pane, shell_call, via):
        """One row that goes from idle to busy and back, and knows itself."""
        first = self.until("a row", lambda: self.rows() or None)
        turn = self.reach(self.play(pane, holds=True))
        busy = self.row(agent=agent, status="busy", health="live", cwd=str(self.project))
        self.assertIsNotNone(busy["id"])
        self.assertEqual([row["key"] for row in self.rows()], [row["key"] for row in first])
        turn.release.set()
        self.row(id=busy["id"], status="idle")

        script, answer = self.probe("whoami")
        self.reach(self.play(pane, shell_call(script)))
        self.assertEqual((answer()["agent"], answer()["id"], answer()["via"]), (agent, busy["id"], via))
        self.assertEqual(len(self.rows()), 1)
        return self.row(id=busy["id"], status="idle")

    def kill(self, row):
        os.kill(row["pid"], signal.SIGKILL)
        self.until("no running row", lambda: not self.rows("--running"))

    def test_codex(self):
        self.use_codex()
        pane = self.open_pane("codex", CODEX_READY)
        self.row(agent="codex", status="idle", tty=None, socket="present")
        row = self.check("codex", pane, lambda script: ("exec_command", {"cmd": script}), "CODEX_THREAD_ID")
        self.assertEqual((row["model"], row["context_tokens"], row["version"]), ("mock", 1005, "0.177.3"))

        patch = "apply_patch <<EOF\n*** Begin Patch\n*** Add File: new.txt\n+hi\n*** End Patch\nEOF"
        turn = self.play(pane, ("exec_command", {"cmd": patch}))
        self.row(status="idle", paths_written=["new.txt"], instruction=turn.prompt)

        self.stand_in("outside")
        script, answer = self.probe("sessions")
        self.reach(self.play(pane, ("exec_command", {"cmd": script})))
        seen = [(row["agent"], row["health"], row["is_self"]) for row in answer()]
        self.assertCountEqual(seen, [("claude", "unknown", False), ("codex", "unknown", True)])
        self.sh("rm ~/.claude/sessions/*")
        self.kill(row)

    def test_two_codex_sessions_in_one_directory(self):
        self.use_codex()
        panes = [self.open_pane("codex", CODEX_READY) for _ in range(2)]
        ids = []
        for pane in panes:
            script, answer = self.probe("whoami")
            self.reach(self.play(pane, ("exec_command", {"cmd": script})))
            ids.append(self.row(id=answer()["id"], status="idle")["id"])
        self.play(panes[1], holds=True)
        self.row(id=ids[1], status="busy")
        self.assertCountEqual(
            [(row["id"], row["status"]) for row in self.rows()], zip(ids, ["idle", "busy"], strict=True)
        )
        self.assertEqual(len({row["pid"] for row in self.rows()}), 1)

    def test_opencode(self):
        self.use_opencode()
        pane = self.open_pane("opencode", "Ask anything")
        self.row(agent="opencode", status="idle", id=None)
        row = self.check(
            "opencode", pane, lambda script: ("bash", {"command": script, "description": "probe"}), "OPENCODE_PID"
        )
        self.assertEqual((row["model"], row["version"]), ("mock", "1.19.5"))
        self.assertIn("inferred", row["note"])

        self.write("code/shop/old.txt", "one")
        old = str(self.project / "old.txt")
        for call, written in [
            (("read", {"filePath": old}), []),
            (("write", {"filePath": f"{self.project}/new.txt", "content": "hi"}), ["new.txt"]),
            (("edit", {"filePath": old, "oldString": "one", "newString": "two"}), ["old.txt", "new.txt"]),
        ]:
            self.reach(self.play(pane, call))
            self.row(status="idle", paths_written=written)

        self.play(pane, ("bash", {"command": "touch x", "description": "ask"}))
        self.until("a hint at the prompt", lambda: "may be waiting" in self.row(status="busy")["note"])
        self.see(pane, "Reject")
        self.keys(pane, "Escape")
        self.row(id=row["id"], status="idle")
        self.kill(row)

    def test_gemini(self):
        self.use_gemini()
        pane = self.open_pane("gemini --yolo", "Type your message")
        self.row(agent="gemini", status="idle")
        row = self.check("gemini", pane, lambda script: ("run_shell_command", {"command": script}), "ancestor")
        turn = self.play(pane, ("write_file", {"file_path": "new.txt", "content": "hi"}))
        self.row(status="idle", paths_written=["new.txt"], instruction=turn.prompt, model="gemini-2.5-flash")
        self.kill(row)

        self.open_pane("gemini --resume latest", "Type your message")
        self.kill(self.row(id=row["id"], status="idle"))

    def test_pi(self):
        self.use_pi()
        pane = self.open_pane("pi", "mock")
        self.row(agent="pi", id=None)
        row = self.check("pi", pane, lambda script: ("bash", {"command": script}), "PI_SESSION_ID")
        turn = self.play(pane, ("write", {"path": "new.txt", "content": "hi"}))
        self.row(status="idle", paths_written=["new.txt"], instruction=turn.prompt, model="mock")
        self.kill(row)

    def test_pi_started_by_claude(self):
        self.use_pi()
        self.use_claude("2.1.358")
        script, answer = self.probe("whoami")
        inner = self.model.step(("bash", {"command": script}))
        launch = self.write("launch.sh", f"pi -p {inner.prompt} </dev/null")
        outer = self.model.step(("Bash", {"command": f"sh {launch}"}), holds=True)
        self.spawn("claude", "-p", outer.prompt, "--allowedTools", "Bash")
        self.assertEqual((answer()["agent"], answer()["parent"]), ("pi", self.row(agent="claude")["id"]))
