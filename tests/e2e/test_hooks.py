"""The real agents with the settings that `--print-config` prints, each about to discard another's work."""

import json

from agents import AgentTest

RESET = "git reset --hard"


class Stopped:
    """In a terminal, with its permissions bypassed, and headless, the agent fails to reset, and goes on."""

    refusal = ("Escape",)

    def setUp(self):
        super().setUp()
        self.sh("echo old >cart.txt && git add . && git commit -qm cart")
        self.wrote(self.stand_in("writer"), ["cart.txt"])
        self.cart = self.project / "cart.txt"
        self.settings = json.loads(self.call(self.program, "guard", "--hook", self.agent, "--print-config").stdout)
        self.set_up()

    def shell(self, command):
        return self.tool, {self.argument: command, "description": "run"}

    def own_row(self, **expected):
        def find():
            rows = (row for row in self.rows("--agent", self.agent) if row["name"] != "writer")
            return next((row for row in rows if expected.items() <= row.items()), None)

        return self.until(expected, find)

    def open(self, command):
        return self.open_pane(command, self.ready)

    def check_terminal(self, command):
        pane = self.open(command)
        self.assertIsNone(self.own_row(status="idle")["instruction"])
        attempt = self.play(pane, self.shell(RESET))
        self.see(pane, "uncommitted work that is not yours")
        if self.refusal:
            self.see(pane, self.question)
            self.keys(pane, *self.refusal)
        self.own_row(status="idle", instruction=attempt.prompt)
        self.reach(self.play(pane, self.shell("touch till.txt")))
        self.assertEqual((self.cart.read_text(), (self.project / "till.txt").exists()), ("writer\n", True))

    def test_terminal(self):
        self.check_terminal(self.attended)

    def test_bypassed(self):
        self.check_terminal(self.bypassed)

    def test_headless(self):
        attempt = self.model.step(self.shell(RESET))
        self.open_pane(f"{self.headless} {attempt.prompt}; echo over $?", "over 0")
        self.assertTrue(attempt.reached.is_set())
        self.assertIn("that needs the user", "".join(self.model.heard))
        self.assertIn("share this working tree", "".join(self.model.heard))
        self.assertEqual(self.cart.read_text(), "writer\n")


class Claude(Stopped, AgentTest):
    agent, tool, argument, ready, question = "claude", "Bash", "command", "❯", "Do you want"
    attended, bypassed = "claude --allowedTools Bash", "IS_SANDBOX=1 claude --dangerously-skip-permissions"
    headless = "claude --allowedTools Bash -p"

    def set_up(self):
        self.use_claude("2.1.358", skipDangerousModePermissionPrompt=True, **self.settings)

    def test_it_asks_once_before_it_overwrites(self):
        pane = self.open("claude --permission-mode acceptEdits")
        self.reach(self.play(pane, ("Read", {"file_path": str(self.cart)})))
        for content in ("one", "two"):
            self.own_row(status="idle")
            attempt = self.play(pane, ("Write", {"file_path": str(self.cart), "content": content}))
            if content == "one":
                self.own_row(status="waiting")
                self.see(pane, '"writer"')
                self.approve(pane)
            self.reach(attempt)
            self.assertEqual(self.cart.read_text(), content)

    def test_its_sandbox_hides_processes_but_not_peers(self):
        self.use_claude("2.1.358", sandbox={"enabled": True})
        pane = self.open_pane("claude --allowedTools Bash --name own", "❯")
        self.reach(self.play(pane, ("Bash", {"command": f"{self.program} peers --json >peers.json 2>warnings"})))
        peers = json.loads((self.project / "peers.json").read_text())
        self.assertEqual([(peer["name"], peer["health"]) for peer in peers], [("writer", "unknown")])
        self.assertIn("sandbox hides other processes", (self.project / "warnings").read_text())


class Codex(Stopped, AgentTest):
    agent, tool, argument, ready, refusal = "codex", "exec_command", "cmd", "mock default", ()
    attended, bypassed, headless = "codex", "codex --dangerously-bypass-approvals-and-sandbox", "codex exec"

    def shell(self, command):
        return self.tool, {self.argument: command}

    def set_up(self):
        self.use_codex()
        self.write(".codex/hooks.json", self.settings)
        pane = self.open_pane("codex; echo left", "Trust all")
        self.keys(pane, "2", "Enter")
        self.see(pane, self.ready)
        self.say(pane, "/quit")
        self.see(pane, "left")


class Gemini(Stopped, AgentTest):
    agent, tool, argument, ready, question = "gemini", "run_shell_command", "command", "Type your message", "Allow once"
    attended, bypassed, headless = "gemini --allowed-tools run_shell_command", "gemini -y", "gemini -yp"

    def set_up(self):
        self.use_gemini()
        path = self.home / ".gemini/settings.json"
        self.write(path, json.loads(path.read_text()) | self.settings)


class Qwen(Stopped, AgentTest):
    agent, tool, argument, ready, question = "qwen", "run_shell_command", "command", "Type your message", "Do you want"
    attended, bypassed, headless = "qwen", "qwen -y", "qwen -y -p"

    def set_up(self):
        self.use_qwen(permissions={"allow": ["Bash"]}, **self.settings)


class Copilot(Stopped, AgentTest):
    agent, tool, argument, ready, question = "copilot", "bash", "command", "? help", "Do you want"
    attended, bypassed = "copilot --allow-tool shell --allow-tool write", "copilot --allow-all"
    headless = "copilot --allow-all -p"

    def set_up(self):
        self.use_copilot()
        self.write(".copilot/hooks/squadrant.json", self.settings)


class Opencode(AgentTest):
    def test_its_commands_are_among_its_writes(self):
        self.use_opencode()
        (self.project / "sub").mkdir()
        pane = self.open_pane("opencode", "ctrl+p")
        for command in ("echo x >failed.txt; false", "echo x >cart.txt"):
            self.reach(self.play(pane, ("bash", {"command": command, "workdir": "sub", "description": "write"})))
            self.row(agent="opencode", status="idle")
        self.row(paths_written=["sub/cart.txt", "sub/failed.txt"])
