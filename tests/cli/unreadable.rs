//! A file or folder that can't be read never passes for one that is not there.

use std::path::{Path, PathBuf};

use crate::world::*;

/// The columns are those that don't change with time.
const OF_RUNNING: &[&str] = &[
    "sessions --cwd ~ --tsv --columns agent,id,health,status,instruction,last_reply,paths_written",
    "log --cwd ~ --tsv --columns kind,text",
    "changes --tsv --columns path,agent,id",
];
const OF_ENDED: &[&str] = &[
    "history --cwd ~ --grep kettle --tsv --columns agent,id,last_reply,paths_written",
    "log ID --tsv --columns kind,text",
    "changes --tsv --columns path,agent,id",
];

/// What the agents keep in the home, but for the files that a process has open, which can't be moved unnoticed.
fn their_paths(world: &World, held: &[&str]) -> Vec<PathBuf> {
    let found = world
        .sh("cd; find .[a-z]* ! -name .gitconfig ! -type s ! -name '*-shm' ! -name '*-wal'")
        .exits(0);
    let is_held = |path: &&str| held.iter().any(|part| path.contains(part));
    found
        .stdout
        .lines()
        .filter(|path| !is_held(path))
        .map(|path| world.home.join(path))
        .collect()
}

#[track_caller]
fn assert_no_silent_loss(world: &World, paths: &[impl AsRef<Path>], questions: &[&str], id: &str) {
    let ask = |question: &&str| world.run(&question.replace("ID", id));
    let whole: Vec<_> = questions.iter().map(ask).collect();
    let mut losses = 0;
    for path in paths.iter().map(AsRef::as_ref) {
        let _unreadable = Unreadable::new(world, path);
        for (question, whole) in questions.iter().zip(&whole) {
            let part = ask(question);
            if part.stdout != whole.stdout {
                losses += 1;
                assert!(
                    part.stderr.contains(Unreadable::CAUSE),
                    "{}: {question}: {part:?}",
                    path.display()
                );
            }
        }
    }
    assert!(losses > 0, "no answer rests on these paths");
}

#[test]
#[cfg_attr(windows, ignore = "needs a Unix program")]
fn an_answer_stays_the_same_or_comes_with_a_warning() {
    let held = [
        "thread-writer-locks",
        ".copilot/logs",
        "session/active",
        "kilo/log",
    ];
    for agent in AGENTS {
        let world = World::with_commit(&["a.rs"]);
        let mut talk = world.talk(agent);
        talk.log(Step::Prompt("mend the kettle"))
            .write("a.rs")
            .log(Step::Reply("done"));
        assert_no_silent_loss(&world, &their_paths(&world, &held), OF_RUNNING, &talk.id);
        talk.exit();
        assert_no_silent_loss(&world, &their_paths(&world, &[]), OF_ENDED, &talk.id);
    }
}

#[test]
fn so_does_one_that_rests_on_a_sub_agent() {
    let world = World::with_commit(&["a.rs"]);
    let mut talk = world.talk("claude");
    let (folder, file) = (
        talk.log.with_extension("").join("subagents"),
        world.write("shop/a.rs", "new"),
    );
    talk.log(Step::Prompt("mend the kettle"));
    std::fs::create_dir_all(&folder).unwrap();
    let log = folder.join("agent-1.jsonl");
    append(
        &log,
        lines(&[merged(wrote(&file), json!({"timestamp": iso(0)}))]),
    );
    assert_no_silent_loss(&world, &[&folder, &log], OF_RUNNING, &talk.id);
    talk.exit();
    assert_no_silent_loss(&world, &[&folder, &log], OF_ENDED, &talk.id);
}
