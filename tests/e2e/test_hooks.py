"""The real agents with the settings that `--print-config` prints, each about to overwrite another's file."""

import json

from agents import AgentTest

CODEX_READY = "mock default"


def patch(*paths):
    files = "".join(f"*** Add File: {path}\n+codex\n" for path in paths)
    return "exec_command", {"cmd": f"apply_patch <<EOF\n*** Begin Patch\n{files}*** End Patch\nEOF"}


class HookTest(AgentTest):
    def setUp(self):
        super().setUp()
        self.cart = self.project / "cart.txt"

    def settings(self, agent):
        return json.loads(self.call(self.program, "guard", "--hook", agent, "--print-config").stdout)

    def merge_settings(self, agent, relative):
        self.write(relative, json.loads((self.home / relative).read_text()) | self.settings(agent))

    def claude_writes(self):
        """A Claude session called `writer`, which has written the cart and is idle."""
        self.use_claude("2.1.358")
        pane = self.open_pane("claude --permission-mode acceptEdits --name writer", "❯")
        self.reach(self.play(pane, ("Write", {"file_path": str(self.cart), "content": "claude"})))
        self.row(name="writer", status="idle", paths_written=["cart.txt"])

    def assert_model_was_warned(self):
        heard = "".join(self.model.heard)
        self.assertIn("is in this working tree", heard)
        self.assertIn("(claude, idle) recently wrote cart.txt", heard)


class Claude(HookTest):
    def test_it_asks_once_before_it_overwrites_a_file_of_codex(self):
        self.use_codex()
        self.use_claude("2.1.358", **self.settings("claude"))
        codex = self.open_pane("codex", CODEX_READY)
        # The first prompt becomes its name, which Claude's model must not take for a step.
        self.say(codex, "hello")
        self.row(name="hello", status="idle")
        self.reach(self.play(codex, patch("cart.txt")))
        self.row(agent="codex", status="idle")
        self.reach(self.play(codex, ("exec_command", {"cmd": "echo codex >till.txt", "workdir": str(self.project)})))
        self.row(agent="codex", status="idle", paths_written=["till.txt", "cart.txt"])

        pane = self.open_pane("claude --permission-mode acceptEdits --allowedTools Bash", "❯")

        def run(call):
            self.row(agent="claude", status="idle")
            return self.play(pane, call)

        self.reach(run(("Read", {"file_path": str(self.cart)})))
        attempt = run(("Write", {"file_path": str(self.cart), "content": "one"}))
        self.row(agent="claude", status="waiting")
        self.see(pane, "(codex, idle) recently wrote cart.txt")
        self.assertEqual(self.cart.read_text(), "codex\n")
        self.approve(pane)
        self.reach(attempt)
        self.reach(run(("Write", {"file_path": str(self.cart), "content": "two"})))
        self.assertEqual(self.cart.read_text(), "two")

        self.reach(run(("Bash", {"command": "mkdir sub && cd sub"})))
        self.reach(run(("Bash", {"command": "echo x >failed.txt; false"})))
        attempt = run(("Bash", {"command": "rm ../till.txt"}))
        self.see(pane, "(codex, idle) recently wrote till.txt")
        self.assertTrue((self.project / "till.txt").exists())
        self.approve(pane)
        self.reach(attempt)
        self.row(agent="claude", paths_written=["till.txt", "cart.txt"])

    def test_its_sandbox_hides_processes_but_not_peers(self):
        self.stand_in("peer")
        self.use_claude("2.1.358", sandbox={"enabled": True})
        pane = self.open_pane("claude --allowedTools Bash --name own", "❯")
        self.reach(self.play(pane, ("Bash", {"command": f"{self.program} peers --json >peers.json 2>warnings"})))
        peers = json.loads((self.project / "peers.json").read_text())
        self.assertEqual([(peer["name"], peer["health"]) for peer in peers], [("peer", "unknown")])
        self.assertIn("sandbox hides other processes", (self.project / "warnings").read_text())


class Codex(HookTest):
    def test_it_is_warned_about_a_file_of_claude(self):
        self.use_codex()
        self.claude_writes()
        self.write(".codex/hooks.json", self.settings("codex"))
        pane = self.open_pane("codex", "Trust all")
        self.keys(pane, "2", "Enter")
        self.see(pane, CODEX_READY)
        self.reach(self.play(pane, patch("other.txt", "cart.txt")))
        self.see(pane, '"writer" (claude, idle) recently wrote cart.txt')
        self.assert_model_was_warned()
        self.assertNotIn("failed", self.screen(pane))
        self.assertEqual(self.cart.read_text(), "codex\n")


