//! Approvals and questions in agents that log a call alike whether it waits or runs.

use std::path::PathBuf;

use crate::world::*;

/// Long enough ago for a command to have started.
const A_WHILE: i64 = 5;

fn aged(rows: &[Value]) -> Vec<Value> {
    rows.iter()
        .map(|row| merged(row.clone(), json!({"timestamp": iso(A_WHILE)})))
        .collect()
}

fn item(fields: Value) -> Value {
    json!({"type": "response_item", "payload": merged(json!({"call_id": "c1"}), fields)})
}

fn function(name: &str, arguments: Value) -> Value {
    item(json!({"type": "function_call", "name": name, "arguments": arguments.to_string()}))
}

fn command(line: &str) -> Value {
    function("exec_command", json!({"cmd": line}))
}

fn script(code: &str) -> Value {
    item(json!({"type": "custom_tool_call", "name": "exec", "input": code}))
}

fn turn(world: &World, id: &str, rows: &[Value]) -> PathBuf {
    codex::rollout(
        world,
        id,
        json!({}),
        &aged(&[&codex::prompt(world, "go"), rows].concat()),
    )
}

fn daemon(world: &World) -> (StandIn, String) {
    let mut daemon = codex::start(world, "app-server --managed-daemon");
    let id = codex::hold(world, &mut daemon, 1);
    (daemon, id)
}

#[test]
fn codex_waits_at_a_call_that_shows_no_sign_of_running() {
    let world = World::new();
    let (mut daemon, id) = daemon(&world);
    let _helper = daemon.child_program("codex-code-mode-host", "codex-code-mode-host");
    let two = script(
        r#"await tools.exec_command({cmd: "ls"}); await tools.exec_command({cmd: "rm -rf build"})"#,
    );
    let listed = codex::event(
        "item_completed",
        json!({"item": {"type": "CommandExecution", "command": ["sh", "-c", "ls"]}}),
    );
    let patch =
        r#"tools.apply_patch("*** Begin Patch\n*** Add File: a.txt\n+secret\n*** End Patch")"#;
    let question = function(
        "request_user_input",
        json!({"questions": [{"question": "Which?"}]}),
    );
    for (rows, waiting_for, asking) in [
        (
            vec![command("rm -rf build")],
            "permission prompt",
            "exec_command: rm -rf build",
        ),
        (
            vec![two, listed],
            "permission prompt",
            "exec_command: rm -rf build",
        ),
        (
            vec![script(patch)],
            "permission prompt",
            "apply_patch: a.txt",
        ),
        (vec![question], "input needed", "Which?"),
    ] {
        turn(&world, &id, &rows);
        let inferred = if waiting_for == "input needed" {
            json!([])
        } else {
            json!(["status"])
        };
        let expected = json!({"status": "waiting", "waiting_for": waiting_for, "asking": asking, "inferred": inferred});
        assert_has(&world.rows_of(&daemon)[0], expected);
    }
}

#[test]
fn codex_is_busy_when_in_doubt() {
    let world = World::new();
    let (daemon, id) = daemon(&world);
    let never = json!({"type": "turn_context", "payload": {"approval_policy": "never"}});
    let yielded = item(
        json!({"type": "function_call_output", "output": "Process running with session ID 7\nOutput:\n"}),
    );
    let poll = item(json!({"type": "function_call", "name": "write_stdin", "call_id": "c2"}));
    let sleeper =
        script("await new Promise(go => setTimeout(go, 9e3)); tools.exec_command({cmd: 'make'})");
    for (rows, is_doubtful) in [
        (vec![never, command("make")], false),
        (vec![command("make"), yielded, poll], false),
        (vec![sleeper], true),
        (
            vec![
                command("make"),
                item(json!({"type": "function_call", "name": "mcp__web__get", "call_id": "c2"})),
            ],
            true,
        ),
    ] {
        turn(&world, &id, &rows);
        let row = &world.rows_of(&daemon)[0];
        assert_has(
            row,
            json!({"status": "busy", "command": "make", "asking": null}),
        );
        assert_eq!(
            row["note"].to_string().contains("may be waiting"),
            is_doubtful,
            "{row}"
        );
    }
}

#[test]
fn one_codex_threads_command_is_not_taken_for_anothers() {
    let world = World::new();
    let (mut daemon, first) = daemon(&world);
    let second = codex::hold(&world, &mut daemon, 2);
    turn(&world, &first, &[command("cd api && CI=1 make test")]);
    turn(&world, &second, &[command("make clean")]);
    let _running = daemon.child_program("make", "make test");
    assert_eq!(
        column(&world.rows_of(&daemon), "status"),
        ["busy", "waiting"]
    );
}

#[test]
#[cfg_attr(windows, ignore = "needs a terminal device")]
fn gemini_waits_until_its_command_starts_unless_it_never_asks() {
    for (arguments, status) in [("", "waiting"), ("--yolo", "busy"), ("-p go", "busy")] {
        let world = World::new();
        world.directory(".gemini");
        let mut shell = world.process();
        shell.take_terminal();
        let mut process = shell.child_program("node", &format!("node /bin/gemini {arguments}"));
        // Until it has run some program, it may be a launcher.
        process.sh("true").quiet();
        let call = |name: &str, args: Value| json!({"id": name, "name": name, "args": args, "status": "scheduled"});
        let calls = [
            call("read_file", json!({"file_path": "a"})),
            call("run_shell_command", json!({"command": "make"})),
        ];
        let message = merged(gemini::message("gemini", ""), json!({"toolCalls": calls}));
        gemini::chat(
            &world,
            "own",
            process.started(),
            &aged(&[gemini::message("user", "go"), message]),
        );
        assert_has(
            &world.rows_of(&process)[0],
            json!({"status": status, "command": "make"}),
        );
        let _command = process.child();
        assert_has(
            &world.rows_of(&process)[0],
            json!({"status": "busy", "asking": null}),
        );
    }
}
