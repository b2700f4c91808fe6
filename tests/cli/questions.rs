//! A session whose last reply ends with a question needs the user.

use crate::world::*;

#[test]
fn every_agent_has_a_question_only_until_it_is_answered() {
    for agent in AGENTS {
        let world = World::new();
        let mut talk = world.at_work(agent);
        let row = |id: &str| {
            let rows = world.own_rows("");
            rows.into_iter().find(|row| row["id"] == id).unwrap()
        };
        let long_reply = format!("{}\n\nShall I push?", "It works. ".repeat(99));
        talk.log(Step::Reply(&long_reply));
        assert_has(
            &row(&talk.id),
            json!({"agent": agent, "status": "idle", "question": "Shall I push?"}),
        );
        talk.log(Step::Prompt("yes"));
        assert_has(&row(&talk.id), json!({"agent": agent, "question": null}));
        talk.log(Step::Reply("Pushed."));
        assert_has(&row(&talk.id), json!({"agent": agent, "question": null}));
    }
}

#[test]
fn the_table_and_the_summary_show_it_while_the_session_runs() {
    let world = World::new();
    let mut talk = world.at_work("claude");
    talk.log(Step::Reply("Done. Shall I push?"));
    assert!(world.run("").quiet().stdout.contains("Shall I push?"));
    let _other = world.claude("other", json!({"status": "busy"}));
    assert_eq!(world.run("--status asked --count").quiet().stdout, "1\n");
    assert_eq!(world.run("summary").quiet().stdout, "1 asked, 1 busy\n");
    assert_has(
        &world.run("summary --json").json(),
        json!({"asked": 1, "idle": 1, "waiting": 0, "total": 2}),
    );
    talk.exit();
    assert_eq!(world.rows("--since 1h")[0]["question"], Value::Null);
}

#[test]
fn watch_reports_the_turns_that_end_with_one() {
    let world = World::new();
    let mut talk = world.at_work("claude");
    let asked = world.spawn_settled("watch --on asked --template '{transition} {question}'");
    let finished = world.spawn_settled("watch --on finished --template '{transition}'");
    talk.log(Step::Reply("Shall I push?"));
    assert_eq!(asked.line(), "asked Shall I push?");
    assert_eq!(finished.line(), "finished");
}

#[test]
fn a_cancelled_call_takes_no_words_back_and_a_rewound_turn_does() {
    let world = World::new();
    let mut talk = world.at_work("gemini");
    talk.log(Step::Reply("Done."))
        .log(Step::Prompt("reset"))
        .log(Step::Call(Tool::Shell("git reset")));
    // The messages are numbered from `c1`, so these are the call and the prompt before it.
    for (point, instruction) in [("c4", "reset"), ("c3", "go")] {
        append(&talk.log, lines(&[json!({"$rewindTo": point})]));
        assert_has(
            &world.own_rows("")[0],
            json!({"instruction": instruction, "last_reply": "Done."}),
        );
    }
}
