//! opencode's exact ids, and what its database adds to its log.

use std::fs;

use crate::world::opencode::{Database, log};
use crate::world::*;

#[track_caller]
fn only(world: &World, expected: Value) {
    let [row] = world.own_rows("").try_into().unwrap();
    assert_has(&row, expected);
}

/// A process whose session `ses_a` is in its first turn.
fn busy(world: &World) -> (StandIn, Database) {
    let process = opencode::start(world, "");
    opencode::begin(world, "own", process.started());
    log(world, "run=own message=loop session.id=ses_a step=0");
    let database = Database::new(world, "Fix the cart");
    database.message("ses_a", 1, json!({"role": "user"}), &[text("fix it")]);
    (process, database)
}

fn text(words: &str) -> Value {
    json!({"type": "text", "text": words})
}

fn unfinished() -> Value {
    json!({"role": "assistant", "modelID": "big", "time": {"created": ago(0)}})
}

fn finished(fields: Value) -> Value {
    merged(
        merged(
            unfinished(),
            json!({"finish": "stop", "time": {"completed": ago(0)}}),
        ),
        fields,
    )
}

fn call(tool: &str, input: Value, state: Value) -> Value {
    let running = json!({"status": "running", "input": input, "time": {"start": ago(1)}});
    json!({"type": "tool", "tool": tool, "callID": tool, "state": merged(running, state)})
}

#[test]
#[cfg(unix)]
fn two_in_one_directory_are_told_apart_by_what_each_wrote() {
    let world = World::new();
    let mut both = [0, 1].map(|_| opencode::start(&world, ""));
    for message in [
        format!("\"creating instance\" directory={}", world.shop.display()),
        "loop step=0".into(),
    ] {
        for process in &mut both {
            let line = format!(
                "timestamp={} run={1} message={message} session.id=ses_{1}\n",
                iso(0),
                process.pid
            );
            process.append(&opencode::log_path(&world), &line);
        }
    }
    for process in &both {
        assert_has(
            &world.rows_of(process)[0],
            json!({"id": format!("ses_{}", process.pid), "inferred": []}),
        );
    }
}

#[test]
fn a_resumed_session_is_known_before_its_first_prompt() {
    let world = World::new();
    let process = opencode::start(&world, "-s ses_a");
    opencode::begin(&world, "own", process.started());
    let _database = Database::new(&world, "Fix the cart");
    only(
        &world,
        json!({"id": "ses_a", "name": "Fix the cart", "status": "idle", "inferred": ["id"]}),
    );
    log(&world, "run=own message=loop session.id=ses_b step=0");
    only(&world, json!({"id": "ses_b", "name": "shop"}));
}

