//! Which session the caller is in.

use crate::world::*;

#[test]
fn the_nearest_ancestor_is_the_answer_and_is_listed_as_self() {
    let world = World::new();
    let mut own = world.claude("own", json!({}));
    let other = world.claude("other", json!({}));
    let answer = own.process.sh(&format!(
        "CMUX_CLAUDE_PID={} sh -c '$SQ whoami --json; true'",
        other.process.pid
    ));
    assert_has(
        &answer.quiet().json(),
        json!({"name": "own", "via": "ancestor", "is_self": true, "note": null}),
    );
    assert_eq!(
        own.process
            .sh("$SQ -o name,is_self --sort name --tsv --no-header")
            .stdout,
        "other\tfalse\nown\ttrue\n"
    );
    assert_eq!(
        own.process.sh("$SQ whoami -o id --tsv --no-header").stdout,
        format!("{}\n", own.text("sessionId"))
    );
}

#[test]
fn outside_a_session_it_says_what_was_tried() {
    let world = World::new();
    let mut reused = world.claude("same-directory", json!({"procStart": "1"}));
    world
        .run("whoami")
        .says("no ancestor process is an agent")
        .fails(1, "CLAUDE_PID");
    reused.process.export("CLAUDE_PID", reused.process.pid);
    reused
        .process
        .sh("$SQ whoami")
        .fails(1, "CLAUDE_PID names no running session");
}

#[test]
fn variables_count_in_order_and_disagreement_is_noted() {
    let world = World::new();
    let captain = world.claude(
        "captain",
        json!({"messagingSocketPath": world.socket("squadrant-captain-shop.sock")}),
    );
    let (plain, mut dead) = (
        world.claude("plain", json!({})),
        world.claude("dead", json!({})),
    );
    dead.process.kill();
    let socket = "CLAUDE_CODE_MESSAGING_SOCKET";
    for (variables, name, via, note) in [
        (
            format!(
                "{socket}={} CLAUDE_PID={}",
                captain.text("messagingSocketPath"),
                plain.process.pid
            ),
            "captain",
            socket,
            json!("CLAUDE_PID names another session (plain)"),
        ),
        (
            format!("{socket}=/moved/{}.sock", plain.process.pid),
            "plain",
            socket,
            json!(null),
        ),
        (
            format!(
                "CLAUDE_PID={} CLAUDE_CODE_SESSION_ID={}",
                dead.process.pid,
                plain.text("sessionId")
            ),
            "plain",
            "CLAUDE_CODE_SESSION_ID",
            json!("CLAUDE_PID names no running session"),
        ),
    ] {
        assert_has(
            &world
                .sh(&format!("{variables} $SQ whoami --json"))
                .quiet()
                .json(),
            json!({"name": name, "via": via, "note": note}),
        );
    }
}

#[test]
fn the_ancestor_settles_a_shared_id_and_is_noted_when_overruled() {
    let world = World::new();
    let [mut own, twin] =
        ["own", "twin"].map(|name| world.claude(name, json!({"sessionId": "same"})));
    assert_has(
        &own.process
            .sh("CLAUDE_CODE_SESSION_ID=same $SQ whoami --json")
            .json(),
        json!({"name": "own"}),
    );
    world
        .sh("CLAUDE_CODE_SESSION_ID=same $SQ whoami")
        .fails(1, "names 2 sessions");
    let overruled = own
        .process
        .sh(&format!(
            "CLAUDE_PID={} $SQ whoami --json",
            twin.process.pid
        ))
        .json();
    assert_eq!(overruled["name"], "twin");
    assert!(
        overruled["note"]
            .as_str()
            .unwrap()
            .contains(&format!("pid {}, is another session", own.process.pid))
    );
}

#[test]
fn a_nested_claude_without_a_record_is_never_the_one_around_it() {
    let world = World::new();
    let mut outer = world.claude("outer", json!({}));
    let mut inner = outer.process.child();
    inner.export("CLAUDE_PID", inner.pid);
    inner.export("CLAUDE_CODE_SESSION_ID", "inner");
    inner.export(
        "CLAUDE_CODE_MESSAGING_SOCKET",
        outer.text("messagingSocketPath"),
    );
    let expected = json!({"pid": inner.pid, "id": "inner", "address": null, "via": "CLAUDE_PID", "parent_name": "outer"});
    assert_has(&inner.sh("$SQ whoami --json").quiet().json(), expected);
    assert_eq!(
        inner.sh("$SQ -o name,is_self --tsv --no-header").stdout,
        "outer\tfalse\n"
    );
}

#[test]
fn the_nearest_agent_decides_whose_variables_count() {
    let world = World::new();
    let mut claude = world.claude("outer", json!({}));
    claude.process.export("CLAUDE_PID", claude.process.pid);
    let mut autohand = claude.process.child();
    world.autohand(autohand.pid, "inner", json!({}));
    let expected = json!({"agent": "autohand", "via": "ancestor", "parent": claude.text("sessionId"), "parent_name": "outer", "note": null});
    assert_has(&autohand.sh("$SQ whoami --json").quiet().json(), expected);
}

#[test]
fn other_records_are_not_even_read() {
    let world = World::new();
    let mut outer = world.claude("outer", json!({}));
    let inner = world.claude_in(outer.process.child(), "inner", json!({}));
    world.write(
        ".claude/sessions/2147483647.json",
        "a warning, if it were read",
    );
    outer.process.sh("$SQ whoami").quiet();
    let detached = world
        .sh(&format!(
            "CLAUDE_PID={} $SQ whoami --json",
            inner.process.pid
        ))
        .quiet();
    assert_has(
        &detached.json(),
        json!({"name": "inner", "parent_name": "outer"}),
    );
}
