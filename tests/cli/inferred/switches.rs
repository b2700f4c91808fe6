//! Gemini CLI and pi keep their ids as they move between sessions, and never take a finished run's.

use jiff::{SignedDuration, Timestamp};

use crate::world::gemini::{chat, message};
use crate::world::*;

/// An agent that draws on a terminal, with the shell that holds that.
fn in_terminal(world: &World, command_line: &str) -> [StandIn; 2] {
    let mut shell = world.process();
    let terminal = shell.take_terminal();
    let mut agent = shell.child_program("node", command_line);
    agent.open(terminal.as_ref());
    [agent, shell]
}

fn after(process: &StandIn, milliseconds: i64) -> Timestamp {
    process.started() + SignedDuration::from_millis(milliseconds)
}

#[track_caller]
fn has_id(world: &World, process: &StandIn, id: Option<&str>) {
    assert_has(&world.rows_of(process)[0], json!({"id": id}));
}

fn gemini_turn(prompt: &str, time: Timestamp) -> [Value; 2] {
    [message("user", prompt), message("gemini", "done")]
        .map(|row| merged(row, json!({"timestamp": time.to_string()})))
}

#[test]
#[cfg_attr(windows, ignore = "needs a terminal device")]
fn gemini_is_followed_by_what_was_typed() {
    let world = World::new();
    world.directory(".gemini");
    let [agent, _shell] = in_terminal(&world, "node /bin/gemini");
    let at = |tenths: i64| after(&agent, tenths * 100);
    let mut inputs = Vec::new();
    let mut typed = |text: &str, tenths| {
        inputs.push(
            json!({"sessionId": "first", "message": text, "timestamp": at(tenths).to_string()}),
        );
        world.write(".gemini/tmp/shop/logs.json", json!(inputs).to_string());
    };
    typed("go", 1);
    chat(&world, "first", at(0), &gemini_turn("go", at(2)));
    chat(&world, "one-shot", at(3), &gemini_turn("go", at(4)));
    has_id(&world, &agent, Some("first"));

    typed("/clear", 5);
    has_id(&world, &agent, None);
    chat(&world, "cleared", at(6), &[]);
    has_id(&world, &agent, Some("cleared"));

    typed("/resume", 7);
    let mut old = gemini_turn("long ago", time(9000)).to_vec();
    old.extend([
        json!({"$set": {"sessionId": "old"}}),
        json!({"$set": {"lastUpdated": at(8).to_string()}}),
    ]);
    chat(&world, "old", time(9000), &old);
    has_id(&world, &agent, Some("old"));
    typed("go on", 9);
    old.extend(gemini_turn("go on", at(10)));
    chat(&world, "old", time(9000), &old);
    has_id(&world, &agent, Some("old"));
}

#[test]
#[cfg_attr(windows, ignore = "needs a terminal device")]
fn a_gemini_chat_that_lost_its_header_is_known_by_its_name() {
    let world = World::new();
    world.directory(".gemini");
    let [agent, _shell] = in_terminal(&world, "node /bin/gemini");
    let input = json!({"sessionId": "0123abcd-rest", "message": "go", "timestamp": after(&agent, 100).to_string()});
    world.write(".gemini/tmp/shop/logs.json", json!([input]).to_string());
    let path = chat(&world, "0123abcd", agent.started(), &[]);
    std::fs::write(path, lines(&gemini_turn("go", after(&agent, 200)))).unwrap();
    has_id(&world, &agent, Some("0123abcd-rest"));
}

/// A session with one turn, whose prompt came `pause` milliseconds after it was ready.
fn pi_session(world: &World, id: &str, began: Timestamp, pause: i64) {
    let prompted = began + SignedDuration::from_millis(pause);
    let ready = json!({"type": "model_change", "timestamp": began.to_string()});
    let turn = [
        json!({"role": "user", "content": "go"}),
        json!({"role": "assistant", "stopReason": "stop"}),
    ];
    let [prompt, reply] = turn.map(|message| pi::message(prompted, message));
    pi::session(world, id, began, &[ready, prompt, reply]);
}

#[test]
#[cfg_attr(windows, ignore = "needs a terminal device")]
fn pi_is_followed_by_the_counter_in_its_ids() {
    let world = World::new();
    world.directory(".pi/agent");
    let [agent, _shell] = in_terminal(&world, "pi");
    pi_session(
        &world,
        "019b0000-0001-7fff-8fff-000000000000",
        after(&agent, 100),
        30,
    );
    has_id(&world, &agent, None);
    for (id, began) in [
        ("019b0000-0002-7aaa-8aaa-000000000001", 0),
        ("019b0000-0003-7aaa-8aaa-000000000002", 1000),
    ] {
        pi_session(&world, id, after(&agent, began), 900);
        has_id(&world, &agent, Some(id));
    }
    pi_session(
        &world,
        "019b0000-0004-7eee-8eee-000000000000",
        after(&agent, 2000),
        30,
    );
    has_id(&world, &agent, Some("019b0000-0003-7aaa-8aaa-000000000002"));
}
