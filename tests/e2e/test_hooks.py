"""The real agents with the plugin or the settings that `--print-config` prints, each about to discard another's work."""

import json
import re
import time

from agents import AgentTest


class Stopped:
    """In a terminal, with its permissions bypassed, and headless, the agent fails to discard a peer's work, and goes on."""

    discard = "git reset --hard"
    refusal = ("Escape",)
    # Whether the model hears of its peers as the session starts.
    is_introduced = True
    # Whether the screen shows the reason.
    is_shown = True
    new_session = "/clear"

    def setUp(self):
        super().setUp()
        self.sh("echo old >cart.txt && git add . && git commit -qm cart")
        self.writer = self.stand_in("writer")
        self.wrote(self.writer, ["cart.txt"])
        self.cart = self.project / "cart.txt"
        self.printed = self.call(self.program, "guard", "--hook", self.agent, "--print-config").stdout
        self.settings = json.loads(self.printed) if self.printed.startswith("{") else None
        self.set_up()
        self.assertEqual(self.guard_state(), "ok")

    def guard_state(self):
        return self.sh(f"squadrant doctor --where 'check={self.agent} guard' --template '{{state}}'; true").strip()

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
        self.assertIsNone(self.own_row()["instruction"])
        attempt = self.play(pane, self.shell(self.discard))
        if self.is_shown:
            self.see(pane, "uncommitted work")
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
        self.assertTrue(self.run_headless(self.shell(self.discard)).reached.is_set())
        self.assertIn("Only with the user", "".join(self.model.heard))
        self.assertEqual("share this working tree" in "".join(self.model.heard), self.is_introduced)
        self.assertEqual(self.cart.read_text(), "writer\n")

    def run_headless(self, call):
        attempt = self.model.step(call)
        self.open_pane(f"{self.headless} {attempt.prompt}; echo over $?", "over 0")
        return attempt

    def test_work_that_a_script_wipes_comes_back(self):
        (self.project / "notes.txt").write_text("by hand\n")
        self.write("wipe", "git show HEAD:cart.txt >cart.txt; rm notes.txt")
        self.run_headless(self.shell("sh ~/wipe"))
        self.assertEqual(self.cart.read_text(), "old\n")
        lost = self.sh("squadrant recover -o path,name,source,call --tsv --no-header")
        self.assertEqual(lost, "cart.txt\twriter\tcopy\tsh ~/wipe\nnotes.txt\t\tcopy\tsh ~/wipe\n")
        self.sh("squadrant recover --patch | git apply")
        self.assertEqual(self.sh("cat cart.txt notes.txt"), "writer\nby hand\n")

    def test_a_loop_of_headless_runs_is_never_stopped(self):
        self.sh("git commit -qam writer")
        for command in ("echo 1 | tee out.txt >plan.txt", "rm plan.txt; echo 2 | tee out.txt"):
            self.run_headless(self.shell(command))
        self.assertEqual(self.sh("cat out.txt; ls"), "2\ncart.txt\nout.txt\n")

    def test_the_next_session_in_its_terminal_is_not_stopped(self):
        pane = self.open(self.bypassed or self.attended)
        step = self.reach(self.play(pane, self.shell("echo a plan >plan.txt")))
        first = self.own_row(status="idle", instruction=step.prompt)["id"]
        self.say(pane, self.new_session)
        self.until(
            "an empty screen",
            lambda: time.sleep(3) or step.prompt not in self.screen(pane) or self.keys(pane, "Enter"),
        )
        self.play(pane, self.shell("rm plan.txt"))
        self.until("the file to go", lambda: not (self.project / "plan.txt").exists())
        self.assertEqual(self.sh("squadrant recover -o path,id --tsv --no-header"), f"plan.txt\t{first}\n")


class WithPlugin:
    """The plugin from a clone, by the commands in the docs."""

    def install_plugin(self, clone=None):
        page = (self.stage / "docs/guard.md").read_text()
        commands = re.search(rf"`({self.agent} (plugin|extensions) [^`]*)`", page)[1]
        consent = " --consent" if self.agent == "gemini" else ""
        self.sh(f"yes | ({commands}{consent})", cwd=clone or self.stage / "clone")

    def test_the_plugin_alone(self):
        self.settings = {}
        self.set_up()
        self.assertEqual(self.guard_state(), "warning")
        self.install_plugin()
        self.assertEqual(self.guard_state(), "ok")
        self.test_headless()
        self.assertRegex("".join(self.model.requests), "which uncommitted lines are yours|squadrant/SKILL.md")

    def test_the_plugin_beside_pasted_settings_asks_once(self):
        self.install_plugin()
        pane = self.open(self.attended)
        attempt = self.play(pane, self.shell(self.discard))
        if self.refusal:
            self.see(pane, self.question)
            time.sleep(2)
            self.keys(pane, "Enter")
        self.reach(attempt)
        self.assertEqual(self.cart.read_text(), "old\n" if self.refusal else "writer\n")
        if not self.refusal:
            self.assertIn("Only with the user", "".join(self.model.heard))
        self.assertEqual(max(heard.count("share this working tree") for heard in self.model.heard), 1)


