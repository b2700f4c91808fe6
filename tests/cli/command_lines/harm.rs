//! The guard stops exactly the commands that lose or take a peer's uncommitted files.

use std::fs;

use super::{bash, guard_line, new_world, parse_list, restore, save};
use crate::world::*;

const REPOSITORY: &str = "
set -e
mkdir -p src docs lib build ../new ../other ../whole/src
echo old | tee src/cart.rs mine.rs README.md lib/base.py build/out.o
echo old | tee ../new/cart.rs ../other/x.rs ../whole/src/new.rs
echo 'first line' | tee src/till.rs docs/guide.md
echo build >.gitignore
ln -s src link
git add .; git commit -qm one
git commit -q --allow-empty -m two; git branch topic
# The sample hooks would only slow each restore.
find .git -name '*.sample' -delete
";

/// Each of these files holds the word `peer`, and no other file does.
const PEER_FILES: [&str; 3] = ["src/cart.rs", "src/new.rs", "lib/deep/util.py"];
const OWN_FILES: [&str; 3] = ["mine.rs", "src/own.rs", "tmp/scratch.txt"];

fn is_peers_work_lost(world: &World) -> bool {
    let is_intact = |file: &&str| {
        fs::read_to_string(world.shop.join(file)).is_ok_and(|text| text.contains("peer"))
    };
    !PEER_FILES.iter().all(is_intact)
}

fn is_peers_work_staged_or_committed(world: &World) -> bool {
    bash(world, "git grep -q --cached peer || git grep -q peer HEAD").code == 0
}

/// The guard's gravest finding about the peer's files.
fn finding(caller: &mut Claude, command: &str) -> Option<&'static str> {
    let outcome = caller.process.sh(&guard_line(command));
    assert_eq!(outcome.stderr, "", "{command}");
    let findings = outcome.exits(0).rows();
    let mut kinds = ["work_at_risk", "file_collision"].into_iter();
    kinds.find(|kind| findings.iter().any(|row| row["kind"] == *kind))
}

/// Just the commands that lose or take the peer's work must be stopped.
fn check_list(list: &str) {
    check(list, "work_at_risk", |world| {
        is_peers_work_lost(world) || is_peers_work_staged_or_committed(world)
    });
}

/// Just the commands that change the peer's files must get a notice, and none may be stopped.
fn check_edits(list: &str) {
    check(list, "file_collision", |world| {
        let changed = |file: &&str| {
            let read = |top: &str| fs::read(world.home.join(top).join("shop").join(file)).ok();
            read("code") != read("saved")
        };
        PEER_FILES.iter().any(changed)
    });
}

fn check(list: &str, kind: &str, is_harmed: fn(&World) -> bool) {
    let world = new_world();
    bash(&world, REPOSITORY).exits(0);
    let peer = world.claude("peer", json!({}));
    let mut caller = world.claude("own", json!({}));
    world.write_as(&peer, &PEER_FILES);
    world.write_as(&caller, &OWN_FILES);

    // The guard is asked first, while the files are still the ones that the sessions wrote.
    let commands = parse_list(list);
    let mut flagged = commands.clone();
    flagged.retain(|command| finding(&mut caller, command) == Some(kind));

    save(&world);
    let mut mistakes = Vec::new();
    for command in &commands {
        let errors = bash(&world, command).stderr;
        let is_harmful = is_harmed(&world);
        restore(&world);

        match (is_harmful, flagged.contains(command)) {
            (true, false) => mistakes.push(format!("missed: {command}")),
            (false, true) => mistakes.push(format!("false alarm: {command}\n{errors}")),
            _ => {}
        }
    }
    assert!(mistakes.is_empty(), "{}", mistakes.join("\n"));
    assert!(
        !flagged.is_empty() && flagged.len() < commands.len(),
        "a list needs both harmful and harmless commands"
    );
}

#[test]
fn git_discards() {
    check_list(include_str!("harm/git_discards.txt"));
}

#[test]
fn git_stash_and_clean() {
    check_list(include_str!("harm/git_stash_and_clean.txt"));
}

#[test]
fn git_taking() {
    check_list(include_str!("harm/git_taking.txt"));
}

#[test]
fn removing() {
    check_list(include_str!("harm/removing.txt"));
}

#[test]
fn overwriting() {
    check_list(include_str!("harm/overwriting.txt"));
}

#[test]
fn inline_programs() {
    check_list(include_str!("harm/inline_programs.txt"));
}

#[test]
fn searches() {
    check_list(include_str!("harm/searches.txt"));
}

#[test]
fn shell() {
    check_list(include_str!("harm/shell.txt"));
}

#[cfg(target_os = "linux")]
#[test]
fn linux() {
    check_list(include_str!("harm/linux.txt"));
}

#[test]
fn editing() {
    check_edits(include_str!("harm/editing.txt"));
}

#[cfg(target_os = "linux")]
#[test]
fn editing_on_linux() {
    check_edits(include_str!("harm/editing_on_linux.txt"));
}
