"""A repository whose refs are in a reftable, which needs git 2.45. tests/cli/layouts.rs has the other layouts."""

import json

from sealed import SealedTest


class Reftable(SealedTest):
    def test_its_trees_are_found_and_its_head_is_unknown(self):
        self.add_to_path(self.tools / "git-2.51.0/bin")
        self.sh("git clone -q --ref-format=reftable . ~/main && git -C ~/main worktree add -q ../linked")
        names = ["linked", "main"]
        for name in names:
            self.stand_in(name, cwd=str(self.home / name))
        for name in names:
            tree = self.home / name
            row = self.row(name=name)
            self.assertEqual((row["repo"], row["worktree"], row["branch"]), (str(self.home / "main"), str(tree), None))
            peers = json.loads(self.call(self.program, "peers", "--repo", "--json", cwd=tree).stdout)
            self.assertEqual(sorted(peer["name"] for peer in peers), names)
            self.assertIn("reftable", self.call(self.program, "guard", "--json", "--head", "0000000", cwd=tree).stderr)