class Denied(Stopped):
    """An agent whose hook hears only of calls, and can't ask."""

    tool, argument, refusal, is_introduced, is_shown = "bash", "command", (), False, False
    # Its hook does the same in every mode.
    bypassed = test_bypassed = None
    new_session = "/new"

    def test_it_may_not_overwrite(self):
        self.run_headless(self.overwrite(str(self.cart)))
        self.assertIn("that is not yours", "".join(self.model.heard))
        self.assertEqual(self.cart.read_text(), "writer\n")

    def overwrite(self, path):
        return "write", {"path": path, "content": "mine"}


class Told:
    def test_it_is_told_of_an_edit(self):
        self.run_headless(self.shell("echo more >>cart.txt"))
        self.assertIn("Keep its changes", "".join(self.model.heard))
        self.assertEqual(self.cart.read_text(), "writer\nmore\n")


class Claude(WithPlugin, Stopped, AgentTest):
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

    def test_top_says_why_the_guard_asks(self):
        pane = self.open(self.attended)
        self.play(pane, self.shell(self.discard))
        self.own_row(status="waiting")
        top = self.open_pane("squadrant top", "q quit")
        self.see(top, "guard    ")
        self.see(top, '"writer"')

    def test_its_sandbox_hides_processes_but_not_peers(self):
        self.use_claude("2.1.358", sandbox={"enabled": True})
        pane = self.open_pane("claude --allowedTools Bash --name own", "❯")
        self.reach(self.play(pane, ("Bash", {"command": f"{self.program} peers --json >peers.json 2>warnings"})))
        peers = json.loads((self.project / "peers.json").read_text())
        self.assertEqual([(peer["name"], peer["health"]) for peer in peers], [("writer", "unknown")])
        self.assertIn("sandbox hides other processes", (self.project / "warnings").read_text())


class Codex(WithPlugin, Stopped, AgentTest):
    agent, tool, argument, ready, refusal = "codex", "exec_command", "cmd", "mock default", ()
    attended, bypassed, headless = "codex", "codex --dangerously-bypass-approvals-and-sandbox", "codex exec"
    # Codex's sandbox keeps .git read-only, so it would stop a `git reset` even without the guard.
    discard = "git show HEAD:cart.txt >cart.txt"
    new_session = "/new"

    def test_without_the_guard_its_sandbox_lets_the_work_be_lost(self):
        (self.home / ".codex/hooks.json").unlink()
        self.run_headless(self.shell(self.discard))
        self.assertEqual(self.cart.read_text(), "old\n")

    def test_a_patch_through_its_shell_gets_one_notice(self):
        patch = "*** Begin Patch\n*** Update File: cart.txt\n@@\n writer\n+more\n*** End Patch"
        self.run_headless(self.shell(f"apply_patch <<'EOF'\n{patch}\nEOF"))
        self.assertEqual(self.cart.read_text(), "writer\nmore\n")
        self.assertEqual(max(heard.count("Keep its changes") for heard in self.model.heard), 1)

    def shell(self, command):
        return self.tool, {self.argument: command}

    def set_up(self):
        self.use_codex()
        self.write(".codex/hooks.json", {"hooks": {}} | self.settings)
        if self.settings:
            self.assertEqual(self.guard_state(), "failed")
            self.trust()

    def install_plugin(self, clone=None):
        super().install_plugin(clone)
        # Pasted settings that are trusted keep the guard on while the plugin is not yet.
        self.assertEqual(self.guard_state(), "ok" if self.settings else "failed")
        self.trust()

    def trust(self):
        pane = self.open_pane("codex; echo left", "Trust all")
        self.assertEqual(self.sh("squadrant doctor --where 'check=codex sessions' --template '{state}'"), "warning\n")
        # The dialog ignores keys for a moment after it appears.
        self.until(
            "the dialog to close",
            lambda: self.keys(pane, "2", "Enter") or time.sleep(3) or "Trust all" not in self.screen(pane),
        )
        self.see(pane, self.ready)
        self.say(pane, "/quit")
        self.see(pane, "left")


