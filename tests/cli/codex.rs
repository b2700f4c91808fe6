//! Codex's locks and rollouts. Any Codex on the machine is found, so these tests look only at their own threads.

use std::os::unix::process::CommandExt;
use std::path::PathBuf;

use crate::world::*;

fn codex(world: &World, arguments: &str) -> StandIn {
    world.directory(".codex/thread-writer-locks");
    let mut shell = world.command("/bin/sh");
    shell.arg0("codex").args(["-s", "--"]).args(arguments.split_whitespace());
    StandIn::start(shell, &world.home)
}

/// Opens and locks a new thread's file in `host`, and returns the thread's id.
fn hold(host: &mut StandIn, descriptor: u32) -> String {
    let id = format!("019b0000-0000-7000-8000-{:011}{descriptor}", host.pid);
    host.sh(&format!("exec {descriptor}>~/.codex/thread-writer-locks/{id}.lock; flock {descriptor}")).quiet();
    id
}

fn event(kind: &str, fields: Value) -> Value {
    json!({"timestamp": iso(0), "type": "event_msg", "payload": merged(json!({"type": kind}), fields)})
}

fn rollout(world: &World, id: &str, meta: Value, rows: &[Value]) -> PathBuf {
    let meta = merged(
        json!({"id": id, "cwd": world.shop, "cli_version": "0.177.3", "base_instructions": "x".repeat(22_000)}),
        meta,
    );
    let rows = [&[json!({"type": "session_meta", "payload": meta})], rows].concat();
    world.write_lines(&format!(".codex/sessions/2025/12/09/rollout-2025-12-09T00-00-00-{id}.jsonl"), &rows)
}

fn rows_of(world: &World, host: &StandIn) -> Vec<Value> {
    world.run("--json --long --sort id").rows().into_iter().filter(|row| row["pid"] == host.pid).collect()
}

#[test]
fn a_daemon_has_a_row_for_each_held_lock() {
    let world = World::new();
    let mut daemon = codex(&world, "app-server --managed-daemon");
    let [root, sub, fresh] = [3, 4, 5].map(|descriptor| hold(&mut daemon, descriptor));
    daemon.sh("cd ~/.codex/thread-writer-locks; exec 6>.coordination.lock 7>unheld.lock; flock 6");
    world.socket(
        world.directory(".codex/app-server-control").join("app-server-control.sock").to_str().unwrap(),
    );
    world.write_lines(
        ".codex/session_index.jsonl",
        &[json!({"id": root, "thread_name": "old"}), json!({"id": root, "thread_name": "cart"})],
    );
    let changed = |path: &str, status: &str| {
        event(
            "item_completed",
            json!({"item": {"type": "FileChange", "status": status, "changes": {world.shop.join(path).to_str().unwrap(): {}}}}),
        )
    };
    rollout(
        &world,
        &root,
        json!({}),
        &[
            event("task_started", json!({})),
            json!({"type": "turn_context", "payload": {"model": "gpt", "cwd": world.shop}}),
            event(
                "item_completed",
                json!({"item": {"type": "UserMessage", "content": [{"text": "fix it"}]}}),
            ),
            changed("a.rs", "completed"),
            changed("b.rs", "declined"),
            event(
                "token_count",
                json!({"info": {"total_token_usage": {"total_tokens": 900}, "last_token_usage": {"total_tokens": 40}}}),
            ),
            event("task_complete", json!({})),
        ],
    );
    let call = json!({"type": "response_item", "payload": {"type": "function_call"}});
    rollout(
        &world,
        &sub,
        json!({"parent_thread_id": root, "agent_nickname": "Ohm"}),
        &[event("task_started", json!({})), call],
    );

    let [first, second, third] = rows_of(&world, &daemon).try_into().unwrap();
    assert_has(
        &first,
        json!({
            "id": root, "name": "cart", "status": "idle", "health": "live", "project": "shop", "model": "gpt", "total_tokens": 900,
            "context_tokens": 40, "instruction": "fix it", "paths_written": ["a.rs"], "socket": "present", "version": "0.177.3",
        }),
    );
    assert_has(
        &second,
        json!({"name": "Ohm", "status": "busy", "parent": root, "parent_name": "cart", "note": "a tool call is pending, so it may be waiting for approval"}),
    );
    assert_has(&third, json!({"id": fresh, "status": "idle", "cwd": null}));
    assert!(column(&world.run("guard a.rs --json").rows(), "kind").contains(&"file_collision".into()));

    assert_has(
        &daemon.sh(&format!("CODEX_THREAD_ID={sub} $SQ whoami --json")).json(),
        json!({"id": sub, "via": "CODEX_THREAD_ID"}),
    );
    daemon.sh("$SQ whoami").fails(1, "has 3 sessions");
    daemon.kill();
    assert!(rows_of(&world, &daemon).is_empty());
}

#[test]
fn status_survives_a_long_turn_and_a_changed_format() {
    let world = World::new();
    let mut host = codex(&world, "--no-daemon");
    let id = hold(&mut host, 3);
    let started = || event("task_started", json!({}));
    let output =
        json!({"type": "response_item", "payload": {"type": "message", "text": "x".repeat(3 << 20)}});
    for (rows, status) in [
        (vec![started(), output.clone(), output], "busy"),
        (vec![started(), event("turn_aborted", json!({}))], "idle"),
        (vec![started(), event("turn_finished", json!({}))], "unknown"),
        (vec![json!({"novel": 1})], "unknown"),
    ] {
        rollout(&world, &id, json!({}), &rows);
        assert_has(&rows_of(&world, &host)[0], json!({"status": status, "cwd": world.shop}));
    }
    age_file(&rollout(&world, &id, json!({}), &[merged(started(), json!({"timestamp": iso(600)}))]), 600);
    assert_has(
        &rows_of(&world, &host)[0],
        json!({"status": "unknown", "note": "its last turn was cut off before this process started"}),
    );
}

#[test]
fn without_a_lock_only_exec_is_a_row() {
    let world = World::new();
    for (arguments, count) in [
        ("", 0),
        ("app-server daemon pid-update-loop", 0),
        ("login", 0),
        ("-m exec", 0),
        ("-c a=b exec --ephemeral", 1),
    ] {
        assert_eq!(rows_of(&world, &codex(&world, arguments)).len(), count, "{arguments}");
    }
}

#[test]
fn the_walk_stops_at_the_daemon() {
    let world = World::new();
    let mut claude = world.claude("outer", json!({}));
    world.directory(".codex/thread-writer-locks");
    std::os::unix::fs::symlink("/bin/sh", world.home.join("codex")).unwrap();
    let mut daemon = claude.process.child("CLAUDE_PID=$$ ~/codex -s -- app-server");
    daemon.sh("$SQ whoami").fails(1, "has 0 sessions");
    let id = hold(&mut daemon, 3);
    assert_has(&daemon.sh("$SQ whoami --json").json(), json!({"id": id, "parent": null}));
}
