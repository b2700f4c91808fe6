//! Copilot, Qwen, Vibe, Kimi and Kilo.

use crate::world::more::*;
use crate::world::*;

#[track_caller]
fn only(world: &World, expected: Value) {
    let [row] = world.own_rows("").try_into().expect("exactly one row");
    assert_has(&row, expected);
}

fn asks_copilot() -> Vec<Value> {
    let request = json!({"kind": "shell", "fullCommandText": "make"});
    vec![
        copilot_event("user.message", json!({"content": "build it"})),
        copilot_event(
            "session.usage_record",
            json!({"usage": {"model": "m", "inputTokens": 90, "outputTokens": 10, "maxPromptTokens": 1000}}),
        ),
        copilot_event(
            "assistant.message",
            json!({"content": "On it.", "toolRequests": [{}]}),
        ),
        copilot_event(
            "tool.execution_complete",
            json!({"toolCallId": "w", "success": true, "fileEdits": [{"path": "a.rs"}]}),
        ),
        copilot_event("assistant.turn_end", json!({})),
        // A sub-agent's request is logged before its call, and its prompt is not the user's.
        merged(
            copilot_event("user.message", json!({"content": "inner"})),
            json!({"agentId": "s"}),
        ),
        merged(
            copilot_event(
                "permission.requested",
                json!({"requestId": "r", "permissionRequest": request}),
            ),
            json!({"agentId": "s"}),
        ),
        merged(
            copilot_event(
                "tool.execution_start",
                json!({"toolCallId": "c", "toolName": "bash", "arguments": {"command": "make"}}),
            ),
            json!({"agentId": "s"}),
        ),
    ]
}

#[test]
fn copilot_says_when_it_waits_and_when_it_has_failed() {
    let world = World::new();
    let mut process = copilot(&world, "a");
    copilot_hold(&world, &mut process, "a");
    only(
        &world,
        json!({"agent": "copilot", "id": "a", "status": "idle", "pid": process.pid}),
    );

    let log = copilot_session(&world, "a", &asks_copilot());
    only(
        &world,
        json!({
            "name": "Fix: a", "status": "waiting", "asking": "shell: make", "instruction": "build it", "inferred": [],
            "model": "m", "context_left": 90, "paths_written": ["a.rs"], "last_reply": "On it.",
        }),
    );
    append(
        &log,
        lines(&[copilot_event(
            "permission.completed",
            json!({"requestId": "r"}),
        )]),
    );
    only(
        &world,
        json!({"status": "busy", "tool": "bash", "command": "make"}),
    );
    append(
        &log,
        lines(&[copilot_event(
            "session.error",
            json!({"message": "no", "statusCode": 401}),
        )]),
    );
    only(
        &world,
        json!({"status": "idle", "error": "401 no", "tool": null}),
    );
}

#[test]
fn a_resumed_copilot_holds_nothing_and_does_not_ask_what_a_killed_one_did() {
    let world = World::new();
    let old: Vec<_> = asks_copilot()
        .into_iter()
        .map(|event| merged(event, json!({"timestamp": iso(600)})))
        .collect();
    copilot_session(&world, "a", &old);
    let _process = copilot(&world, "a");
    let _namesake = world.program("copilot", "copilot svc deploy");
    only(
        &world,
        json!({"id": "a", "status": "idle", "asking": null, "instruction": "build it"}),
    );
}

#[test]
fn copilot_keeps_a_session_that_it_no_longer_shows() {
    let world = World::new();
    let [new, old, unused] = ["new", "old", "unused"].map(|name| world.unique(name));
    let mut process = copilot(&world, &new);
    for id in [&new, &old, &unused] {
        copilot_hold(&world, &mut process, id);
    }
    copilot_session(&world, &old, &asks_copilot());
    let rows = world.rows_of(&process);
    assert_eq!(column(&rows, "id"), [new, old.clone()]);
    assert_has(
        &rows[1],
        json!({"status": "waiting", "note": "its terminal shows another session"}),
    );
    process.export("COPILOT_AGENT_SESSION_ID", &old);
    assert_has(
        &process.sh("$SQ whoami --json").exits(0).json(),
        json!({"id": old}),
    );
}

