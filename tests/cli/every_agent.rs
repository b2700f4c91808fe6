//! What holds for every agent that has a log.

use crate::world::*;

#[test]
fn a_turn_shows_its_prompt_its_call_its_writes_and_its_reply() {
    for agent in AGENTS {
        let world = World::new();
        let mut talk = world.talk(agent);
        let shows = |expected| {
            assert_has(
                &world.own_rows("")[0],
                merged(json!({"agent": agent}), expected),
            )
        };
        let (written, refused) = (world.shop.join("a.rs"), world.shop.join("refused.rs"));
        talk.log(Step::Prompt("fix\nit"));
        for (tool, succeeded) in [
            (Tool::Write(&written, "x"), true),
            (Tool::Write(&refused, "x"), false),
        ] {
            talk.log(Step::Call(tool))
                .log(Step::Result(tool, succeeded));
        }
        let shell = Tool::Shell("echo >b.rs");
        talk.log(Step::Call(shell));
        shows(json!({"id": talk.id, "instruction": "fix it", "command": "echo >b.rs"}));
        talk.log(Step::Result(shell, true)).log(Step::Reply("done"));
        shows(json!({"status": "idle", "last_reply": "done"}));
        let mut paths: Vec<String> =
            serde_json::from_value(world.own_rows("")[0]["paths_written"].take()).unwrap();
        paths.sort();
        let named = if has_bash(agent) { 2 } else { 1 };
        assert_eq!(paths, ["a.rs", "b.rs"][..named], "{agent}");
    }
}

#[test]
fn a_session_that_has_exited_is_in_the_history_with_its_writes_and_its_line() {
    for agent in AGENTS {
        let world = World::new();
        let (mut talk, path) = (world.talk(agent), world.shop.join("a.rs"));
        let write = Tool::Write(&path, "x");
        talk.log(Step::Prompt("go"))
            .log(Step::Call(write))
            .log(Step::Result(write, true))
            .log(Step::Reply("done"));
        let history = || world.run("history --long --json").exits(0).rows();
        assert!(history().is_empty(), "{agent}");
        talk.exit();
        let row = &history().pop().expect(agent);
        assert_has(
            row,
            json!({"agent": agent, "id": talk.id, "instruction": "go", "paths_written": ["a.rs"]}),
        );
        assert!(
            row["resume_command"]
                .as_str()
                .unwrap()
                .trim_end_matches(" }")
                .ends_with(&talk.id),
            "{row}"
        );
    }
}

#[test]
#[cfg_attr(windows, ignore = "needs a signal")]
fn check_sees_the_failure_of_a_run_that_exits_at_once() {
    for agent in AGENTS {
        let world = World::new();
        let mut talk = world.talk(agent);
        talk.log(Step::Prompt("go"));
        let wait = world.spawn_settled(&format!("wait {} --check --json", talk.id));
        // While the wait is stopped, it can't see the session between its failure and its exit.
        let waiter = wait.child.id();
        send_signal(waiter, "SIGSTOP");
        talk.log(Step::Failure("400 no credit")).exit();
        send_signal(waiter, "SIGCONT");
        let outcome = wait.outcome();
        assert!(
            outcome.code == 6 && outcome.stderr.contains("failed: 400 no credit"),
            "{agent}: {outcome:?}"
        );
    }
}
