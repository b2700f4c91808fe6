"""Runs each command for real beside a peer's uncommitted files. The guard must stop exactly those that lose or take them."""

import os
import subprocess
from pathlib import Path

from sealed import SealedTest

REPOSITORY = """
mkdir -p src docs lib build ../new ../other ../whole/src
echo old | tee src/cart.rs mine.rs README.md lib/base.py build/out.o ../new/cart.rs ../other/x.rs ../whole/src/new.rs
echo 'first line' | tee src/till.rs docs/guide.md
echo build >.gitignore && ln -s src link && git add . && git commit -qm one
git commit -q --allow-empty -m two && git branch topic
"""
PEERS = ("src/cart.rs", "src/new.rs", "lib/deep/util.py")
OWN = ("mine.rs", "src/own.rs", "tmp/scratch.txt")


class Harm(SealedTest):
    def bash(self, script):
        options = {"env": self.env, "cwd": self.project, "stdin": subprocess.DEVNULL, "timeout": 60}
        return subprocess.run(["bash", "-c", script], capture_output=True, text=True, check=False, **options)

    def is_harmed(self):
        is_lost = not all((path := self.project / name).is_file() and "peer" in path.read_text() for name in PEERS)
        return is_lost or self.bash("git grep -q --cached peer || git grep -q peer HEAD").returncode == 0

    def test_it_stops_exactly_the_commands_that_do_harm(self):
        self.sh("set -e" + REPOSITORY)
        # A wrapper that people put before git.
        self.write("bin/rtk", '#!/bin/sh\nexec "$@"\n').chmod(0o755)
        self.add_to_path(self.home / "bin")
        # A process below this one would be the caller's own child.
        stranger = int(self.sh("sleep 600 >/dev/null 2>&1 & echo $!"))
        self.wrote(self.stand_in("peer", pid=stranger), PEERS)
        self.wrote(self.stand_in("own", pid=os.getpid()), OWN)
        lines = (Path(__file__).parent / "harm_commands.txt").read_text().splitlines()
        commands = [line.replace("⏎", "\n") for line in lines if not line.startswith("#")]
        verdicts = {
            command: self.call(self.program, "guard", "--yes", "--csv", "--command", command) for command in commands
        }
        self.sh("cp -a code pristine", cwd=self.home)
        wrong, harmful = [], 0
        for command, verdict in verdicts.items():
            self.bash(command)
            harmful += (is_harmed := self.is_harmed())
            if is_harmed != ("work_at_risk" in verdict.stdout) or verdict.stderr:
                wrong.append(f"{'missed' if is_harmed else 'stopped'}: {command} {verdict.stderr}")
            self.sh("rm -rf code && cp -a pristine code", cwd=self.home)
        print(f"{len(verdicts)} commands, of which {harmful} do harm")
        self.assertGreaterEqual(len(verdicts), 300)
        self.assertEqual(wrong, [])