#[test]
fn qwen_is_told_by_its_record_and_its_chat() {
    let world = World::new();
    let mut process = qwen(&world, "");
    qwen_record(&world, &process, "a", json!({}));
    only(
        &world,
        json!({"agent": "qwen", "id": "a", "status": "idle", "name": "shop-f4", "version": "0.24.4"}),
    );

    let call = |id, name, args| {
        qwen_said(
            "assistant",
            json!({"functionCall": {"id": id, "name": name, "args": args}}),
        )
    };
    let result = |id, status| json!({"type": "tool_result", "toolCallResult": {"callId": id, "status": status}});
    let failure = |status: i64, id: &str| {
        let event = json!({"event.name": "qwen-code.api_error", "prompt_id": id, "status_code": status, "error_message": "no"});
        json!({"type": "system", "subtype": "ui_telemetry", "systemPayload": {"uiEvent": event}})
    };
    let mut rows = vec![
        qwen_said("user", json!({"text": "go"})),
        call("w", "write_file", json!({"file_path": "a.rs"})),
    ];
    for (row, expected) in [
        (
            result("w", "success"),
            json!({"status": "busy", "paths_written": ["a.rs"], "instruction": "go"}),
        ),
        (
            failure(400, "a#memory#0"),
            json!({"status": "busy", "error": null}),
        ),
        (
            failure(503, "a########1"),
            json!({"status": "busy", "error": "retrying: 503 no"}),
        ),
        (
            call(
                "q",
                "ask_user_question",
                json!({"questions": [{"question": "Red?"}]}),
            ),
            json!({"status": "waiting", "asking": "Red?"}),
        ),
        (
            result("q", "cancelled"),
            json!({"status": "idle", "error": null}),
        ),
        (
            failure(401, "a########2"),
            json!({"status": "idle", "error": "401 no"}),
        ),
    ] {
        rows.push(row);
        qwen_chat(&world, "a", &rows);
        only(&world, expected);
    }
    process.kill();
    only(&world, json!({"id": "a", "health": "dead"}));
}

