//! opencode, Gemini CLI and pi. Any of them on the machine is found, so these tests look only in their own home.

use std::os::unix::process::CommandExt;

use crate::world::*;

/// A process that runs a copy of the shell called `executable`, under `name`.
fn program(world: &World, executable: &str, name: &str, arguments: &str) -> StandIn {
    world.sh(&format!("[ -e ~/{executable} ] || cp /bin/sh ~/{executable}")).quiet();
    let mut shell = world.command(world.home.join(executable));
    shell.arg0(name).args(["-s", "--"]).args(arguments.split_whitespace());
    StandIn::start(shell, &world.home)
}

fn own_rows(world: &World) -> Vec<Value> {
    world.sh("ulimit -v 524288; $SQ --json --long --cwd ~").exits(0).rows()
}

#[track_caller]
fn only(world: &World, expected: Value) -> Value {
    let [row] = own_rows(world).try_into().unwrap();
    assert_has(&row, expected);
    row
}

fn chat(world: &World, id: &str, began: i64, rows: &[Value]) {
    world.write(
        ".gemini/projects.json",
        json!({"projects": {world.shop.to_str().unwrap(): "shop"}}).to_string(),
    );
    let header = json!({"sessionId": id, "startTime": iso(began), "kind": "main"});
    world.write_lines(&format!(".gemini/tmp/shop/chats/session-{id}.jsonl"), &[&[header], rows].concat());
}

fn message(kind: &str, content: &str) -> Value {
    json!({"id": "m", "timestamp": iso(0), "type": kind, "content": content})
}