#[test]
fn the_database_has_what_was_said_and_counted() {
    let world = World::new();
    let (_process, database) = busy(&world);
    let pasted = merged(text("password=dummy"), json!({"synthetic": true}));
    database.message(
        "ses_a",
        1,
        json!({"role": "user"}),
        &[text("explain @db.conf"), pasted],
    );
    let tokens = json!({"input": 400, "output": 50, "cache": {"read": 50}});
    database.message(
        "ses_a",
        2,
        finished(json!({"tokens": tokens})),
        &[text("Shall I go on?")],
    );
    log(&world, "run=own message=\"exiting loop\" session.id=ses_a");
    let said = json!({"instruction": "explain @db.conf", "last_reply": "Shall I go on?", "context_tokens": 500});
    only(
        &world,
        merged(
            said.clone(),
            json!({"name": "Fix the cart", "total_tokens": 999, "model": "big"}),
        ),
    );

    let models = |size: u32| json!({"local": {"models": {"big": {"limit": {"context": size}}}}});
    world.write(".cache/opencode/models.json", models(1000).to_string());
    only(&world, json!({"context_window": 1000, "context_left": 50}));
    world.write(
        "shop/opencode.jsonc",
        format!("{{ /* a */ \"provider\": {}, // ours\n}}", models(2000)),
    );
    only(&world, json!({"context_window": 2000, "context_left": 75}));

    database.message(
        "ses_a",
        3,
        json!({"role": "user"}),
        &[json!({"type": "compaction"})],
    );
    database.message(
        "ses_a",
        4,
        finished(json!({"summary": true, "tokens": tokens})),
        &[text("A summary.")],
    );
    only(
        &world,
        json!({"context_tokens": null, "last_reply": "Shall I go on?", "instruction": "explain @db.conf"}),
    );
    database
        .connection
        .execute(
            "UPDATE session SET revert = ?",
            [r#"{"messageID":"msg_003"}"#],
        )
        .unwrap();
    only(&world, said);
}

#[test]
fn a_failure_has_its_http_status() {
    let world = World::new();
    let (_process, database) = busy(&world);
    log(
        &world,
        "run=own message=\"stream error\" session.id=ses_a small=false error.error=\"slow down\"",
    );
    only(
        &world,
        json!({"status": "busy", "error": "retrying: slow down"}),
    );
    let error = json!({"name": "APIError", "data": {"message": "slow down", "statusCode": 429}});
    database.message("ses_a", 2, finished(json!({"error": error})), &[]);
    log(
        &world,
        "run=own message=process session.id=ses_a error=\"slow down\"",
    );
    only(&world, json!({"status": "idle", "error": "429 slow down"}));
}

#[test]
fn the_database_has_the_answer_to_a_request_for_approval() {
    let world = World::new();
    let (_process, database) = busy(&world);
    let bash = |state| [call("bash", json!({"command": "make && rm x"}), state)];
    database.message("ses_a", 2, unfinished(), &bash(json!({"metadata": {}})));
    only(
        &world,
        json!({"status": "busy", "tool": "bash", "command": "make && rm x"}),
    );

    log(
        &world,
        r#"run=own message=asking id=per_1 permission=bash patterns="[\"rm x\"]""#,
    );
    // The call is stored a moment after it has asked.
    database.message(
        "ses_a",
        2,
        unfinished(),
        &bash(json!({"time": {"start": ago(0) + 20}})),
    );
    eventually(|| (world.own_rows("")[0]["status"] == "waiting").then_some(()));
    only(
        &world,
        json!({"status": "waiting", "waiting_for": "permission prompt", "asking": "bash: make && rm x"}),
    );
    let noted =
        json!({"time": {"start": ago(0) - 60_000}, "metadata": {"approval": {"source": "global"}}});
    database.message("ses_a", 2, unfinished(), &bash(noted));
    only(&world, json!({"status": "waiting"}));
    database.message(
        "ses_a",
        2,
        unfinished(),
        &bash(json!({"metadata": {"output": ""}})),
    );
    only(
        &world,
        json!({"status": "busy", "asking": null, "command": "make && rm x"}),
    );

    let refusal = json!({"status": "error", "error": "The user rejected permission to use this specific tool call."});
    database.message(
        "ses_a",
        2,
        finished(json!({"finish": "tool-calls", "time": {"completed": ago(-1)}})),
        &bash(refusal),
    );
    only(
        &world,
        json!({"status": "idle", "error": null, "command": null}),
    );
}

#[test]
fn a_sub_agents_question_is_the_sessions() {
    let world = World::new();
    let (_process, database) = busy(&world);
    database.session("ses_sub", "sub");
    database.message(
        "ses_a",
        2,
        unfinished(),
        &[call(
            "task",
            json!({}),
            json!({"metadata": {"sessionId": "ses_sub"}}),
        )],
    );
    let question = call(
        "question",
        json!({"questions": [{"question": "Which colour?"}]}),
        json!({}),
    );
    database.message("ses_sub", 3, unfinished(), &[question]);
    for line in [
        "created id=ses_sub parentID=ses_a",
        "asking id=que_1",
        "loop session.id=ses_sub step=1",
    ] {
        log(&world, &format!("run=own message={line}"));
    }
    only(
        &world,
        json!({"id": "ses_a", "status": "waiting", "waiting_for": "input needed", "asking": "Which colour?"}),
    );
}

#[test]
fn a_bad_database_costs_one_warning_and_only_if_it_is_needed() {
    let world = World::new();
    let (mut process, Database { path, connection }) = busy(&world);
    drop(connection);
    huge(&path);
    let listing = world
        .process()
        .sh_within(MEMORY_CAP, "$SQ --json --long --cwd ~")
        .quiet();
    assert_has(
        &listing.rows()[0],
        json!({"name": "Fix the cart", "instruction": "fix it"}),
    );

    fs::write(&path, "anything else ".repeat(99)).unwrap();
    let listing = world
        .run("--json --long --cwd ~")
        .warns("opencode.db: not an SQLite database");
    assert_has(
        &listing.rows()[0],
        json!({"id": "ses_a", "status": "busy", "instruction": null}),
    );
    // A server on this machine that has no log open is taken to use the caller's database, and needs it.
    // So the caller gets an empty data directory, and finds this session by its open log.
    process.open(&opencode::log_path(&world));
    world.directory("other/opencode");
    process.export("XDG_DATA_HOME", world.path("other").display());
    let own = process.sh("$SQ whoami --json -o id,status").quiet();
    assert!(own.stdout.contains("ses_a"), "{own:?}");
}
