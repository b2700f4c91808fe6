//! The guard reports a `git_mutation` for exactly the commands after which git's state differs.

use super::{bash, guard_line, new_world, parse_list, restore, save};
use crate::world::*;

/// A dirty tree that is behind its remote, with something of each kind that a command could change.
const REPOSITORY: &str = r#"
set -e
# A restored file has another inode and ctime, which git must not take for a change.
git config --global core.checkStat minimal
git config --global core.trustCtime false

git init -q ../other
(cd ../other; echo 1 >o.txt; git add .; git commit -qm other)
mkdir docs
echo 1 | tee a.txt b.txt docs/d.txt
printf '*.log\nbuild\n' >.gitignore
git submodule -q add "$PWD/../other" lib
git add .; git commit -qm one; git tag v1

git switch -qc topic; echo 1 >topic.txt; git add .; git commit -qm topic
git format-patch -1 --stdout >../topic.patch
git switch -q main; echo 2 >b.txt; git commit -qam two; git branch merged

git init -q --bare ../origin.git; git remote add origin ../origin.git
git commit -q --allow-empty -m ahead; git push -qu origin main; git reset -q HEAD~1
git worktree add -q --detach ../linked
git worktree add -q --detach ../spare

echo 2 >docs/d.txt; git stash -q
echo 2 | tee a.txt new.txt staged.txt x.log lib/o.txt
git add staged.txt
# The sample hooks would only slow each restore.
find .. -name '*.sample' -delete
"#;

/// Prints what only a session in the same working tree sees.
const TREE_STATE: &str = "
git rev-parse HEAD --symbolic-full-name HEAD
git ls-files -sv
git status --porcelain --ignored | grep -v build/
git diff --submodule=diff
git -C ../origin.git show-ref
git worktree list | cut -d' ' -f1
ls .git | grep BISECT
";

/// Prints what a session in any working tree sees: a line for each ref and each entry of the stash.
const SHARED_STATE: &str = "
git show-ref | grep -v refs/remotes
git stash list --format=%H
";

#[derive(PartialEq)]
struct GitState {
    tree: String,
    shared: String,
}

impl GitState {
    fn read(world: &World) -> Self {
        Self {
            tree: bash(world, TREE_STATE).stdout,
            shared: bash(world, SHARED_STATE).stdout,
        }
    }

    /// Whether a ref or an entry of the stash has gone or moved. The tree's own branch may move.
    fn has_lost_shared_state(&self, before: &Self) -> bool {
        let remaining: Vec<_> = self.shared.lines().collect();
        before
            .shared
            .lines()
            .any(|line| !remaining.contains(&line) && !line.ends_with("refs/heads/main"))
    }
}

/// The names of the peers for which the guard reports a `git_mutation`.
fn affected_peers(world: &World, command: &str) -> Vec<String> {
    let mut findings = world.sh(&guard_line(command)).exits(0).rows();
    findings.retain(|finding| finding["kind"] == "git_mutation");
    column(&findings, "peer")
}

fn check_list(list: &str) {
    let world = new_world();
    bash(&world, REPOSITORY).exits(0);
    save(&world);
    let _here = world.claude("here", json!({}));
    let _linked = world.claude("linked", json!({"cwd": world.path("code/linked")}));
    let before = GitState::read(&world);

    let commands = parse_list(list);
    let mut mistakes = Vec::new();
    let mut changing_count = 0;
    for command in &commands {
        let peers = affected_peers(&world, command);
        let is_reported_for = |name: &str| peers.iter().any(|peer| peer == name);
        let errors = bash(&world, command).stderr;
        let after = GitState::read(&world);
        restore(&world);

        let has_changed = after != before;
        if has_changed {
            changing_count += 1;
        }
        if has_changed && !is_reported_for("here") {
            mistakes.push(format!("missed: {command}"));
        }
        if !has_changed && is_reported_for("here") {
            mistakes.push(format!("false alarm: {command}\n{errors}"));
        }
        if after.has_lost_shared_state(&before) && !is_reported_for("linked") {
            mistakes.push(format!("missed in another worktree: {command}"));
        }
    }
    assert!(mistakes.is_empty(), "{}", mistakes.join("\n"));
    assert!(
        0 < changing_count && changing_count < commands.len(),
        "a list needs both commands that change something and ones that don't"
    );
}

#[test]
fn reading() {
    check_list(include_str!("git/reading.txt"));
}

#[test]
fn working_tree() {
    check_list(include_str!("git/working_tree.txt"));
}

#[test]
fn refs() {
    check_list(include_str!("git/refs.txt"));
}

#[test]
fn shell() {
    check_list(include_str!("git/shell.txt"));
}

#[cfg(target_os = "linux")]
#[test]
fn linux() {
    check_list(include_str!("git/linux.txt"));
}
