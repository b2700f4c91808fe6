"""`doctor`, with the faults that need a process table of their own. tests/cli/doctor.rs has the others."""

import json
import os
import shutil
import subprocess

from sealed import SealedTest


class Doctor(SealedTest):
    def setUp(self):
        super().setUp()
        self.stand_in("secret-plan")
        self.sh("squadrant guard --hook claude --print-config >~/.claude/settings.json")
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

    def test_a_process_table_of_another_namespace(self):
        self.assertRegex(self.faults("unshare", "--pid", "--fork")["processes"], "^failed: .*arguments")

    def test_a_jail_without_a_process_table(self):
        jail = ("unshare", "--mount", "sh", "-c", 'mount -t tmpfs none /proc && exec "$@"', "sh")
        self.assertRegex(self.faults(*jail)["processes"], "^failed: .*/proc mounted")
        listing = subprocess.run(
            [*jail, self.program, "--agent", "codex"], env=self.env, capture_output=True, text=True, check=True
        )
        self.assertIn("hides other processes", listing.stderr)

    def test_an_agent_without_a_row(self):
        self.write(".codex/hooks.json", {})
        process = self.spawn(shutil.copy("/bin/sh", self.home / "codex"), "-s", stdin=os.pipe()[0])
        self.until("the process", lambda: "codex sessions" in self.faults())
        self.assertRegex(self.faults()["codex sessions"], f"^failed: pid {process.pid} has no row")
