"""The Windows build under Wine, beside the real Claude Code and Codex for Windows.

Wine garbles their screens, so these tests go by squadrant's rows and by what reaches the model.
"""

import json
import shlex
import shutil
import subprocess
import time

from agents import AgentTest

PROJECT = r"C:\src\My Proj"
CLAUDE = "windows-claude-2.1.358/node_modules/@anthropic-ai/claude-code-win32-x64/claude.exe"
CODEX = "windows-codex-0.177.3/node_modules/@openai/codex/vendor/x86_64-pc-windows-msvc/bin/codex.exe"


class WineTest(AgentTest):
    def setUp(self):
        super().setUp()
        self.linux_program = self.program
        self.rig = self.stage / "clone/tests/windows"
        self.machine = self.scratch / "machine"
        self.drive = self.machine / "prefix/drive_c"
        self.env |= {"TOOLS": str(self.tools), "SHARED_DIRECTORIES": str(self.tools), "WINEPATH": r"C:\bin"}
        self.start_machine()
        self.home, self.project = self.drive / "users/dev", self.drive / "src/My Proj"
        self.project.mkdir(parents=True)
        self.write(".gitconfig", "[user]\nname = test\nemail = test@example.invalid\n")
        (self.project / "cart.txt").write_text("old\n")
        self.sh("git init -q -b main && git add . && git commit -qm start")

        (self.drive / "bin").mkdir()
        for program in (self.stage / "windows").iterdir():
            shutil.copy(program, self.drive / "bin")
        self.program = self.scratch / "squadrant"
        self.program.write_text(f'#!/bin/sh\nexec {self.wine("squadrant")} "$@"\n')
        self.program.chmod(0o755)

    def start_machine(self):
        """Wine's services would keep the first program's output open, so one that only waits comes first."""
        self.spawn(self.rig / "wine", self.machine, "cmd", "/k", "mkdir C:\\up", cwd="/", stdin=subprocess.PIPE)
        self.until("Wine", (self.drive / "up").exists)
        system = self.drive / "windows/system32"
        for source, target, flags in (
            ("shim.c", system / "bcryptprimitives.dll", ["-shared", "-ladvapi32", "-lntdll"]),
            ("powershell.c", system / "WindowsPowerShell/v1.0/powershell.exe", []),
        ):
            target.unlink()
            self.call("x86_64-w64-mingw32-gcc", "-o", target, self.rig / source, *flags)

    def wine(self, *command):
        return shlex.join(map(str, [self.rig / "wine", self.machine, *command]))

    def open_terminal(self, program, *arguments):
        return self.open_pane(self.wine(f"C:{self.tools / program}", *arguments), "")

    def say(self, pane, text):
        self.keys(pane, "-l", text)
        time.sleep(2)
        self.keys(pane, "Enter")

    def answer(self, *arguments):
        return json.loads(self.call(self.program, *arguments, "--json").stdout)

    def start_claude(self, name, *arguments):
        pane = self.open_terminal(CLAUDE, "--name", name, *arguments)
        row = self.row(name=name, status="idle", health="live")
        self.see(pane, ">")
        return pane, row

    def use_claude_for_windows(self, **settings):
        self.use_claude("2.1.358", **settings)
        state = json.loads((self.home / ".claude.json").read_text())
        self.write(".claude.json", state | {"projects": {"C:/src/My Proj": {"hasTrustDialogAccepted": True}}})

    def use_codex_for_windows(self):
        self.use_codex()
        config = self.home / ".codex/config.toml"
        settings = config.read_text().replace(f'"{self.project}"', f"'{PROJECT}'")
        # Wine can't run Codex's sandbox.
        config.write_text(settings.replace("workspace-write", "danger-full-access"))


