//! One look at the machine is coherent, and says once what it could not read.

use std::fs;
use std::thread::sleep;
use std::time::Duration;

use crate::world::*;

#[test]
fn a_heartbeat_that_only_grows_older_is_no_change() {
    let world = World::new();
    let process = world.process();
    world.autohand(process.pid, "a", json!({"updatedAt": iso(20)}));
    let watch = world.spawn("watch --json");
    assert_has(&watch.event()["peer"], json!({"health": "stale"}));
    sleep(Duration::from_millis(1100));
    // Once the second has joined, all that the look before it found has been reported.
    let _witnesses = ["first", "second"].map(|name| {
        let witness = world.claude(name, json!({}));
        assert_has(
            &watch.event(),
            json!({"type": "session_peer_joined", "reason": "started"}),
        );
        witness
    });
}

#[test]
fn a_clean_exit_in_the_middle_of_a_look_is_no_death() {
    let world = World::new();
    // A long log widens the gap between the reading of a record and the probing of its process.
    let opencode = opencode::start(&world, "");
    opencode::begin(&world, "a", opencode.started());
    let line = format!(
        "timestamp={} level=INFO run=a message=loop session.id=ses_a step=1\n",
        iso(0)
    );
    append(&opencode::log_path(&world), line.repeat(10_000));
    let sessions: Vec<_> = (0..15)
        .map(|number| world.claude(&number.to_string(), json!({})))
        .collect();
    let watch = world.spawn("watch --json --cwd ~");
    watch.change();
    for (pause, mut claude) in (0..).step_by(3).zip(sessions) {
        claude.update(json!({"status": "shell"}));
        sleep(Duration::from_millis(pause));
        fs::remove_file(&claude.path).unwrap();
        claude.process.kill();
        let left = eventually(|| {
            Some(watch.change()).filter(|event| event["type"] == "session_peer_left")
        });
        assert_has(&left, json!({"reason": "ended"}));
    }
}

#[test]
fn a_bad_log_is_one_warning_whatever_is_asked_of_it() {
    let world = World::new();
    let mut host = codex::start(&world, "--no-daemon");
    let id = codex::hold(&world, &mut host, 1);
    let rollout = codex::rollout(&world, &id, json!({}), &[]);
    fs::remove_file(&rollout).unwrap();
    fs::create_dir(&rollout).unwrap();
    for columns in ["-o name", "-o name,model", "--long"] {
        world
            .run(&format!("--json {columns}"))
            .warns("not a regular file")
            .says(&id);
    }
}

#[test]
#[cfg_attr(windows, ignore = "needs a Unix program")]
fn transcripts_that_can_not_be_read_get_a_warning() {
    let world = World::new();
    let claude = world.claude("cart", json!({}));
    world.transcript(&claude, &[wrote(world.write("shop/cart.rs", ""))]);
    // Root may read anything, so then another user runs a copy that it can reach.
    world
        .sh("cp $SQ ~/squadrant && chmod -R a+rX ~ && chmod 0 ~/.claude/projects")
        .quiet();
    let mut guard = world.command(world.home.join("squadrant"));
    #[cfg(unix)]
    if user_id() == Some(0) {
        use std::os::unix::process::CommandExt;
        const NOBODY: u32 = 65534;
        guard.uid(NOBODY).gid(NOBODY);
    }
    let outcome = Outcome::from(guard.args(["guard", "cart.rs", "--json"]).output().unwrap());
    world.sh("chmod 700 ~/.claude/projects").quiet();
    assert_eq!(
        column(
            &outcome
                .says("permission denied")
                .says("wrote can't be read")
                .exits(0)
                .rows(),
            "kind"
        ),
        ["peer_present"]
    );
}

#[test]
fn a_word_in_a_command_is_no_flag() {
    World::new()
        .run("guard --command claude --tier nope")
        .fails(2, "--tier");
}
