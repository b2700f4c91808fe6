//! Claude's details, from the tail of its transcripts.

mod turns;

use crate::world::*;

fn said(content: Value) -> Value {
    json!({"type": "user", "message": {"role": "user", "content": content}})
}

fn replied(model: &str, content: Value) -> Value {
    let usage = json!({"input_tokens": 1, "cache_creation_input_tokens": 20, "cache_read_input_tokens": 300, "output_tokens": 4000});
    json!({"type": "assistant", "message": {"role": "assistant", "model": model, "usage": usage, "content": content}})
}

#[test]
fn details_are_the_last_real_ones() {
    let world = World::new();
    let claude = world.claude("cart", json!({}));
    assert_has(
        &world.only_row(),
        json!({"model": null, "paths_written": null}),
    );
    let path = world.transcript(&claude, &[
        said(json!("older")),
        wrote(world.shop.join("a.rs")),
        wrote("/outside/b.rs"),
        said(json!([{"type": "text", "text": "<ide_opened_file>x</ide_opened_file>"}, {"type": "text", "text": "fix\nthe \x1b[1mcart"}])),
        replied("opus", json!([{"type": "tool_use", "name": "Write", "input": {"file_path": "/denied.rs"}}])),
        merged(wrote("-"), json!({"toolUseResult": {"type": "text", "file": {"filePath": "/only-read.rs"}}})),
        wrote(world.shop.join("a.rs")),
        json!({"type": "api-request", "body": "x".repeat(1 << 20)}),
        replied("<synthetic>", json!([])),
        said(json!("[Request interrupted by user]")),
        said(json!("<local-command-stdout>ok</local-command-stdout>")),
        merged(said(json!("a caveat")), json!({"isMeta": true})),
        json!({"type": "last-prompt", "lastPrompt": "older"}),
    ]);
    append(&path, r#"{"type":"user","message":{"content":"cut"#);
    assert_has(
        &world.only_row(),
        json!({
            "model": "opus", "context_tokens": 321, "total_tokens": 8642, "instruction": "fix the cart", "paths_written": ["a.rs", rooted("/outside/b.rs")],
        }),
    );
}

#[test]
fn a_row_may_hold_one_result_or_several_and_one_with_a_hole_holds_none() {
    let world = World::new();
    let claude = world.claude("cart", json!({"status": "busy"}));
    let calls = ["a", "b", "c"].map(|id| json!({"type": "tool_use", "id": id, "name": id}));
    let path = world.transcript(&claude, &[said(json!("go")), replied("opus", json!(calls))]);
    // The keys are in Claude's order, which decides how a row is read.
    let answer = |ids: &[&str], file: &str| {
        let parts: Vec<_> = ids
            .iter()
            .map(|id| json!({"tool_use_id": id, "type": "tool_result"}))
            .collect();
        let message = format!(r#"{{"role":"user","content":{}}}"#, json!(parts));
        append(
            &path,
            format!(
                r#"{{"type":"user","message":{message},"toolUseResult":{{"filePath":"/{file}"}}}}"#
            ) + "\n",
        );
    };
    answer(&["a", "b"], "one");
    assert_has(
        &world.only_row(),
        json!({"tool": "c", "paths_written": [rooted("/one")]}),
    );
    answer(&["c"], "two");
    answer(&["d"], "th\0\0ee");
    assert_has(
        &world.only_row(),
        json!({"tool": null, "paths_written": [rooted("/two"), rooted("/one")]}),
    );
}

#[test]
fn a_moved_transcript_is_found_with_its_subagents() {
    let world = World::new();
    let _claude = world.claude("cart", json!({"sessionId": "s1"}));
    let at = |name: &str, age| merged(wrote(world.shop.join(name)), json!({"timestamp": iso(age)}));
    world.write_lines(
        ".claude/projects/-moved/s1.jsonl",
        &[
            at("first", 30),
            at("third", 10),
            json!({"type": "last-prompt", "lastPrompt": "go"}),
        ],
    );
    world.write_lines(
        ".claude/projects/-moved/s1/subagents/agent-a.jsonl",
        &[said(json!("a task")), at("second", 20)],
    );
    assert_has(
        &world.only_row(),
        json!({"paths_written": ["third", "second", "first"], "instruction": "go"}),
    );
}

#[test]
fn a_log_is_read_back_by_turns_and_only_so_far() {
    let world = World::new();
    let claude = world.claude("cart", json!({}));
    let filler = json!({"filler": "x".repeat(3 << 20)});
    let path = world.transcript(
        &claude,
        &[wrote("/old"), filler.clone(), wrote("/recent"), filler],
    );
    assert_has(
        &world.only_row(),
        json!({"paths_written": [rooted("/recent"), rooted("/old")]}),
    );

    append(
        &path,
        lines(
            &[
                vec![said(json!("go")), wrote("/in-reach")],
                vec![said(json!("go")); 49],
            ]
            .concat(),
        ),
    );
    assert_has(
        &world.only_row(),
        json!({"paths_written": [rooted("/in-reach")], "note": null}),
    );
    huge(&path);
    assert_has(
        &world.only_row(),
        json!({"paths_written": null, "instruction": null, "note": "only the last 64 MiB of its log were read"}),
    );
}