class Claude(WineTest):
    def test_lifecycle(self):
        self.use_claude_for_windows()
        pane, first = self.start_claude("first")
        expected = {"cwd": PROJECT, "project": "My Proj", "branch": "main", "process": "alive", "socket": "present"}
        self.assertLessEqual(expected.items(), first.items())
        self.assertRegex(first["address"], r"^\\\\\.\\pipe\\")

        turn = self.play(pane, holds=True)
        self.row(key=first["key"], status="busy", instruction=turn.prompt)
        turn.release.set()
        self.row(key=first["key"], status="idle", last_reply="done", context_tokens=1000)

        turn = self.play(pane, ("Write", {"file_path": PROJECT + r"\src\new.txt", "content": "new\n"}))
        self.row(key=first["key"], status="waiting", waiting_for="permission prompt")
        self.until("the approval", lambda: self.keys(pane, "Enter") or turn.reached.wait(3))
        self.row(key=first["key"], status="idle", paths_written=["src/new.txt"])
        self.assertEqual([(row["path"], row["name"]) for row in self.answer("changes")], [("src/new.txt", "first")])
        self.check_from_wsl(first)

        self.sh(self.wine("taskkill", "/f", "/pid", first["pid"]))
        self.row(key=first["key"], health="dead", status="unknown", socket="missing")
        [ended] = self.answer("history", "--long")
        self.assertEqual((ended["id"], ended["cwd"], ended["instruction"]), (first["id"], PROJECT, turn.prompt))
        self.assertIn("Set-Location -LiteralPath 'C:/src/My Proj'", ended["resume_command"])

    def check_from_wsl(self, session):
        """The Linux build finds the drive where WSL mounts it, and knows that it can't see the process."""
        self.sh(f"mount -t tmpfs none /mnt && mkdir /mnt/c && mount --bind {self.drive} /mnt/c")
        wsl = {"env": self.env | {"CLAUDE_CONFIG_DIR": "/mnt/c/users/dev/.claude"}, "cwd": "/mnt/c/src/My Proj"}
        [row] = json.loads(self.call(self.linux_program, "--cwd", ".", "--long", "--json", **wsl).stdout)
        expected = {"id": session["id"], "health": "unknown", "cwd": PROJECT, "worktree": "/mnt/c/src/My Proj"}
        self.assertLessEqual((expected | {"paths_written": ["src/new.txt"]}).items(), row.items())
        self.assertIn("+++ b/src/new.txt\n", self.call(self.linux_program, "diff", "first", **wsl).stdout)

    def test_it_is_stopped_from_overwriting_a_peers_file(self):
        settings = json.loads(self.call(self.program, "guard", "--hook", "claude", "--print-config").stdout)
        self.use_claude_for_windows(**settings)
        pane, _ = self.start_claude("writer", "--permission-mode", "acceptEdits")
        plan = PROJECT + r"\plan.txt"
        self.reach(self.play(pane, ("Write", {"file_path": plan, "content": "the writer's plan\n"})))
        self.row(name="writer", status="idle", paths_written=["plan.txt"])

        pane, _ = self.start_claude("other", "--permission-mode", "acceptEdits")
        self.reach(self.play(pane, ("Read", {"file_path": plan})))
        self.row(name="other", status="idle")
        self.play(pane, ("Write", {"file_path": plan, "content": "another plan\n"}))
        self.row(name="other", status="waiting")
        self.see(pane, "uncommitted")
        self.keys(pane, "2")
        self.row(name="other", status="idle")
        self.assertEqual((self.project / "plan.txt").read_text(), "the writer's plan\n")
        checks = self.call(self.program, "doctor", "--template", "{check} {state}").stdout
        self.assertIn("claude guard ok\n", checks)


class Codex(WineTest):
    def test_it_has_its_row_and_its_log(self):
        self.use_codex_for_windows()
        turn = self.model.step(holds=True)
        pane = self.open_terminal(CODEX, "--no-daemon", turn.prompt)
        self.reach(turn)
        row = self.row(agent="codex", status="busy", health="live", instruction=turn.prompt)
        [lock] = (self.home / ".codex/thread-writer-locks").glob("[!.]*.lock")
        self.assertEqual((row["id"], row["cwd"], row["project"]), (lock.stem, PROJECT, "My Proj"))
        turn.release.set()
        self.row(key=row["key"], status="idle", last_reply="done")

        second = self.reach(self.play(pane))
        self.row(key=row["key"], status="idle", instruction=second.prompt)
        said = [(line["kind"], line["text"]) for line in self.answer("log", row["id"])]
        self.assertEqual(
            said, [("prompt", turn.prompt), ("reply", "done"), ("prompt", second.prompt), ("reply", "done")]
        )

        self.sh(self.wine("taskkill", "/f", "/pid", row["pid"]))
        self.until("its row to go", lambda: not self.rows())
        self.assertEqual([ended["id"] for ended in self.answer("history")], [row["id"]])

    def test_a_listing_disturbs_neither_its_command_nor_our_console(self):
        self.use_codex_for_windows()
        turn = self.model.step(("exec_command", {"cmd": "Start-Sleep 600", "yield_time_ms": 60000}))
        self.open_terminal(CODEX, "--no-daemon", "--ask-for-approval", "never", turn.prompt)
        row = self.row(agent="codex", status="busy", command="Start-Sleep 600")
        self.until("its command", lambda: "powershell" in [found["program"] for found in self.answer("processes")])
        self.open_pane(f"{self.program} --template {{agent}}:{{status}}", "codex:busy")
        (self.drive / "wake").touch()
        self.reach(turn)
        self.row(key=row["key"], status="idle", health="live")


class Nushell(WineTest):
    def test_the_plugin_for_windows_answers_a_real_nushell(self):
        """No Nushell for Windows is at hand, so the one for Linux starts the plugin through Wine."""
        self.use_claude_for_windows()
        self.start_claude("first")
        plugin = self.scratch / "nu_plugin_squadrant"
        plugin.write_text(f'#!/bin/sh\ncd / && [ "$1" = --stdio ] && exec {self.wine("nu_plugin_squadrant")} --stdio\n')
        plugin.chmod(0o755)
        nu = self.tools / "nushell-0.115.1/node_modules/@nushell/linux-x64/bin/nu"
        query = (
            "squadrant sessions | where health == live | select name cwd status_age | update status_age { describe }"
        )
        script = rf"$env.UserProfile = 'C:\users\dev'; {query} | to json"
        rows = json.loads(self.call(nu, "-n", "--plugins", f"[{plugin}]", "-c", script).stdout)
        self.assertEqual(rows, [{"name": "first", "cwd": PROJECT, "status_age": "duration"}])
