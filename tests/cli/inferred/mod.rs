//! opencode, Gemini CLI and pi. Any of them on the machine is found, so these tests look only in their own home.

mod database;
mod switches;
mod waiting;

use crate::world::gemini::{chat, message};
use crate::world::*;

#[track_caller]
fn only(world: &World, expected: Value) -> Value {
    let [row] = world.own_rows("").try_into().unwrap();
    assert_has(&row, expected);
    row
}

#[test]
fn gemini_is_paired_with_its_chat() {
    let world = World::new();
    chat(
        &world,
        "touched-but-old",
        time(9000),
        &[json!({"$set": {"summary": "old"}})],
    );
    let mut launcher = gemini::start(&world, "");
    let mut gemini = launcher.child_program("node", "node --max-old-space-size=1 /bin/gemini");
    let key = only(
        &world,
        json!({"agent": "gemini", "pid": gemini.pid, "id": null, "status": "unknown"}),
    )["key"]
        .clone();

    let call = |status: &str| {
        merged(
            message("gemini", ""),
            json!({"model": "flash", "toolCalls": [{"name": "write_file", "status": status, "resultDisplay": {"filePath": world.shop.join("a")}}]}),
        )
    };
    for (rows, status) in [
        (vec![message("user", "<session_context>")], "idle"),
        (
            vec![
                message("user", "go"),
                message("info", "an update is available"),
            ],
            "busy",
        ),
        (vec![message("user", "go"), call("scheduled")], "busy"),
        (
            vec![message("user", "go"), message("info", "Request cancelled.")],
            "idle",
        ),
        (vec![message("user", "go"), json!({"novel": 1})], "unknown"),
        (
            vec![
                message("user", "go"),
                call("success"),
                message("gemini", "done"),
            ],
            "idle",
        ),
    ] {
        chat(&world, "own", gemini.started(), &rows);
        only(&world, json!({"id": "own", "status": status, "key": key}));
    }
    only(
        &world,
        json!({"paths_written": ["a"], "model": "flash", "instruction": "go", "note": "id inferred from its directory and start time"}),
    );
    assert_has(
        &gemini.sh("$SQ whoami --json").json(),
        json!({"id": "own", "via": "ancestor", "parent": null}),
    );
    chat(&world, "cleared", time(-600), &[]);
    only(&world, json!({"id": null, "status": "unknown", "key": key}));
}

#[test]
fn two_that_can_not_be_told_apart_have_no_ids() {
    let world = World::new();
    let both = [0, 1].map(|_| gemini::start(&world, ""));
    for id in ["a", "b"] {
        chat(&world, id, both[1].started(), &[]);
    }
    assert_eq!(column(&world.own_rows(""), "id"), ["null", "null"]);
}

#[test]
#[cfg_attr(windows, ignore = "needs fork")]
fn a_child_that_has_not_yet_become_its_command_is_no_row() {
    let world = World::new();
    let mut gemini = gemini::start(&world, "");
    gemini.fork();
    let rows = world.own_rows("");
    assert_eq!(
        rows.iter().map(|row| &row["pid"]).collect::<Vec<_>>(),
        [gemini.pid]
    );
}

#[test]
fn lookalikes_and_utilities_are_no_rows() {
    let world = World::new();
    let _processes = [
        ("vim", "vim", "gemini.md"),
        ("vim", "vim", "gemini"),
        ("node", "node", "serve.js gemini"),
        ("node", "node", "/bin/gemini mcp list"),
        ("node", "node", "/bin/gemini --version"),
        ("pi", "pi", "314"),
        ("opencode", "opencode", "attach url"),
        ("opencode", "opencode", "serve"),
        ("opencode", "opencode", "-m x session list"),
    ]
    .map(|(executable, name, arguments)| world.program(executable, &format!("{name} {arguments}")));
    let _real = pi::process(&world);
    assert!(
        world.own_rows("").is_empty(),
        "nothing is looked for without a data directory"
    );
    for directory in [".gemini", ".pi/agent", ".local/share/opencode"] {
        world.directory(directory);
    }
    only(&world, json!({"agent": "pi"}));
}

