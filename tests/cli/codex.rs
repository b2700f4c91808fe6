//! Codex's locks and rollouts. Any Codex on the machine is found, so these tests look only at their own threads.

use crate::world::codex::{event, hold, lock_path, prompt, reply, rollout, start};
use crate::world::*;

#[test]
#[cfg_attr(windows, ignore = "needs a Unix socket")]
fn a_daemon_has_a_row_for_each_held_lock() {
    let world = World::new();
    let mut daemon = start(&world, "app-server --managed-daemon");
    let [root, sub, fresh] = [3, 4, 5].map(|number| hold(&world, &mut daemon, number));
    daemon.lock(&lock_path(&world, ".coordination"));
    // macOS can't tell an open file from a locked one.
    if cfg!(target_os = "linux") {
        daemon.open(&lock_path(&world, "unheld"));
    }
    world.socket(
        world
            .directory(".codex/app-server-control")
            .join("app-server-control.sock")
            .to_str()
            .unwrap(),
    );
    world.write_lines(
        ".codex/session_index.jsonl",
        &[
            json!({"id": root, "thread_name": "old"}),
            json!({"id": root, "thread_name": "cart"}),
        ],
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

    let [first, second, third] = world.rows_of(&daemon).try_into().unwrap();
    assert_has(
        &first,
        json!({
            "id": root, "name": "cart", "status": "busy", "health": "live", "project": "shop", "model": "gpt", "total_tokens": 900,
            "context_tokens": 40, "instruction": "fix it", "paths_written": ["a.rs"], "socket": "present", "version": "0.177.3",
        }),
    );
    assert_has(
        &second,
        json!({"name": "Ohm", "status": "busy", "parent": root, "parent_name": "cart", "note": "a tool call is pending, so it may be waiting for approval"}),
    );
    assert_has(&third, json!({"id": fresh, "status": "idle", "cwd": null}));
    world.write("shop/a.rs", "");
    assert!(
        column(&world.run("guard a.rs --json").rows(), "kind").contains(&"file_collision".into())
    );

    assert_has(
        &daemon
            .sh(&format!("CODEX_THREAD_ID={sub} $SQ whoami --json"))
            .json(),
        json!({"id": sub, "via": "CODEX_THREAD_ID"}),
    );
    daemon.sh("$SQ whoami").fails(1, "has 3 sessions");
    daemon.kill();
    assert!(world.rows_of(&daemon).is_empty());
}

#[test]
fn status_survives_a_long_turn_and_a_changed_format() {
    let world = World::new();
    let mut host = start(&world, "--no-daemon");
    let id = hold(&world, &mut host, 3);
    let started = || event("task_started", json!({}));
    let output = json!({"type": "response_item", "payload": {"type": "message", "text": "x".repeat(3 << 20)}});
    for (rows, status) in [
        (vec![started(), output.clone(), output], "busy"),
        (vec![started(), event("turn_aborted", json!({}))], "idle"),
        (
            vec![started(), event("turn_finished", json!({}))],
            "unknown",
        ),
        (vec![json!({"novel": 1})], "unknown"),
    ] {
        rollout(&world, &id, json!({}), &rows);
        assert_has(
            &world.rows_of(&host)[0],
            json!({"status": status, "cwd": world.shop}),
        );
    }
    let just_before = host.started() - jiff::SignedDuration::from_millis(300);
    let cut_off = merged(started(), json!({"timestamp": just_before.to_string()}));
    host.date_before_start(&rollout(&world, &id, json!({}), &[cut_off]));
    assert_has(
        &world.rows_of(&host)[0],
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
        assert_eq!(
            world.rows_of(&start(&world, arguments)).len(),
            count,
            "{arguments}"
        );
    }
}

#[test]
#[cfg_attr(windows, ignore = "needs a process title")]
fn a_lock_is_found_in_an_emulator() {
    let world = World::new();
    let mut emulator = world.program("qemu-x86_64", "codex exec");
    assert_eq!(world.rows_of(&emulator).len(), 0);
    let id = hold(&world, &mut emulator, 1);
    assert_eq!(world.rows_of(&emulator)[0]["id"], id);
}

#[test]
fn the_walk_stops_at_the_daemon() {
    let world = World::new();
    let mut claude = world.claude("outer", json!({}));
    world.directory(".codex/thread-writer-locks");
    claude.process.export("CLAUDE_PID", claude.process.pid);
    let mut daemon = claude.process.child_program("codex", "codex app-server");
    daemon.sh("$SQ whoami").fails(1, "has 0 sessions");
    let id = hold(&world, &mut daemon, 3);
    assert_has(
        &daemon.sh("$SQ whoami --json").json(),
        json!({"id": id, "parent": null}),
    );
}

/// The exit code of the guard for a new thread that removes a file of an idle one in its `host`.
fn verdict_on_older_thread(world: &World, host: &mut StandIn, seconds_since_load: u64) -> i32 {
    let [old, new] = [1, 2].map(|number| hold(world, host, number));
    let plan = world.write("shop/plan.txt", "a plan\n");
    age_file(&plan, 300);
    let change = json!({"type": "FileChange", "status": "completed", "changes": {plan.to_str().unwrap(): {}}});
    let mut rows = prompt(world, "plan it");
    rows.push(event("item_completed", json!({"item": change})));
    rows.extend(reply(100));
    for row in &mut rows {
        row["timestamp"] = iso(300).into();
    }
    rollout(world, &old, json!({}), &rows);
    rollout(world, &new, json!({}), &prompt(world, "start again"));
    age_file(&lock_path(world, &old), 400);
    age_file(&lock_path(world, &new), seconds_since_load);
    let guard = "$SQ guard --command 'rm plan.txt'";
    host.sh(&format!("CODEX_THREAD_ID={new} {guard}")).code
}

#[test]
#[cfg_attr(windows, ignore = "needs a terminal device")]
fn a_thread_that_its_terminal_has_left_stops_no_call() {
    for (arguments, terminals, seconds_since_load, expected) in [
        ("app-server --managed-daemon", 1, 1, 0),
        ("--no-daemon", 0, 1, 0),
        // Another terminal, or a client that can't be seen, may still show the older thread.
        ("app-server --managed-daemon", 2, 1, 5),
        ("app-server --managed-daemon", 0, 1, 5),
        ("app-server", 1, 1, 5),
        // Codex would have unloaded it by now.
        ("app-server --managed-daemon", 1, 200, 5),
    ] {
        let world = World::with_commit(&["cart.rs"]);
        let mut host = start(&world, arguments);
        let mut interfaces = Vec::new();
        for _ in 0..terminals {
            let mut interface = start(&world, "");
            interface.take_terminal();
            interfaces.push(interface);
        }
        let code = verdict_on_older_thread(&world, &mut host, seconds_since_load);
        assert_eq!(code, expected, "{arguments}, {terminals} terminals");
    }
}
