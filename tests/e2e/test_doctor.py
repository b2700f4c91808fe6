"""`doctor`, with each of its faults arranged."""

import json
import os
import shutil
import subprocess

from sealed import SealedTest


class Doctor(SealedTest):
    def setUp(self):
        super().setUp()
        self.stand_in("secret-plan")
        self.settings = json.loads(self.call(self.program, "guard", "--hook", "claude", "--print-config").stdout)
        self.write(".claude/settings.json", self.settings)
        self.assertEqual(self.faults(), {})

    def faults(self, *wrapper):
        command = [*wrapper, self.program, "doctor", "--json"]
        done = subprocess.run(command, env=self.env, cwd=self.project, capture_output=True, text=True, check=False)
        self.assertEqual(done.stderr, "")
        for private in (str(self.scratch), "shop", "secret-plan"):
            self.assertNotIn(private, done.stdout)
        rows = json.loads(done.stdout)
        self.assertEqual(done.returncode, any(row["state"] == "failed" for row in rows))
        return {row["check"]: f"{row['state']}: {row['detail']}" for row in rows if row["state"] != "ok"}

    def finds(self, check, pattern):
        faults = self.faults()
        self.assertEqual(list(faults), [check], faults)
        self.assertRegex(faults[check], pattern)

    def test_a_process_table_of_another_namespace(self):
        self.assertRegex(self.faults("unshare", "--pid", "--fork")["processes"], "^failed: .*arguments")

    def test_a_jail_without_a_process_table(self):
        jail = ("unshare", "--mount", "sh", "-c", 'mount -t tmpfs none /proc && exec "$@"', "sh")
        self.assertRegex(self.faults(*jail)["processes"], "^failed: .*/proc mounted")
        listing = subprocess.run(
            [*jail, self.program, "--agent", "codex"], env=self.env, capture_output=True, text=True, check=True
        )
        self.assertIn("hides other processes", listing.stderr)

    def test_no_git_and_no_program_on_the_path(self):
        self.env["PATH"] = str(self.program.parent)
        self.finds("git", "^failed: git is not on the PATH")
        self.env["PATH"] = "/usr/bin"
        self.assertRegex(self.faults()["PATH"], "^warning: hooks find no squadrant")
        self.assertRegex(self.faults()["claude guard"], "^warning: .*not on the PATH")
        self.write("other/squadrant", "").chmod(0o755)
        self.env["PATH"] += f":{self.home}/other:{self.program.parent}"
        self.assertRegex(self.faults()["PATH"], "^warning: hooks find another")
        self.assertRegex(self.faults()["claude guard"], "^warning: .*another program")

    def test_a_git_that_is_too_old_or_refuses_the_repository(self):
        self.env["GIT_TEST_ASSUME_DIFFERENT_OWNER"] = "1"
        self.finds("git", "^failed: git refuses this repository.*safe.directory")
        self.write("old/git", "#!/bin/sh\necho git version 2.25.1\n").chmod(0o755)
        self.add_to_path(self.home / "old")
        self.finds("git", "^failed: git version 2.25.1 is too old")

    def test_a_log_that_is_not_understood(self):
        self.write(".claude/projects/-code-shop/a.jsonl", '{"kind":"novel","version":"9.9.9"}\n' * 9)
        self.finds("claude logs", r"^failed: .*claude 9\.9\.9")

    def test_a_record_and_a_folder_that_cannot_be_read(self):
        os.utime(self.write(".claude/sessions/99999.json", "[]"), (0, 0))
        self.finds("claude logs", "^warning: a file can't be used")
        shutil.rmtree(self.home / ".claude/sessions")
        self.write(".claude/sessions", "")
        self.finds("claude logs", "^failed: ~/.claude/sessions can't be read")

    def test_an_agent_without_a_row(self):
        self.write(".codex/hooks.json", {})
        process = self.spawn(shutil.copy("/bin/sh", self.home / "codex"), "-s", stdin=os.pipe()[0])
        self.until("the process", lambda: "codex sessions" in self.faults())
        self.assertRegex(self.faults()["codex sessions"], f"^failed: pid {process.pid} has no row")

    def test_a_guard_that_is_missing_or_would_not_run(self):
        for settings, pattern in [
            ({}, "^warning: it is not installed in your own settings; .*claude plugin install"),
            ({"permissions": {"allow": ["Bash(squadrant guard --hook claude --print-config)"]}}, "^warning"),
            ({"enabledPlugins": {"squadrant@squadrant": False}}, "^warning"),
            (self.settings | {"disableAllHooks": True}, "^failed: .*your settings turn all hooks off"),
            (json.dumps(self.settings)[:-1], "^failed: .*not valid JSON"),
        ]:
            self.write(".claude/settings.json", settings)
            self.finds("claude guard", pattern)
