"""Real Codex, opencode, Gemini CLI and pi, in what the truth table leaves out."""

from agents import AgentTest

CODEX_READY = "mock default"


class OtherAgents(AgentTest):
    def check(self, agent, pane, shell_call, via):
        """One row, which keeps its key as it gets an id, and knows itself."""
        [first] = self.until("a row", self.rows)
        script, answer = self.probe("whoami")
        self.reach(self.play(pane, shell_call(script)))
        self.assertEqual((answer()["agent"], answer()["via"]), (agent, via))
        self.assertIsNotNone(answer()["id"])
        self.assertEqual([row["key"] for row in self.rows()], [first["key"]])
        return self.row(id=answer()["id"], status="idle", health="live")

    def test_codex(self):
        self.use_codex()
        pane = self.open_pane("codex", CODEX_READY)
        self.row(agent="codex", status="idle", inferred=["tty"], socket="present")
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

        self.play(pane, ("exec_command", {"cmd": "rm -rf build"}))
        self.row(status="waiting", asking="exec_command: rm -rf build", note=None)
        self.tmux("kill-session", "-t", self.panes.pop())
        self.row(status="waiting", note="no terminal is attached")

    def test_opencode(self):
        self.use_opencode()
        self.sh("rm -rf .git")
        pane = self.open_pane("opencode", "Ask anything")
        self.row(agent="opencode", status="idle", id=None)
        row = self.check(
            "opencode", pane, lambda script: ("bash", {"command": script, "description": "probe"}), "OPENCODE_PID"
        )
        self.row(model="mock", version="1.19.5", inferred=[], name="done", context_window=200_000)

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
        self.see(pane, "Reject")
        self.row(status="waiting", asking="bash: touch x")
        # Outside git, its log has nothing of a refusal.
        self.keys(pane, "Escape")
        self.row(id=row["id"], status="idle")

        inner = self.model.step(("bash", {"command": "touch y", "description": "ask"}))
        self.play(pane, ("task", {"description": "sub", "prompt": inner.prompt, "subagent_type": "general"}))
        self.row(id=row["id"], status="waiting", asking="bash: touch y")

    def test_gemini(self):
        self.use_gemini()
        pane = self.open_pane("gemini --yolo", "Type your message")
        self.row(agent="gemini", status="idle")
        row = self.check("gemini", pane, lambda script: ("run_shell_command", {"command": script}), "ancestor")
        turn = self.play(pane, ("write_file", {"file_path": "new.txt", "content": "hi"}))
        self.row(status="idle", paths_written=["new.txt"], instruction=turn.prompt, model="gemini-2.5-flash")

        self.sh("gemini -p once")
        self.row(id=row["id"], status="idle")
        self.say(pane, "/quit")
        self.until("no row", lambda: not self.rows())
        self.open_pane("gemini --resume 1", "Type your message")
        self.row(id=row["id"], status="idle")

    def test_pi(self):
        self.use_pi()
        pane = self.open_pane("pi", "mock")
        self.sh("pi -p once")
        self.row(agent="pi", id=None)
        self.check("pi", pane, lambda script: ("bash", {"command": script}), "PI_SESSION_ID")
        turn = self.play(pane, ("write", {"path": "new.txt", "content": "hi"}))
        self.row(status="idle", paths_written=["new.txt"], instruction=turn.prompt, model="mock")

    def test_pi_started_by_claude(self):
        self.use_pi()
        self.use_claude("2.1.358")
        script, answer = self.probe("whoami")
        inner = self.model.step(("bash", {"command": script}))
        launch = self.write("launch.sh", f"pi -p {inner.prompt} </dev/null")
        outer = self.model.step(("Bash", {"command": f"sh {launch}"}), holds=True)
        self.spawn("claude", "-p", outer.prompt, "--allowedTools", "Bash")
        self.assertEqual((answer()["agent"], answer()["parent"]), ("pi", self.row(agent="claude")["id"]))
