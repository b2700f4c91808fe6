"""Four real agents write in one checkout, and each gets its own files."""

import json
import os
import signal

from agents import AgentTest


class Changes(AgentTest):
    def owners(self):
        rows = json.loads(self.call(self.program, "changes", "--json").stdout)
        return {(row["path"], row["agent"], row["inferred"], row["running"]) for row in rows}

    def test_each_gets_its_own_files_also_after_it_has_exited(self):
        self.use_claude("2.1.358")
        self.use_codex()
        self.use_opencode()
        self.use_gemini()
        generate = self.write("generate", 'echo made >"$1.made"')
        patch = "apply_patch <<EOF\n*** Begin Patch\n*** Add File: codex.tool\n+x\n*** End Patch\nEOF"
        agents = {
            "claude": ("claude --permission-mode acceptEdits --allowedTools Bash", "❯", "Bash", "command", "Write", "file_path"),
            "codex": ("codex", "mock default", "exec_command", "cmd", None, None),
            "opencode": ("opencode", "ctrl+p", "bash", "command", "write", "filePath"),
            "gemini": ("gemini -y", "Type your message", "run_shell_command", "command", "write_file", "file_path"),
        }  # fmt: skip
        expected = {("by-hand", None, False)}
        for agent, (command, ready, shell, script, tool, path) in agents.items():
            pane = self.open_pane(command, ready)
            calls = [
                (tool, {path: str(self.project / f"{agent}.tool"), "content": "x"})
                if tool
                else (shell, {script: patch})
            ]
            calls += [(shell, {script: text}) for text in (f"echo x >{agent}.failed; false", f"sh {generate} {agent}")]
            for call in calls:
                step = self.reach(self.play(pane, call))
                self.row(agent=agent, status="idle", instruction=step.prompt)
            expected |= {(f"{agent}.{kind}", agent, kind == "made") for kind in ("tool", "failed", "made")}
        self.write("code/shop/by-hand", "x")
        self.assertEqual(self.owners(), {(*row, row[1] and True) for row in expected})
        for row in self.rows("--running"):
            os.kill(row["pid"], signal.SIGKILL)
        self.until("all to end", lambda: not self.rows("--running"))
        self.assertEqual(self.owners(), {(*row, row[1] and False) for row in expected})


class OneFile(AgentTest):
    def test_four_agents_edit_one_file_and_each_commits_its_own_lines(self):
        self.use_claude("2.1.358")
        self.use_codex()
        self.use_opencode()
        self.use_gemini()
        agents = ("claude", "codex", "opencode", "gemini")
        path = self.write("code/shop/cart.js", "".join(f"const {agent} = pending;\n" for agent in agents))
        self.sh("git add cart.js && git commit -qm start")

        def texts(agent):
            return f"const {agent} = pending;", f"const {agent} = done();\nreport({agent});"

        def replace(agent, *names):
            return dict(zip(names, (str(path), *texts(agent)), strict=True))

        old, new = texts("codex")
        hunk = f"-{old}\n" + "".join(f"+{line}\n" for line in new.splitlines())
        patch = f"apply_patch <<'EOF'\n*** Begin Patch\n*** Update File: cart.js\n@@\n{hunk}*** End Patch\nEOF"
        snake_case = ("file_path", "old_string", "new_string")
        plays = {
            "claude": ("claude --permission-mode acceptEdits", "❯", ("Read", {"file_path": str(path)}), ("Edit", replace("claude", *snake_case))),
            "codex": ("codex", "mock default", ("exec_command", {"cmd": patch})),
            "opencode": ("opencode", "ctrl+p", ("read", {"filePath": str(path)}), ("edit", replace("opencode", "filePath", "oldString", "newString"))),
            "gemini": ("gemini -y", "Type your message", ("replace", replace("gemini", *snake_case) | {"instruction": "finish it"})),
        }  # fmt: skip
        ids = {}
        for agent, (command, ready, *calls) in plays.items():
            pane = self.open_pane(command, ready)
            for call in calls:
                step = self.reach(self.play(pane, call))
                ids[agent] = self.row(agent=agent, status="idle", instruction=step.prompt)["id"]
        self.sh("echo '// by hand' >>cart.js && git stash -q && git commit -q --amend -m again && git stash pop -q")
        rows = json.loads(self.call(self.program, "changes", "--json", "cart.js").stdout)
        found = {row["agent"]: (row["added"], row["removed"], row["inferred"]) for row in rows}
        self.assertEqual(found, dict.fromkeys(agents, (2, 1, False)) | {None: (1, 0, False)})

        for agent in ("opencode", "claude", "gemini", "codex"):
            self.sh(f"squadrant diff {ids[agent]} | git apply --cached && git commit -qm {agent}")
            old, new = texts(agent)
            shown = self.sh("git show --format= -U0").splitlines()
            changed = [line for line in shown[4:] if not line.startswith("@@")]
            self.assertEqual(changed, [f"-{old}", *(f"+{line}" for line in new.splitlines())])
            self.assertEqual(self.sh("squadrant changes --commit HEAD --template {id}").strip(), ids[agent])
        self.assertEqual(self.sh("git diff --numstat").strip(), "1\t0\tcart.js")


class RarerTools(AgentTest):
    """A file has its owner also when a background process or a patch wrote it."""

    def assert_owns(self, agent, pane, call):
        step = self.reach(self.play(pane, call))
        self.row(agent=agent, status="idle", instruction=step.prompt)
        self.until("the file", (self.project / "made").exists)
        rows = json.loads(self.call(self.program, "changes", "--json", "made").stdout)
        self.assertEqual([(row["agent"], row["inferred"]) for row in rows], [(agent, False)])

    def test_kilo_owns_what_its_background_process_wrote(self):
        self.use_kilo(bash="allow")
        call = ("background_process", {"action": "start", "command": "echo x >made"})
        self.assert_owns("kilo", self.open_pane("kilo", "ctrl+p"), call)

    def test_opencode_2_owns_what_its_patch_wrote(self):
        # Only models with such a name are offered the tool.
        self.use_opencode_2(model="gpt-5-mock")
        call = ("patch", {"patchText": "*** Begin Patch\n*** Add File: made\n+x\n*** End Patch"})
        self.assert_owns("opencode", self.open_pane("opencode", "ctrl+p"), call)

    def test_vibe_owns_what_its_process_wrote(self):
        self.use_vibe()
        code = "async function main() { return await tools.process.start({command: 'echo x >made'}) }"
        call = ("run_typescript", {"code": code})
        self.assert_owns("vibe", self.open_pane("vibe --auto-approve", "tokens ("), call)
