//! Sessions in the forms that older and newer agents leave, and in those that are not understood.

use std::time::{Duration, UNIX_EPOCH};

use crate::world::*;

#[track_caller]
fn only_ended(world: &World) -> Value {
    let [row] = world
        .run("history --long --json")
        .quiet()
        .rows()
        .try_into()
        .expect("exactly one row");
    row
}

fn ended_claude(world: &World, cwd: &std::path::Path, rows: &[Value]) {
    let prompt =
        json!({"type": "user", "cwd": cwd, "gitBranch": "then", "message": {"content": "go"}});
    world.write_lines(".claude/projects/p/a1.jsonl", &[&[prompt], rows].concat());
}

fn legacy_thread(world: &World) -> Vec<Value> {
    let item = |payload| json!({"type": "response_item", "payload": payload});
    let patch = "*** Begin Patch\n*** Update File: a.rs\n*** End Patch";
    vec![
        json!({"type": "session_meta", "payload": {"id": "t1", "cwd": world.shop, "git": {"branch": "then"}}}),
        codex::event("user_message", json!({"message": "go"})),
        item(
            json!({"type": "custom_tool_call", "name": "apply_patch", "call_id": "p", "input": patch}),
        ),
        item(
            json!({"type": "custom_tool_call_output", "call_id": "p", "output": "Exit code: 0\nOutput:\n"}),
        ),
        item(
            json!({"type": "function_call", "name": "shell", "call_id": "s", "arguments": r#"{"command":["bash","-lc","rm b.rs"]}"#}),
        ),
        item(
            json!({"type": "function_call_output", "call_id": "s", "output": r#"{"output":"","metadata":{"exit_code":0}}"#}),
        ),
        codex::event("agent_message", json!({"message": "done"})),
    ]
}

#[test]
fn an_old_codex_thread_is_read_plain_archived_or_compressed() {
    for path in [
        "sessions/2026/01/01/rollout.jsonl",
        "archived_sessions/rollout.jsonl",
        "sessions/2026/01/01/rollout.jsonl.zst",
    ] {
        let world = World::new();
        let text = lines(&legacy_thread(&world));
        let compressed = ruzstd::encoding::compress_to_vec(
            text.as_bytes(),
            ruzstd::encoding::CompressionLevel::Fastest,
        );
        world.write(
            &format!(".codex/{path}"),
            if path.ends_with(".zst") {
                &compressed
            } else {
                text.as_bytes()
            },
        );
        let mut row = only_ended(&world);
        row["paths_written"]
            .as_array_mut()
            .unwrap()
            .sort_by_key(Value::to_string);
        let named = if has_bash("codex") { 2 } else { 1 };
        assert_has(
            &row,
            json!({"instruction": "go", "last_reply": "done", "paths_written": (["a.rs", "b.rs"][..named]), "branch": "then"}),
        );
        assert_eq!(
            row["resume_command"]
                .as_str()
                .unwrap()
                .contains(if cfg!(unix) {
                    "codex unarchive t1 && codex resume t1"
                } else {
                    "codex unarchive t1; if ($?) { codex resume t1 }"
                }),
            path.starts_with("archived")
        );
    }
}

#[test]
fn logs_that_are_not_understood_cost_one_warning_with_the_version() {
    let world = World::new();
    for name in ["a", "b"] {
        let mut rows =
            vec![json!({"type": "session_meta", "payload": {"id": name, "cli_version": "9.0.0"}})];
        rows.extend(vec![json!({"type": "turn_v9"}); 9]);
        world.write_lines(&format!(".codex/sessions/2026/01/01/{name}.jsonl"), &rows);
    }
    world
        .run("history --json")
        .warns("a form of codex 9.0.0 that squadrant doesn't know, as have 1 more");
    assert_has(
        &world.run("sources --json").rows()[1],
        json!({"source": "codex", "state": "unrecognised"}),
    );
}

#[test]
fn an_old_claude_has_its_title_and_its_queued_prompt_and_outlives_its_worktree() {
    let world = World::new();
    let mut rows = vec![json!({"type": "custom-title", "customTitle": "cart"})];
    rows.extend(vec![
        json!({"type": "assistant", "message": {"content": "x".repeat(2000)}});
        100
    ]);
    rows.push(
        json!({"type": "queue-operation", "operation": "enqueue", "content": "and the till"}),
    );
    rows.push(json!({"type": "system", "subtype": "api_error", "error": {"status": 529, "error": {"error": {"message": "Overloaded"}}}}));
    ended_claude(&world, &world.path("shop/.worktrees/gone"), &rows);
    let line = line_in(&world.shop, "claude --resume a1");
    let expected = json!({"name": "cart", "instruction": "and the till", "branch": "then", "project": "shop", "resume_command": line, "error": "529 Overloaded"});
    assert_has(&only_ended(&world), expected);
}

#[test]
fn a_claude_with_no_record_is_not_offered_as_ended_and_is_a_doubt_to_the_guard() {
    let world = World::new();
    let _claude = world.program("claude", "claude");
    ended_claude(
        &world,
        &world.shop,
        &[json!({"type": "assistant", "timestamp": iso(-2), "message": {"content": "ok"}})],
    );
    assert!(world.run("history --json").exits(0).rows().is_empty());
    world.run("guard a.rs").warns("wrote can't be read");
}

#[test]
fn claude_says_what_it_runs_in_the_background_and_a_parked_terminal_is_no_row() {
    let world = World::new();
    let _parked = world.claude("parked", json!({"status": "busy", "parkedJobId": "1"}));
    let call = |id: &str| {
        let call = json!({"type": "tool_use", "id": id, "name": "Bash", "input": {"command": id, "run_in_background": true}});
        json!({"type": "assistant", "message": {"content": [call]}})
    };
    let claude = world.claude("a", json!({"status": "shell"}));
    world.transcript(
        &claude,
        &[
            call("serve"),
            call("test"),
            json!({"type": "user", "message": {"content": "<task-notification><tool-use-id>test<"}}),
        ],
    );
    assert_has(&world.only_row(), json!({"name": "a", "command": "serve"}));
}

#[test]
fn a_gemini_chat_may_be_one_document_and_in_its_sandboxs_home() {
    let world = World::new();
    world.write(
        ".cache/.gemini/tmp/shop/.project_root",
        world.shop.to_str().unwrap(),
    );
    let chat = json!({"sessionId": "g1", "messages": [{"type": "user", "content": "go"}, {"type": "gemini", "content": "done"}]});
    world.write(
        ".cache/.gemini/tmp/shop/chats/session.json",
        format!("{chat:#}"),
    );
    let line = line_in(&world.shop, "gemini --sandbox --resume g1");
    assert_has(
        &only_ended(&world),
        json!({"instruction": "go", "last_reply": "done", "resume_command": line}),
    );
}

#[test]
fn a_sub_agent_that_outlasts_the_turn_keeps_its_session_busy() {
    let world = World::new();
    let mut talk = world.talk("copilot");
    let event = |kind| {
        lines(&[more::copilot_event(
            kind,
            json!({"toolCallId": "t", "agentDescription": "look"}),
        )])
    };
    append(&talk.log(Step::Prompt("go")).log, event("subagent.started"));
    talk.log(Step::Reply("started"));
    assert_has(&world.own_rows("")[0], json!({"status": "busy"}));
    append(&talk.log, event("subagent.completed"));
    assert_has(&world.own_rows("")[0], json!({"status": "idle"}));
}

#[test]
fn a_sub_agents_record_counts_only_if_this_process_wrote_it() {
    let world = World::new();
    let mut talk = world.talk("qwen");
    talk.log(Step::Prompt("go")).log(Step::Reply("started"));
    let id = world.own_rows("")[0]["id"].as_str().unwrap().to_owned();
    let folder = talk
        .log
        .ancestors()
        .nth(2)
        .unwrap()
        .join("subagents")
        .join(id);
    std::fs::create_dir_all(&folder).unwrap();
    let record = folder.join("agent-1.meta.json");
    for (status, seconds_ago, expected) in [
        (
            "running",
            -5,
            json!({"status": "busy", "subagents": ["look"]}),
        ),
        ("running", 3600, json!({"status": "idle", "subagents": []})),
        // Its result has not been taken up yet.
        ("completed", -60, json!({"status": "busy"})),
    ] {
        std::fs::write(
            &record,
            json!({"status": status, "description": "look"}).to_string(),
        )
        .unwrap();
        let written = UNIX_EPOCH + Duration::from_millis(ago(seconds_ago) as u64);
        std::fs::File::open(&record)
            .unwrap()
            .set_modified(written)
            .unwrap();
        assert_has(&world.own_rows("")[0], expected);
    }
}

#[test]
fn a_plan_of_codex_awaits_approval() {
    let world = World::new();
    let mut talk = world.talk("codex");
    let plan = codex::event(
        "item_completed",
        json!({"item": {"type": "Plan", "text": "Fix the total"}}),
    );
    append(
        &talk.log(Step::Prompt("plan")).log,
        lines(&[plan, codex::event("task_complete", json!({}))]),
    );
    assert_has(
        &world.own_rows("")[0],
        json!({"status": "waiting", "asking": "plan: Fix the total"}),
    );
}

#[test]
fn grok_and_cline_say_when_they_wait_and_are_in_the_history_once_they_have_ended() {
    for start in [newer::grok, newer::cline] {
        let world = World::new();
        let mut process = start(&world, &world.unique("ses"));
        assert_has(
            &world.own_rows("")[0],
            json!({"status": "waiting", "instruction": "one", "command": "make", "branch": "main"}),
        );
        process.kill();
        assert_has(
            &only_ended(&world),
            json!({"instruction": "one", "branch": "then"}),
        );
    }
}

#[test]
fn antigravity_has_its_id_and_cursor_its_history() {
    let world = World::new();
    let _agy = newer::antigravity(&world);
    assert_has(
        &world.own_rows("")[0],
        json!({"agent": "antigravity", "id": "agy", "status": "busy", "instruction": "one"}),
    );
    let slug = world
        .directory("my app")
        .to_str()
        .unwrap()
        .replace(['/', '\\', ':', '.', ' '], "-")
        .replace("--", "-");
    let prompt = json!({"role": "user", "message": {"content": [{"type": "text", "text": "<user_query>\ngo\n</user_query>"}]}});
    world.write_lines(
        &format!(
            ".cursor/projects/{}/agent-transcripts/c1/c1.jsonl",
            slug.trim_start_matches('-')
        ),
        &[prompt],
    );
    assert_has(
        &only_ended(&world),
        json!({"agent": "cursor", "id": "c1", "instruction": "go", "cwd": world.home.join("my app")}),
    );
}

#[test]
fn a_crew_is_joined_by_its_thread_or_its_process() {
    let world = World::new();
    let (codex, claude) = (world.talk("codex"), world.claude("headless", json!({})));
    let task = |id: &str, fields| {
        world.write(
            &format!(".config/squadrant/state/shop/{id}.json"),
            merged(json!({"id": id, "createdAt": ago(60)}), fields).to_string(),
        )
    };
    task("by-thread", json!({"attempts": [{"resumeRef": codex.id}]}));
    task("by-pid", json!({"pid": claude.process.pid}));
    assert_eq!(
        column(&world.own_rows("--sort agent"), "supervisor_id")[..1],
        ["by-pid"]
    );
    assert_has(
        &world.run(&format!("show {} --json", codex.id)).json(),
        json!({"role": "crew", "supervisor_id": "by-thread"}),
    );
}
