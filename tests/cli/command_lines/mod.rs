//! Lists of command lines that are run for real, so that what each one did judges the guard.
//!
//! A list has one command on each line, in which `⏎` stands for a line break. The commands run on a
//! contributor's machine, as that user. So a command must touch nothing outside the temporary home,
//! must signal no process, and must use no network. One that needs a GNU tool goes in `linux.txt`.

mod generated;
mod git;
mod harm;

use std::fs;

use crate::world::*;

/// Shell functions that every listed command runs with.
const PRELUDE: &str = r#"
# A login shell would run the machine's /etc/profile, which may change to any directory.
bash() { command bash --noprofile "$@"; }
# Without a template, macOS's mktemp ignores TMPDIR.
mktemp() { command mktemp "$@" "$TMPDIR/XXXXXX"; }
# A wrapper that people put before git.
rtk() { "$@"; }
"#;

fn parse_list(list: &str) -> Vec<String> {
    list.lines()
        .filter(|line| !line.starts_with('#'))
        .map(|line| line.replace('⏎', "\n"))
        .collect()
}

/// A world whose repository is `~/code/shop`, with one empty commit. Commands may change all of
/// `~/code`, which [`restore`] puts back.
fn new_world() -> World {
    let mut world = World::new();
    world.shop = world.directory("code/shop");
    world.directory("tmp");
    world.configure_git();
    world.by_hand("git init -q; git commit -q --allow-empty -m start");
    world
}

/// Runs a script in bash, in the repository. The script may fail, but not for lack of a program.
#[track_caller]
fn bash(world: &World, script: &str) -> Outcome {
    let output = world
        .command("/bin/bash")
        .args(["-c", &format!("{PRELUDE}{script}")])
        .env("TMPDIR", world.home.join("tmp"))
        .env("GIT_CEILING_DIRECTORIES", &world.home)
        .env("PYTHONDONTWRITEBYTECODE", "1")
        .output()
        .unwrap();
    let outcome = Outcome {
        code: output.status.code().unwrap(),
        stdout: String::from_utf8_lossy(&output.stdout).into_owned(),
        stderr: String::from_utf8_lossy(&output.stderr).into_owned(),
    };
    assert!(
        !outcome.stderr.contains("command not found"),
        "`{script}` needs a program that is not in /usr/bin or /bin: {}",
        outcome.stderr
    );
    outcome
}

/// The shell line that prints the guard's findings on `command`.
fn guard_line(command: &str) -> String {
    let quoted = shlex::try_quote(command).unwrap();
    format!("exec $SQ guard --yes --json --command {quoted}")
}

/// Keeps a copy of `~/code` for [`restore`].
fn save(world: &World) {
    copy_folder(world, "code", "saved");
}

fn restore(world: &World) {
    fs::remove_dir_all(world.home.join("code")).unwrap();
    copy_folder(world, "saved", "code");
}

/// Copies a folder of the home with its files' times, which both git and the guard go by.
fn copy_folder(world: &World, from: &str, to: &str) {
    let mut cp = world.command("/bin/cp");
    cp.current_dir(&world.home).args(["-a", from, to]);
    Outcome::from(cp.output().unwrap()).quiet();
}