#[test]
fn qwens_token_reaches_no_output() {
    let world = World::new();
    let mut process = qwen(&world, "");
    qwen_record(&world, &process, "qwen-1", json!({}));
    for (pid, record) in [
        (2147483645, r#"{"schemaVersion": 2, "ipcToken": "T"}"#),
        (2147483646, r#"{"ipcToken": T}"#),
    ] {
        age_file(
            &world.write(
                &format!(".qwen/sessions/{pid}.json"),
                record
                    .replace(": T", &format!(": {QWEN_TOKEN}"))
                    .replace("\"T\"", &format!("{QWEN_TOKEN:?}")),
            ),
            60,
        );
    }
    for arguments in [
        "--long --json",
        "show qwen-1 --long",
        "whoami --long",
        "sources",
        "--long --tsv",
    ] {
        let outcome = process
            .sh(&format!("$SQ {arguments}"))
            .exits(0)
            .says("schema version is unsupported");
        assert!(
            outcome.stdout.contains("qwen") && !format!("{outcome:?}").contains(QWEN_TOKEN),
            "{outcome:?}"
        );
    }
}

#[test]
fn a_headless_qwen_has_no_record_and_is_a_row() {
    let world = World::new();
    let mut process = qwen(&world, "-p go");
    let _utility = qwen(&world, "sessions ps");
    let chat = |id, seconds_after_start| {
        let began = process.started() + jiff::SignedDuration::from_secs(seconds_after_start);
        let prompt = qwen_said("user", json!({"text": "go"}));
        let prompt = merged(prompt, json!({"timestamp": began.to_string()}));
        qwen_chat(&world, id, &[prompt])
    };
    process.date_before_start(&chat("of-the-run-before", -1));
    only(
        &world,
        json!({"pid": process.pid, "id": null, "status": "unknown", "kind": "headless"}),
    );
    chat("a", 1);
    only(
        &world,
        json!({"id": "a", "status": "busy", "inferred": ["id"], "instruction": "go"}),
    );
    process.export("QWEN_CODE_SESSION_ID", "a");
    assert_has(
        &process.sh("$SQ whoami --json --long").exits(0).json(),
        json!({"id": "a", "inferred": []}),
    );
}

#[test]
fn vibe_is_its_terminal_and_is_read_from_its_journal_and_then_its_snapshot() {
    let world = World::new();
    let [terminal, mut server] = vibe(&world, "a");
    only(
        &world,
        json!({"agent": "vibe", "id": "a", "pid": terminal.pid, "status": "idle"}),
    );

    let wrote = json!({
        "type": "effect", "id": "w", "generationStatus": "completed", "state": {"status": "completed"},
        "detail": {"toolName": "file_system.write_file", "input": {"path": "a.rs"}},
    });
    let history = [
        vibe_message("user", "one"),
        wrote,
        vibe_message("assistant", "done"),
    ];
    vibe_session(&world, "a", &history, &[]);
    let details = json!({"name": "cart", "last_reply": "done", "paths_written": ["a.rs"], "model": "devstral", "total_tokens": 300, "context_left": 90});
    only(
        &world,
        merged(
            details.clone(),
            json!({"status": "idle", "instruction": "one"}),
        ),
    );

    let delta = json!([{"entry": vibe_message("user", "two")}, {"state": vibe_state("running")}]);
    let detail = json!({"kind": "approval", "effect": {"toolName": "file_system.bash", "input": {"command": "make"}}});
    let mut journal = vec![
        json!({"type": "projection_delta", "payload": {"delta": delta}}),
        json!({"type": "callback_registered", "payload": {"routing": {"id": "r", "detail": detail}}}),
    ];
    vibe_session(&world, "a", &history, &journal);
    only(
        &world,
        merged(
            details,
            json!({"status": "waiting", "asking": "bash: make", "instruction": "two"}),
        ),
    );
    journal.push(json!({"type": "callback_resolved", "payload": {"callback_id": "r"}}));
    vibe_session(&world, "a", &history, &journal);
    only(&world, json!({"status": "busy"}));

    assert_has(
        &server.sh("$SQ whoami --json").exits(0).json(),
        json!({"agent": "vibe", "id": "a"}),
    );
    server.kill();
    assert!(world.own_rows("").is_empty());
}

#[test]
fn kimi_has_an_id_only_while_it_is_alone_in_its_directory() {
    let world = World::new();
    let process = kimi(&world);
    let earlier = kimi_session(&world, "earlier", json!({}), &[kimi_prompt("old")]);
    process.date_before_start(&earlier);
    kimi_session(
        &world,
        "one-shot",
        json!({"lastTurnReason": "completed"}),
        &[kimi_prompt("once")],
    );
    only(
        &world,
        json!({"agent": "kimi", "id": null, "status": "unknown"}),
    );

    let request = json!({"toolName": "Bash", "display": {"command": "make"}});
    let asks =
        json!({"type": "interaction.request", "id": "r", "kind": "approval", "request": request});
    let log = kimi_session(
        &world,
        "a",
        json!({"lastPrompt": "go"}),
        &[kimi_prompt("go"), asks],
    );
    only(
        &world,
        json!({"id": "a", "name": "cart", "status": "waiting", "asking": "Bash: make", "inferred": ["id"]}),
    );
    append(
        &log,
        lines(&[
            json!({"type": "turn.ended", "time": ago(-2), "reason": "failed", "error": {"message": "400 no"}}),
        ]),
    );
    only(
        &world,
        json!({"status": "idle", "error": "400 no", "instruction": "go"}),
    );

    let second = kimi(&world);
    append(&log, lines(&[kimi_prompt("again")]));
    assert_eq!(column(&world.own_rows(""), "id"), ["null", "null"]);
    world.write(
        ".kimi-code/server/instances/s.json",
        json!({"pid": second.pid}).to_string(),
    );
    only(&world, json!({"id": "a"}));
}

#[test]
fn kilos_tools_are_in_kilo_though_they_get_opencodes_variables() {
    let world = World::new();
    let _editor = world.program("kilo", "kilo notes.txt");
    let mut process = kilo(&world, "ses_a");
    only(
        &world,
        json!({"agent": "kilo", "id": "ses_a", "status": "busy"}),
    );
    let other = opencode::start(&world, "");
    process.export("OPENCODE", 1);
    process.export("OPENCODE_PID", other.pid);
    process.export("KILO_PID", process.pid);
    assert_has(
        &process.sh("$SQ whoami --json").exits(0).json(),
        json!({"agent": "kilo", "id": "ses_a"}),
    );
}

#[test]
fn an_agent_that_is_only_a_process_is_a_row_and_a_peer() {
    let world = World::new();
    let mut processes = process_only(&world);
    let _namesakes = [
        ("goose", "goose postgres up"),
        ("goose", "goose"),
        ("amp", "amp"),
        ("crush", "crush"),
        ("agent", "agent"),
        ("node", "node /bin/droid"),
        ("droid", "droid daemon"),
        ("cline", "cline --cline-hub-daemon"),
    ]
    .map(|(executable, command_line)| world.program(executable, command_line));
    let rows = world.own_rows("--sort pid");
    assert_eq!(rows.len(), PROCESS_ONLY.len());
    let sources = world.run("sources --json").exits(0).rows();
    for ((agent, ..), process) in PROCESS_ONLY.iter().zip(&processes) {
        let row = rows.iter().find(|row| row["pid"] == process.pid).unwrap();
        assert_has(
            row,
            json!({"agent": agent, "id": null, "status": "unknown", "health": "live", "cwd": world.shop}),
        );
        let source = sources
            .iter()
            .find(|source| source["source"] == *agent)
            .unwrap();
        assert!(
            source["state"] == "ok" && source["note"].as_str().unwrap().contains("process alone")
        );
    }
    assert_has(
        &processes[0].sh("$SQ whoami --json").exits(0).json(),
        json!({"agent": "cursor"}),
    );
    assert_eq!(
        processes[0].sh("$SQ peers --json").exits(0).rows().len(),
        PROCESS_ONLY.len() - 1
    );
}