#[test]
fn gemini_is_paired_with_its_chat() {
    let world = World::new();
    chat(&world, "touched-but-old", 9000, &[json!({"$set": {"summary": "old"}})]);
    let mut launcher = program(&world, "node", "node", "/bin/gemini");
    let mut gemini = launcher.child("~/node -s -- --max-old-space-size=1 /bin/gemini");
    let key =
        only(&world, json!({"agent": "gemini", "pid": gemini.pid, "id": null, "status": "unknown"}))["key"]
            .clone();

    let call = |status: &str| {
        merged(
            message("gemini", ""),
            json!({"model": "flash", "toolCalls": [{"name": "write_file", "status": status, "resultDisplay": {"filePath": world.shop.join("a")}}]}),
        )
    };
    for (rows, status) in [
        (vec![message("user", "<session_context>")], "idle"),
        (vec![message("user", "go"), message("info", "an update is available")], "busy"),
        (vec![message("user", "go"), call("scheduled")], "busy"),
        (vec![message("user", "go"), message("info", "Request cancelled.")], "idle"),
        (vec![message("user", "go"), json!({"novel": 1})], "unknown"),
        (vec![message("user", "go"), call("success"), message("gemini", "done")], "idle"),
    ] {
        chat(&world, "own", 0, &rows);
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
    chat(&world, "cleared", -600, &[]);
    only(&world, json!({"id": null, "status": "unknown", "key": key}));
}

#[test]
fn two_that_can_not_be_told_apart_have_no_ids() {
    let world = World::new();
    let _both = [0, 1].map(|_| program(&world, "node", "node", "/bin/gemini"));
    ["a", "b"].iter().for_each(|id| chat(&world, id, 0, &[]));
    assert_eq!(column(&own_rows(&world), "id"), ["null", "null"]);
}

#[test]
fn a_child_that_has_not_yet_become_its_command_is_no_row() {
    let world = World::new();
    world.directory(".gemini");
    let mut gemini = program(&world, "node", "node", "/bin/gemini");
    gemini.sh("mkfifo ~/go; (read line <~/go) &");
    let rows = own_rows(&world);
    gemini.sh("echo >~/go; wait");
    assert_eq!(rows.iter().map(|row| &row["pid"]).collect::<Vec<_>>(), [gemini.pid]);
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
    .map(|(executable, name, arguments)| program(&world, executable, name, arguments));
    let _real = program(&world, "node", "pi", "");
    assert!(own_rows(&world).is_empty(), "nothing is looked for without a data directory");
    for directory in [".gemini", ".pi/agent", ".local/share/opencode"] {
        world.directory(directory);
    }
    only(&world, json!({"agent": "pi"}));
}

#[test]
fn pi_is_inferred_from_outside_and_exact_from_inside() {
    let world = World::new();
    let mut pi = program(&world, "node", "pi", "");
    let session = |id: &str, began, messages: &[Value]| {
        let header = [
            json!({"type": "session", "id": id, "timestamp": iso(began), "cwd": world.shop}),
            json!({"type": "session_info", "name": "cart"}),
        ];
        let rows = messages
            .iter()
            .map(|message| json!({"type": "message", "timestamp": iso(began), "message": message}));
        let slug = world.shop.to_str().unwrap().replace('/', "-");
        world.write_lines(
            &format!(".pi/agent/sessions/-{slug}--/t_{id}.jsonl"),
            &header.into_iter().chain(rows).collect::<Vec<_>>(),
        )
    };
    let write = |id: &str| json!({"type": "toolCall", "id": id, "name": "write", "arguments": {"path": id}});
    let mut messages = vec![
        json!({"role": "user", "content": "go"}),
        json!({"role": "assistant", "stopReason": "toolUse", "model": "m", "content": [write("a"), write("b")]}),
        json!({"role": "toolResult", "toolCallId": "a", "isError": false}),
        json!({"role": "toolResult", "toolCallId": "b", "isError": true}),
    ];
    session("own", 0, &messages);
    only(
        &world,
        json!({"id": "own", "name": "cart", "status": "busy", "paths_written": ["a"], "model": "m", "instruction": "go"}),
    );
    for (reason, status) in [("aborted", "idle"), ("novel", "unknown")] {
        messages.push(json!({"role": "assistant", "stopReason": reason}));
        session("own", 0, &messages);
        only(&world, json!({"status": status}));
    }
    let resumed = session("resumed", 9000, &messages[..1]);
    let answer =
        pi.sh(&format!("PI_SESSION_ID=resumed PI_SESSION_FILE={} $SQ whoami --json", resumed.display()));
    assert_has(&answer.json(), json!({"id": "resumed", "status": "busy", "via": "PI_SESSION_ID"}));
}

#[test]
fn opencode_follows_its_run_in_the_shared_log() {
    let world = World::new();
    let mut opencode = program(&world, "opencode", "opencode", "");
    let start = format!("message=\"creating instance\" directory={}", world.shop.display());
    let mut log = format!("timestamp={0} run=old {start}\ntimestamp={1} run=own {start}\n", iso(600), iso(0));
    for (line, expected) in [
        ("run=old message=loop session.id=ses_other step=0", json!({"id": null, "status": "idle"})),
        (
            "run=own message=created id=ses_a version=1.19.5 parentID=undefined",
            json!({"id": "ses_a", "version": "1.19.5"}),
        ),
        ("run=own message=loop session.id=ses_a step=0", json!({"status": "busy"})),
        ("run=own message=stream modelID=big session.id=ses_a small=false", json!({"model": "big"})),
        ("run=own message=created id=ses_sub parentID=ses_a", json!({"id": "ses_a"})),
        ("run=own message=loop session.id=ses_sub step=0", json!({"id": "ses_a"})),
        ("run=own message=\"exiting loop\" session.id=ses_sub", json!({"status": "busy"})),
        ("run=own message=formatting file=/a.ts", json!({"paths_written": ["/a.ts"]})),
        ("run=own message=cancel session.id=ses_a", json!({"status": "idle"})),
        ("run=own message=\"loop resumed\"", json!({"status": "unknown", "id": "ses_a"})),
    ] {
        log += &format!("timestamp={} level=INFO {line}\n", iso(0));
        world.write(".local/share/opencode/log/opencode.log", &log);
        only(&world, expected);
    }
    assert_has(
        &opencode.sh("OPENCODE_PID=$$ $SQ whoami --json").json(),
        json!({"id": "ses_a", "via": "OPENCODE_PID"}),
    );
    world.sh("truncate -s 4G ~/.local/share/opencode/log/opencode.log").quiet();
    only(&world, json!({"id": null, "status": "unknown", "health": "live"}));
}
