"""A sub-agent's work is its session's, in the real agents."""

import json

from agents import AgentTest

WRITE = "echo hi > sub.txt"


class Subagents(AgentTest):
    def check(self, pane, shell_call, delegate, is_background=True):
        """`delegate` makes the call. Its second argument names the turn again, after the sub-agent's prompt."""
        # Agents drop keys while they start.
        self.until("a key to show", lambda: self.keys(pane, "Z") or "ZZ" in self.screen(pane))
        self.keys(pane, "C-u")
        self.reach(self.play(pane))
        session = self.until("an id", lambda: self.row(status="idle")["id"])
        inner, turn = self.model.step(shell_call, holds=True), self.model.step(ending="delegated")
        turn.call = delegate(inner.prompt, turn.prompt)
        self.say(pane, turn.prompt)
        self.reach(inner)
        if is_background:
            self.row(id=session, last_reply="delegated")
        rows = {row["id"]: row for row in self.rows()}
        self.assertEqual(rows.pop(session)["status"], "busy")
        self.assertEqual([row["parent"] for row in rows.values()], [session] * len(rows))

        inner.release.set()
        self.row(id=session, status="idle", instruction=turn.prompt, subagents=[])
        # A sub-agent that stays a row keeps its files.
        owner = next((row["id"] for row in self.rows() if row["parent"] == session), session)
        changes = json.loads(self.sh("squadrant changes --json"))
        self.assertEqual([(row["path"], row["id"]) for row in changes], [("sub.txt", owner)])
        self.assertEqual(json.loads(self.sh("squadrant history --json")), [])

    def check_worktree(self, pane, tool):
        """A sub-agent that only thinks, in a worktree of its own, has no process or file there."""
        self.until("a key to show", lambda: self.keys(pane, "Z") or "ZZ" in self.screen(pane))
        self.keys(pane, "C-u")
        inner, turn = self.model.step(holds=True), self.model.step()
        more = {"subagent_type": "general-purpose", "isolation": "worktree"}
        turn.call = tool, {"prompt": inner.prompt, "description": turn.prompt} | more
        self.say(pane, turn.prompt)
        self.reach(inner)
        name = self.row(status="busy")["name"]
        trees = json.loads(self.sh("squadrant worktrees --json"))
        self.assertEqual([(tree["state"], tree["sessions"]) for tree in trees], [("active", [name])] * 2)

    def test_claude_in_a_worktree(self):
        self.use_claude("2.1.358")
        self.check_worktree(self.open_pane("claude --name lead", "❯"), "Agent")

    def test_qwen_in_a_worktree(self):
        self.use_qwen()
        self.check_worktree(self.open_pane("qwen --approval-mode yolo", "Type your message"), "agent")

    def test_a_claude_teammate_in_its_own_pane(self):
        hooks = json.loads(self.sh("squadrant guard --hook claude --print-config"))
        self.use_claude("2.1.358", skipDangerousModePermissionPrompt=True, **hooks)
        self.env |= {"CLAUDE_CODE_EXPERIMENTAL_AGENT_TEAMS": "1", "IS_SANDBOX": "1"}
        pane = self.open_pane("claude --dangerously-skip-permissions --teammate-mode tmux", "❯", width=220)
        lead = self.row(status="idle")["id"]
        probe, answer = self.probe("whoami")
        inner = self.model.step(("Bash", {"command": f"{WRITE}; {probe}"}), holds=True)
        turn = self.model.step()
        turn.call = "Agent", {"name": "mate", "prompt": inner.prompt, "description": turn.prompt}
        self.say(pane, turn.prompt)
        self.reach(inner)
        mate = self.row(name="mate", parent=lead, status="busy")
        self.assertEqual(answer()["id"], mate["id"])
        self.assertIn('"mate"', self.sh("squadrant guard --command 'git add -A'", code=5))
        self.assertEqual(self.sh("squadrant doctor --where state=failed --tsv --no-header"), "")
        inner.release.set()
        self.row(name="mate", status="idle", last_reply="done")
        self.assertEqual(json.loads(self.sh("squadrant history --json")), [])

    def test_codex(self):
        self.use_codex()
        self.check(
            self.open_pane("codex", "mock default"),
            ("exec_command", {"cmd": WRITE}),
            lambda task, turn: ("multi_agent_v1.spawn_agent", {"message": task, "note": turn}),
        )

    def test_opencode_2(self):
        self.use_opencode_2()
        more = {"agent": "general", "background": True}
        self.check(
            self.open_pane("opencode", "Ask anything"),
            ("shell", {"command": WRITE}),
            lambda task, turn: ("subagent", {"prompt": task, "description": turn} | more),
        )

    def test_qwen(self):
        self.use_qwen()
        self.check(
            self.open_pane("qwen --approval-mode yolo", "Type your message"),
            ("run_shell_command", {"command": WRITE}),
            lambda task, turn: ("agent", {"prompt": task, "description": turn}),
        )

    def test_grok(self):
        self.use_grok()
        self.check(
            self.open_pane("grok --always-approve", "mock"),
            ("run_terminal_command", {"command": WRITE, "description": "write"}),
            lambda task, turn: ("spawn_subagent", {"prompt": task, "description": turn}),
        )

    def test_copilot(self):
        self.use_copilot()
        more = {"agent_type": "general-purpose", "name": "sub", "mode": "background"}
        self.check(
            self.open_pane("copilot --allow-all", "? help"),
            ("bash", {"command": WRITE, "description": "write"}),
            lambda task, turn: ("task", {"prompt": task, "description": turn} | more),
        )

    def test_kimi(self):
        self.use_kimi()
        self.check(
            self.open_pane("kimi --yolo", "context:"),
            ("Bash", {"command": WRITE}),
            lambda task, turn: ("Agent", {"prompt": task, "description": turn, "run_in_background": True}),
        )

    def test_vibe(self):
        self.use_vibe()
        code = 'async function main() {{ return tools.agents.spawn({{name: "sub", message: "{}"}}) }} // {}'
        self.check(
            self.open_pane("vibe --auto-approve", "tokens ("),
            ("bash", {"command": WRITE}),
            lambda task, turn: ("run_typescript", {"code": code.format(task, turn)}),
        )

    def test_cline(self):
        self.use_cline()
        self.check(
            self.open_pane("cline", "Auto-approve all"),
            ("run_commands", {"commands": [WRITE]}),
            lambda task, turn: ("spawn_agent", {"task": task, "systemPrompt": turn}),
            is_background=False,
        )