class Gemini(HookTest):
    def setUp(self):
        super().setUp()
        self.use_gemini()
        self.claude_writes()
        self.merge_settings("gemini", ".gemini/settings.json")

    def test_it_asks_once_and_is_warned_about_a_file_of_claude(self):
        pane = self.open_pane("gemini --approval-mode auto_edit", "Type your message")
        attempt = self.play(pane, ("write_file", {"file_path": "cart.txt", "content": "one"}))
        self.see(pane, "Allow once")
        self.see(pane, '"writer" (claude, idle) recently wrote cart.txt')
        self.assertEqual(self.cart.read_text(), "claude")
        self.keys(pane, "Enter")
        self.reach(attempt)
        self.assert_model_was_warned()
        self.row(agent="gemini", status="idle")
        self.reach(self.play(pane, ("write_file", {"file_path": "cart.txt", "content": "two"})))
        self.assertEqual(self.cart.read_text(), "two")

        for command in ("echo x >failed.txt; false", "echo x >till.txt"):
            self.row(agent="gemini", status="idle")
            attempt = self.play(pane, ("run_shell_command", {"command": command}))
            self.see(pane, "Allow once")
            self.keys(pane, "Enter")
            self.reach(attempt)
        self.row(agent="gemini", paths_written=["till.txt", "cart.txt"])

    def test_a_headless_run_in_a_terminal_is_only_warned(self):
        attempt = self.model.step(("write_file", {"file_path": "cart.txt", "content": "one"}))
        self.open_pane(f"gemini --approval-mode auto_edit -p {attempt.prompt}; echo over $?", "over 0")
        self.assert_model_was_warned()
        self.assertEqual(self.cart.read_text(), "one")


class Asking:
    """An agent that asks in its own interface, and would take the question for a denial in a headless run."""

    def test_it_asks_and_headless_it_is_only_warned(self):
        pane = self.open_pane(self.command, self.ready)
        self.play(pane, self.overwrite)
        self.see(pane, '"writer" (claude, idle) recently wrote cart.txt')
        self.see(pane, "Do you want")
        self.assertEqual(self.cart.read_text(), "claude")

        self.model.heard.clear()
        attempt = self.model.step(self.overwrite)
        self.open_pane(f"{self.command} {self.headless} {attempt.prompt}; echo over $?", "over 0")
        self.assert_model_was_warned()
        self.assertEqual(self.cart.read_text(), "mine\n")


class Qwen(Asking, HookTest):
    command, ready, headless = (
        "qwen",
        "Type your message",
        "--approval-mode auto-edit --allowed-tools run_shell_command -p",
    )
    overwrite = ("run_shell_command", {"command": "echo mine | tee cart.txt"})

    def setUp(self):
        super().setUp()
        self.install("qwen-0.24.4")
        self.env["MOCK_KEY"] = "dummy"
        settings = {
            "security": {"auth": {"selectedType": "openai"}},
            "model": {"name": "mock"},
            "modelProviders": {"openai": [{"id": "mock", "baseUrl": f"{self.model.url}/v1", "envKey": "MOCK_KEY"}]},
            "permissions": {"allow": ["Bash"]},
            "general": {"enableAutoUpdate": False},
            "privacy": {"usageStatisticsEnabled": False},
        }
        self.write(".qwen/settings.json", settings | {"tools": {"approvalMode": "default"}} | self.settings("qwen"))
        self.claude_writes()


class Copilot(Asking, HookTest):
    command, ready, headless = "copilot --allow-tool shell --allow-tool write", "? help", "-p"
    overwrite = ("bash", {"command": "echo mine | tee cart.txt", "description": "write"})

    def setUp(self):
        super().setUp()
        self.install("copilot-1.0.102")
        self.env |= {"COPILOT_OFFLINE": "true", "COPILOT_AUTO_UPDATE": "false", "COPILOT_MODEL": "mock"}
        self.env["COPILOT_PROVIDER_BASE_URL"] = f"{self.model.url}/v1"
        self.write(".copilot/config.json", {"trustedFolders": [str(self.project)]})
        self.write(".copilot/hooks/squadrant.json", self.settings("copilot"))
        self.claude_writes()


class Opencode(AgentTest):
    def test_its_commands_are_among_its_writes(self):
        self.use_opencode()
        (self.project / "sub").mkdir()
        pane = self.open_pane("opencode", "ctrl+p")
        for command in ("echo x >failed.txt; false", "echo x >cart.txt"):
            self.reach(self.play(pane, ("bash", {"command": command, "workdir": "sub", "description": "write"})))
            self.row(agent="opencode", status="idle")
        self.row(paths_written=["sub/cart.txt", "sub/failed.txt"])
