"""Real git is the judge of what a repository is."""

import json
import subprocess

from sealed import SealedTest

# Each makes its layout in an empty directory, beside `origin`, and names the directories to look from.
LAYOUTS = {
    "plain": ("git clone -q ../origin r; mkdir -p r/a/b", "r r/a/b ."),
    "unborn": ("git init -q r", "r"),
    "detached": ("git clone -q ../origin r; git -C r switch -qd", "r"),
    "sha256": ("git init -q --object-format=sha256 r; git -C r commit -qm x --allow-empty; git -C r switch -qd", "r"),
    "packed": ("git clone -q ../origin r; git -C r pack-refs --all", "r"),
    "nested": ("git init -q r; git init -q r/in", "r r/in"),
    "linked": ("git clone -q ../origin r; git -C r worktree add -q ../w; git -C r worktree add -q in/v", "r w r/in/v"),
    "relative": (
        "git clone -q ../origin r; git -C r worktree add -q ../w; echo gitdir: ../r/.git/worktrees/w >w/.git",
        "r w",
    ),
    "pruned": ("git clone -q ../origin r; git -C r worktree add -q w; rm -r r/.git/worktrees", "r/w"),
    "separate": ("git clone -q --separate-git-dir store ../origin r; git -C r worktree add -q ../w", "r w"),
    "bare": ("git clone -q --bare ../origin r.git; git -C r.git worktree add -q ../w", "r.git r.git/refs w"),
    "bare-unnamed": ("git init -q r; git clone -q --bare ../origin r/store", "r/store r"),
    "bare-hidden": (
        "git clone -q --bare ../origin r/.bare; echo gitdir: .bare >r/.git; git -C r worktree add -q w",
        "r r/w",
    ),
    "bare-dot-git": ("git clone -q --bare ../origin r/.git; git -C r worktree add -q w", "r r/w"),
    "submodule": (
        "git init -q r; git -C r submodule -q add ~/layouts/origin s; git -C r/s worktree add -q ../../w",
        "r r/s w",
    ),
    "deinit": ("git init -q r; git -C r submodule -q add ~/layouts/origin s; git -C r submodule -q deinit -f s", "r/s"),
    "core-worktree": ("git init -q r/meta; git -C r/meta config core.worktree ../..", "r/meta"),
    "worktree-config": (
        "git init -q r/m; cd r/m; git config extensions.worktreeConfig on; git config --worktree core.worktree ../..",
        "r/m",
    ),
    "symlink": ("git clone -q ../origin r; mv r/.git s; ln -s ../s r/.git; git -C r worktree add -q ../w", "r w"),
    "symlinked-head": ("git clone -q ../origin r; ln -sf refs/heads/main r/.git/HEAD", "r"),
    "shared-store": (
        "git clone -q ../origin r; mv r/.git/objects o; ln -s ../../o r/.git/objects; ln -s r link",
        "r link",
    ),
    "stray-empty": ("git init -q r; mkdir -p r/a/.git alone/.git", "r/a alone"),
    "stray-head": ("git init -q r; mkdir -p r/a/.git; cp r/.git/HEAD r/a/.git; cp r/.git/HEAD r/a", "r/a"),
    "stray-bad-head": ("git init -q r; git init -q r/a; echo nonsense >r/a/.git/HEAD", "r/a"),
    "stray-no-refs": ("git init -q r; git init -q r/a; rm -r r/a/.git/refs", "r/a"),
    "stray-file": ("git init -q r; mkdir r/a r/b; touch r/a/.git; echo nonsense >r/b/.git", "r/a r/b"),
    "stray-link": ("git init -q r; mkdir r/a; ln -s nowhere r/a/.git", "r/a"),
    "stray-fifo": ("git init -q r; mkdir r/a; mkfifo r/a/.git", "r/a"),
    "reftable": (
        "git clone -q --ref-format=reftable ../origin r; git -C r worktree add -q ../w",
        "r w",
    ),
}


class Layouts(SealedTest):
    def git(self, directory, *arguments):
        done = subprocess.run(["git", *arguments], cwd=directory, env=self.env, capture_output=True, check=False)
        return done.stdout.decode().strip() if done.returncode == 0 else None

    def test_each_directory_is_where_git_says(self):
        # Debian's git is too old for reftable.
        self.add_to_path(self.tools / "git-2.51.0/bin")
        self.sh("git config --global protocol.file.allow always && git clone -q . ~/layouts/origin")
        places = {}
        for layout, (script, directories) in LAYOUTS.items():
            self.sh(f"set -e; mkdir ~/layouts/{layout}; cd ~/layouts/{layout}; {script}")
            places |= {f"{layout}/{name}": self.home / "layouts" / layout / name for name in directories.split()}
        for name, directory in places.items():
            self.stand_in(name, cwd=str(directory))
        rows = {row["name"]: row for row in self.rows()}
        common = {
            name: self.git(directory, "rev-parse", "--path-format=absolute", "--git-common-dir")
            for name, directory in places.items()
        }
        for name, directory in places.items():
            with self.subTest(name):
                is_reftable = name.startswith("reftable")
                self.assertEqual(rows[name]["worktree"], self.git(directory, "rev-parse", "--show-toplevel"))
                self.assertEqual(rows[name]["repo"] is None, common[name] is None)
                branch = self.git(directory, "symbolic-ref", "--short", "-q", "HEAD")
                self.assertEqual(rows[name]["branch"], None if is_reftable else branch)

                peers = json.loads(self.call(self.program, "peers", "--repo", "--json", cwd=directory).stdout)
                same = [other for other in places if common[name] and common[other] == common[name]]
                self.assertEqual(sorted(peer["name"] for peer in peers), sorted(same or [name]))

                head = self.git(directory, "rev-parse", "--verify", "-q", "HEAD")
                checked = self.call(self.program, "guard", "--json", "--head", "0000000", cwd=directory)
                if head and not is_reftable:
                    self.assertIn(head[:12], checked.stdout)
                else:
                    self.assertIn("reftable" if is_reftable else "not checked", checked.stderr)
        print(f"{len(LAYOUTS)} layouts, {len(places)} directories")