#[test]
fn pi_is_inferred_from_outside_and_exact_from_inside() {
    let world = World::new();
    let mut pi = pi::start(&world);
    let started = pi.started();
    let session = |id: &str, began, messages: &[Value]| {
        let mut rows = vec![json!({"type": "session_info", "name": "cart"})];
        rows.extend(
            messages
                .iter()
                .map(|message| pi::message(began, message.clone())),
        );
        pi::session(&world, id, began, &rows)
    };
    let write = |id: &str| json!({"type": "toolCall", "id": id, "name": "write", "arguments": {"path": id}});
    let mut messages = vec![
        json!({"role": "user", "content": "go"}),
        json!({"role": "assistant", "stopReason": "toolUse", "model": "m", "content": [write("a"), write("b")]}),
        json!({"role": "toolResult", "toolCallId": "a", "isError": false}),
        json!({"role": "toolResult", "toolCallId": "b", "isError": true}),
    ];
    session("own", started, &messages);
    only(
        &world,
        json!({"id": "own", "name": "cart", "status": "busy", "paths_written": ["a"], "model": "m", "instruction": "go"}),
    );
    for (reason, status) in [("aborted", "idle"), ("novel", "unknown")] {
        messages.push(json!({"role": "assistant", "stopReason": reason}));
        session("own", started, &messages);
        only(&world, json!({"status": status}));
    }
    let resumed = session("resumed", time(9000), &messages[..1]);
    let answer = pi.sh(&format!(
        "PI_SESSION_ID=resumed PI_SESSION_FILE={} $SQ whoami --json",
        resumed.display()
    ));
    assert_has(
        &answer.json(),
        json!({"id": "resumed", "status": "busy", "via": "PI_SESSION_ID"}),
    );
}

#[test]
fn opencode_follows_its_run_in_the_shared_log() {
    let world = World::new();
    let mut opencode = opencode::start(&world, "");
    opencode::begin(&world, "old", time(600));
    opencode::begin(&world, "own", opencode.started());
    for (line, expected) in [
        (
            "run=old message=loop session.id=ses_other step=0",
            json!({"id": null, "status": "idle"}),
        ),
        (
            "run=own message=created id=ses_a version=1.19.5 parentID=undefined",
            json!({"id": "ses_a", "version": "1.19.5"}),
        ),
        (
            "run=own message=loop session.id=ses_a step=0",
            json!({"status": "busy"}),
        ),
        (
            "run=own message=stream modelID=big session.id=ses_a small=false",
            json!({"model": "big"}),
        ),
        (
            "run=own message=created id=ses_sub parentID=ses_a",
            json!({"id": "ses_a"}),
        ),
        (
            "run=own message=loop session.id=ses_sub step=0",
            json!({"id": "ses_a"}),
        ),
        (
            "run=own message=\"exiting loop\" session.id=ses_sub",
            json!({"status": "busy"}),
        ),
        (
            "run=own message=formatting file=/a.ts",
            json!({"paths_written": [rooted("/a.ts")]}),
        ),
        (
            "run=own message=cancel session.id=ses_a",
            json!({"status": "idle"}),
        ),
        (
            "run=own message=\"loop resumed\"",
            json!({"status": "unknown", "id": "ses_a"}),
        ),
    ] {
        opencode::log(&world, line);
        only(&world, expected);
    }
    opencode.export("OPENCODE_PID", opencode.pid);
    assert_has(
        &opencode.sh("$SQ whoami --json").json(),
        json!({"id": "ses_a", "via": "OPENCODE_PID"}),
    );
    huge(&opencode::log_path(&world));
    let listing = world
        .process()
        .sh_within(MEMORY_CAP, "$SQ --json --long --cwd ~")
        .exits(0);
    let [row] = listing.rows().try_into().unwrap();
    assert_has(
        &row,
        json!({"id": null, "status": "unknown", "health": "live"}),
    );
}

#[test]
fn gemini_is_found_in_the_folder_of_its_sandbox() {
    let world = World::new();
    let process = gemini::start(&world, "");
    gemini::chat(&world, "boxed", process.started(), &[]);
    std::fs::rename(
        world.home.join(".gemini"),
        world.directory(".cache").join(".gemini"),
    )
    .unwrap();
    world.directory(".gemini");
    assert_has(&world.rows_of(&process)[0], json!({"id": "boxed"}));
}
