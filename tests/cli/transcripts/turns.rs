//! What was typed, how a turn ended, and what is left in the context, in each agent's own words.

use crate::world::*;

fn user(content: Value, fields: Value) -> Value {
    merged(
        json!({"type": "user", "message": {"role": "user", "content": content}}),
        fields,
    )
}

fn assistant(usage: Value, content: Value) -> Value {
    json!({"type": "assistant", "message": {"role": "assistant", "model": "opus", "usage": usage, "content": content}})
}

#[test]
fn claude() {
    let world = World::new();
    let mut claude = world.claude("cart", json!({}));
    let first = [
        user(json!("fix it"), json!({})),
        assistant(json!({"input_tokens": 9000}), json!("Shall I?")),
    ];
    let skill = "<command-message>tidy</command-message><command-name>/tidy</command-name><command-args>all</command-args>";
    let queued =
        json!({"type": "queued_command", "commandMode": "prompt", "prompt": "and test it"});
    let requests =
        json!([{"type": "message", "input_tokens": 1}, {"type": "message", "input_tokens": 2}]);
    let failure = merged(
        assistant(json!({}), json!("No.")),
        json!({"isApiErrorMessage": true, "apiErrorStatus": 401}),
    );
    let compaction = vec![
        json!({"type": "system", "subtype": "compact_boundary", "compactMetadata": {"postTokens": 300}}),
        user(json!("A summary."), json!({"isCompactSummary": true})),
        user(json!("<command-name>/compact</command-name>"), json!({})),
    ];
    for (rows, expected) in [
        (
            compaction,
            json!({"context_tokens": 300, "instruction": "fix it", "last_reply": "Shall I?"}),
        ),
        (
            vec![
                user(json!(skill), json!({})),
                user(json!("Its text."), json!({"isMeta": true})),
            ],
            json!({"instruction": "/tidy all"}),
        ),
        (
            vec![json!({"type": "attachment", "attachment": queued})],
            json!({"instruction": "and test it"}),
        ),
        (
            vec![assistant(
                json!({"input_tokens": 3, "iterations": requests}),
                json!([]),
            )],
            json!({"context_tokens": 2}),
        ),
        (
            vec![failure],
            json!({"error": "401 No.", "context_tokens": 9000, "last_reply": "Shall I?"}),
        ),
    ] {
        world.transcript(&claude, &[&first[..], &rows].concat());
        assert_has(&world.only_row(), expected);
    }
    claude.update(json!({"kind": "bg", "spare": true}));
    assert!(world.rows("").is_empty(), "a spare is no session");
}

#[test]
fn codex() {
    let world = World::new();
    let mut host = codex::start(&world, "--no-daemon");
    let id = codex::hold(&world, &mut host, 1);
    let asked = codex::prompt(
        &world,
        "# Context from my IDE setup:\n- a.rs\n## My request for Codex:\nfix it",
    );
    let first = codex::rollout(&world, &id, json!({}), &[asked, codex::reply(70)].concat());
    let end = first.metadata().unwrap().len();
    let refusal = json!({"message": r#"{"error": {"code": 400, "message": "No."}}"#, "codex_error_info": "other"});
    append(&first, lines(&codex::prompt(&world, "taken back")));
    append(
        &first,
        lines(&[codex::event("task_complete", json!({"error": refusal}))]),
    );
    assert_has(
        &world.rows_of(&host)[0],
        json!({"status": "idle", "error": "400 No.", "total_tokens": 70, "context_tokens": 40}),
    );

    let base = json!({"history_base": {"thread_id": id, "end_byte_offset": end}});
    codex::rollout(&world, &format!("{id}_rewound"), base, &[]);
    assert_has(
        &world.rows_of(&host)[0],
        json!({"status": "idle", "error": null, "instruction": "fix it", "total_tokens": 70}),
    );
}

#[test]
fn gemini() {
    use gemini::message;
    let world = World::new();
    let process = gemini::start(&world, "");
    let reply = merged(
        message("gemini", "done"),
        json!({"id": "reply", "tokens": {"input": 9000}}),
    );
    let pasted = json!({"content": [{"text": "see @a"}, {"text": "\n--- Content from referenced files ---"}, {"text": "secret"}]});
    let failure = message(
        "error",
        r#"[API Error: {"error":{"code":400,"message":"No."}}]"#,
    );
    for (row, expected) in [
        (
            merged(message("user", ""), pasted),
            json!({"status": "busy", "instruction": "see @a"}),
        ),
        (
            message("user", "I ran the following shell command:\nls"),
            json!({"status": "idle", "instruction": "go"}),
        ),
        (
            failure,
            json!({"status": "idle", "error": "400 No.", "context_tokens": 9000}),
        ),
        (
            json!({"$patch": {"removeIds": ["reply"]}}),
            json!({"context_tokens": null}),
        ),
    ] {
        gemini::chat(
            &world,
            "own",
            process.started(),
            &[message("user", "go"), reply.clone(), row],
        );
        assert_has(&world.rows_of(&process)[0], expected);
    }
}

#[test]
fn pi() {
    let world = World::new();
    let process = pi::start(&world);
    let models =
        json!({"providers": {"local": {"models": [{"id": "m", "contextWindow": 10_000}]}}});
    world.write(
        ".pi/agent/models.json",
        format!("/* ours */ {models} // the end"),
    );
    let message = |fields| pi::message(time(5), fields);
    let prompt = |text: &str| message(json!({"role": "user", "content": text}));
    let reply = message(
        json!({"role": "assistant", "model": "m", "stopReason": "stop", "usage": {"totalTokens": 9000}}),
    );
    let failure = message(
        json!({"role": "assistant", "stopReason": "error", "errorMessage": r#"503: {"message":"No."}"#}),
    );
    for (rows, expected) in [
        (
            vec![prompt("<file name=\"a\">\nsecret\n</file>\nexplain")],
            json!({"instruction": "explain"}),
        ),
        (
            vec![prompt("<skill name=\"tidy\">\nIts text.\n</skill>\n\nall")],
            json!({"instruction": "/skill:tidy all"}),
        ),
        (
            vec![failure.clone()],
            json!({"status": "idle", "error": "503 No.", "context_left": 10}),
        ),
        (
            vec![failure, json!({"type": "context_edit"})],
            json!({"status": "busy", "error": "retrying: 503 No."}),
        ),
        (
            vec![json!({"type": "compaction"})],
            json!({"context_tokens": null, "context_window": 10_000}),
        ),
    ] {
        pi::session(
            &world,
            "own",
            process.started(),
            &[vec![prompt("go"), reply.clone()], rows].concat(),
        );
        assert_has(&world.rows_of(&process)[0], expected);
    }
}