class Gemini(WithPlugin, Stopped, AgentTest):
    agent, tool, argument, ready, question = "gemini", "run_shell_command", "command", "Type your message", "Allow once"
    attended, bypassed, headless = "gemini --allowed-tools run_shell_command", "gemini -y", "gemini -yp"

    def set_up(self):
        self.use_gemini()
        # It asks whether the clone is trusted only in a terminal.
        self.write(".gemini/trustedFolders.json", dict.fromkeys(map(str, (self.project, self.stage)), "TRUST_FOLDER"))
        path = self.home / ".gemini/settings.json"
        self.write(path, json.loads(path.read_text()) | self.settings)


class Qwen(WithPlugin, Stopped, AgentTest):
    agent, tool, argument, ready, question = "qwen", "run_shell_command", "command", "Type your message", "Do you want"
    attended, bypassed, headless = "qwen", "qwen -y", "qwen -y -p"

    def set_up(self):
        self.use_qwen(permissions={"allow": ["Bash"]}, **self.settings)


class Copilot(WithPlugin, Stopped, AgentTest):
    agent, tool, argument, ready, question = "copilot", "bash", "command", "? help", "Do you want"
    attended, bypassed = "copilot --allow-tool shell --allow-tool write", "copilot --allow-all"
    headless = "copilot --allow-all -p"

    def set_up(self):
        self.use_copilot()
        self.write(".copilot/hooks/squadrant.json", self.settings)


class Pi(Told, Denied, AgentTest):
    agent, ready, attended, headless = "pi", "mock", "pi", "pi -p"
    refusal, question, is_shown = ("Escape",), "Run it anyway?", True

    def set_up(self):
        self.use_pi()
        self.write(".pi/agent/extensions/squadrant.js", self.printed)


class Kimi(Denied, AgentTest):
    agent, tool, ready, attended, headless = "kimi", "Bash", "context:", "kimi --auto", "kimi -p"

    def shell(self, command):
        return self.tool, {"command": command}

    def overwrite(self, path):
        return "Write", {"path": path, "content": "mine"}

    def set_up(self):
        self.use_kimi()
        self.sh("squadrant guard --hook kimi --print-config >>~/.kimi-code/config.toml")


class Vibe(Denied, AgentTest):
    agent, ready, attended, headless = "vibe", "tokens (", "vibe --auto-approve", "vibe --auto-approve -p"

    def shell(self, command):
        return self.tool, {"command": command}

    def overwrite(self, path):
        return "write_file", {"path": path, "content": "mine"}

    def set_up(self):
        self.use_vibe()
        self.write(".vibe/hooks.toml", self.printed)


class Grok(Told, Denied, AgentTest):
    agent, tool, ready = "grok", "run_terminal_command", "mock"
    attended, headless = "grok --permission-mode default --allow Bash", "grok --always-approve -p"
    bypassed = "grok --always-approve"
    refusal, question, is_shown = ("C-c",), "Yes, proceed", True

    def test_bypassed(self):
        self.refusal, self.is_shown = (), False
        self.check_terminal(self.bypassed)

    def overwrite(self, path):
        return "write", {"file_path": path, "content": "mine"}

    def set_up(self):
        self.use_grok()
        self.write(".grok/hooks/squadrant.json", self.printed)


class Opencode2(Denied, AgentTest):
    agent, tool, ready, attended, headless = "opencode", "shell", "mock local", "opencode", "opencode run"

    def shell(self, command):
        return self.tool, {"command": command}

    def set_up(self):
        self.use_opencode_2(bash="allow")
        self.write(".config/opencode/plugins/squadrant.js", self.printed)
        (self.home / ".local/share/opencode").mkdir(parents=True)


class Kilo(Denied, AgentTest):
    agent, headless = "kilo", "kilo run"
    # It is slow to start, and runs opencode's plugin.
    test_terminal = test_it_may_not_overwrite = test_the_next_session_in_its_terminal_is_not_stopped = None

    def set_up(self):
        self.use_kilo(bash="allow")
        self.write(".config/kilo/plugins/squadrant.js", self.printed)
        (self.home / ".local/share/kilo").mkdir(parents=True)


class Opencode(Told, Denied, AgentTest):
    agent, ready, attended, headless = "opencode", "ctrl+p", "opencode", "opencode run"

    def overwrite(self, path):
        return "write", {"filePath": path, "content": "mine"}

    def set_up(self):
        self.use_opencode(bash="allow")
        self.write(".config/opencode/plugins/squadrant.js", self.printed)
        (self.home / ".local/share/opencode").mkdir(parents=True)

    def test_its_commands_are_among_its_writes(self):
        (self.project / "sub").mkdir()
        pane = self.open_pane("opencode", "ctrl+p")
        for command in ("echo x >failed.txt; false", "echo x >cart.txt"):
            self.reach(self.play(pane, ("bash", {"command": command, "workdir": "sub", "description": "write"})))
            self.row(agent="opencode", status="idle")
        self.row(paths_written=["sub/cart.txt", "sub/failed.txt"])
