//! What each agent logs of its requests, and how its forks and sub-agents repeat that.

use super::{ended, reply};
use crate::world::*;

/// Leaves out the sessions of other homes, to which an agent's processes lead.
fn table(world: &World, arguments: &str) -> Vec<String> {
    super::table(world, &format!("--cwd ~ {arguments}"))
}

/// The input, the cache's writes and reads, the output, the requests and the cost, for each model.
fn sums(world: &World) -> Vec<String> {
    let counts = "input_tokens,cache_write_tokens,cache_read_tokens,output_tokens";
    table(
        world,
        &format!("--by model --sort model -o model,{counts},requests,cost"),
    )
}

#[test]
fn claude_counts_an_advisor_and_a_sub_agents_copy_once() {
    let world = World::new();
    let mut advised = reply("a", "big", 60, 10);
    advised["message"]["usage"]["iterations"] = json!([
        {"type": "message", "input_tokens": 10},
        {"type": "advisor_message", "model": "wise", "input_tokens": 500, "output_tokens": 50},
    ]);
    let inner = reply("b", "small", 30, 7);
    let progress =
        json!({"type": "progress", "data": {"type": "agent_progress", "message": inner}});
    let log = ended(
        &world,
        "shop",
        "cart",
        &[advised.clone(), advised.clone(), progress],
    );
    let subagents = log.with_extension("").join("subagents");
    std::fs::create_dir_all(&subagents).unwrap();
    append(&subagents.join("agent-1.jsonl"), lines(&[advised, inner]));
    assert_eq!(
        sums(&world),
        [
            "big 10 1 2 3 1 -",
            "small 7 1 2 3 1 -",
            "wise 500 0 0 50 1 -"
        ]
    );
}

#[test]
fn claude_counts_each_reply_of_a_server_that_repeats_its_id() {
    let world = World::new();
    ended(
        &world,
        "shop",
        "cart",
        &[10, 20, 20].map(|input| reply("msg_1", "big", 0, input)),
    );
    assert_eq!(sums(&world), ["big 30 2 4 6 2 -"]);
}

#[test]
fn claude_opens_an_old_sub_agents_log_rather_than_count_it_again_at_exit() {
    let world = World::new();
    let total = json!({"type": "cost-state", "modelUsage": {"big": {"inputTokens": 1018}}});
    let log = ended(
        &world,
        "shop",
        "cart",
        &[reply("a", "big", 9000, 0), reply("c", "big", 0, 0), total],
    );
    let subagent = log.with_extension("").join("subagents/agent-1.jsonl");
    std::fs::create_dir_all(subagent.parent().unwrap()).unwrap();
    append(&subagent, lines(&[reply("b", "big", 8000, 1000)]));
    age_file(&subagent, 8000);
    assert_eq!(
        table(&world, "--since 1h --by agent -o total_tokens"),
        ["6"]
    );
}

fn codex_turn(world: &World, total: i64, last: i64) -> Vec<Value> {
    let usage = |input: i64| json!({"input_tokens": input, "cached_input_tokens": input / 10, "output_tokens": input / 100});
    let info = json!({"total_token_usage": usage(total), "last_token_usage": usage(last)});
    let mut rows = codex::prompt(world, "go");
    rows.push(codex::event("token_count", json!({"info": info})));
    rows
}

#[test]
fn codex_counts_rewound_turns_and_puts_a_sub_agent_down_to_its_parent() {
    let world = World::new();
    let [parent, child, fork] =
        [1, 2, 3].map(|number| format!("019b0000-0000-7000-8000-00000000000{number}"));
    let turns = [codex_turn(&world, 100, 100), codex_turn(&world, 300, 200)];
    let first = codex::rollout(&world, &parent, json!({}), &turns.concat());
    let base = json!({"thread_id": parent, "end_byte_offset": first.metadata().unwrap().len()});
    let rewound = json!({"id": parent, "history_base": base});
    codex::rollout(
        &world,
        &format!("{parent}_{}", fork.replace("0003", "0009")),
        rewound,
        &codex_turn(&world, 500, 400),
    );
    let spawned = json!({"thread_source": "subagent", "parent_thread_id": parent});
    codex::rollout(&world, &child, spawned, &codex_turn(&world, 800, 800));
    let forked = json!({"forked_from_id": parent, "history_base": base});
    codex::rollout(&world, &fork, forked, &codex_turn(&world, 1900, 1600));

    assert_eq!(sums(&world), ["gpt 2790 0 310 31 5 -"]);
    assert_eq!(
        table(&world, "--by session -o session,total_tokens"),
        [format!("{fork} 1616"), format!("{parent} 1515")]
    );

    for log in first.parent().unwrap().read_dir().unwrap() {
        let path = log.unwrap().path();
        if !path.to_string_lossy().contains(&child) {
            age_file(&path, 9000);
        }
    }
    let last_hour = table(
        &world,
        "--since 1h --by session -o session,name,total_tokens",
    );
    assert_eq!(last_hour, [format!("{parent} - 808")]);
}

#[test]
fn codex_counts_like_requests_of_two_threads_and_a_thread_in_two_folders_once() {
    let world = World::new();
    let turn = codex_turn(&world, 100, 100);
    codex::rollout(
        &world,
        "019b0000-0000-7000-8000-000000000001",
        json!({}),
        &turn,
    );
    let log = codex::rollout(
        &world,
        "019b0000-0000-7000-8000-000000000002",
        json!({}),
        &turn,
    );
    let archive = world.directory(".codex/archived_sessions");
    std::fs::copy(&log, archive.join(log.file_name().unwrap())).unwrap();
    assert_eq!(sums(&world), ["gpt 180 0 20 2 2 -"]);
}

#[test]
fn copilot_adds_up_its_runs_and_a_compaction_that_they_leave_out() {
    let world = World::new();
    let usage = |input: i64| json!({"model": "m", "inputTokens": input, "cacheReadTokens": 10, "outputTokens": 1});
    let exit = |began: i64, count: i64, usage: Value| {
        let metrics = json!({"m": {"usage": usage, "requests": {"count": count}}});
        more::copilot_event(
            "session.shutdown",
            json!({"sessionStartTime": ago(began), "modelMetrics": metrics}),
        )
    };
    let events = [
        more::copilot_event(
            "session.compaction_complete",
            json!({"compactionTokensUsed": usage(50)}),
        ),
        exit(90, 3, usage(100)),
        more::copilot_event("session.usage_record", json!({"usage": usage(400)})),
        exit(60, 1, usage(400)),
    ];
    more::copilot_session(&world, "runs", &events);
    assert_eq!(sums(&world), ["m 520 0 30 3 5 -"]);
}

#[test]
fn pi_counts_its_summaries_and_tools_but_not_a_forks_copies() {
    let world = World::new();
    let usage =
        json!({"input": 4, "cacheWrite": 3, "cacheRead": 2, "output": 1, "cost": {"total": 0.25}});
    let rows = [
        pi::message(
            time(9),
            json!({"role": "assistant", "model": "m", "usage": usage}),
        ),
        pi::message(time(8), json!({"role": "toolResult", "usage": usage})),
        json!({"type": "compaction", "id": "c", "timestamp": iso(7), "usage": usage}),
    ];
    pi::session(&world, "parent", time(10), &rows);
    pi::session(&world, "fork", time(5), &rows);
    assert_eq!(sums(&world), ["m 12 9 6 3 3 0.75"]);
}

#[test]
fn kilo_counts_a_sub_agents_cost_once_and_an_undone_message_too() {
    let world = World::new();
    let database = opencode::Database::of(&world, "kilo");
    database.session("ses_cart", "cart");
    database.session("ses_look", "look");
    let changes = "UPDATE session SET tokens_input = 0, tokens_output = 0, tokens_cache_read = 0;
        UPDATE session SET revert = '{\"messageID\": \"msg_001\"}' WHERE id = 'ses_cart';
        UPDATE session SET parent_id = 'ses_cart' WHERE id = 'ses_look'";
    database.connection.execute_batch(changes).unwrap();
    for (session, number, own_cost, with_subagents) in
        [("ses_cart", 1, 1, 3), ("ses_look", 2, 2, 2)]
    {
        let tokens =
            json!({"input": 4, "output": 1, "reasoning": 5, "cache": {"read": 2, "write": 3}});
        let message = json!({"role": "assistant", "modelID": "m", "time": {"created": ago(number.into())},
            "tokens": tokens, "cost": with_subagents});
        let step = json!({"type": "step-finish", "tokens": tokens, "cost": own_cost});
        database.message(session, number, message, &[step]);
    }
    assert_eq!(sums(&world), ["m 8 6 4 12 2 3"]);
    database
        .connection
        .execute_batch("UPDATE session SET revert = NULL")
        .unwrap();
    assert_has(
        &world.run("history --long --json").rows()[0],
        json!({"total_tokens": 30, "cost": 3}),
    );
}

#[test]
fn gemini_counts_a_message_once_with_its_thinking_as_output() {
    let world = World::new();
    let tokens =
        json!({"input": 100, "cached": 60, "output": 3, "thoughts": 4, "tool": 5, "total": 112});
    let message = merged(
        gemini::message("gemini", "ok"),
        json!({"id": "a", "model": "m", "tokens": tokens}),
    );
    gemini::chat(&world, "chat", time(9), &[message.clone(), message]);
    assert_eq!(sums(&world), ["m 45 0 60 7 1 -"]);
}

#[test]
fn qwen_counts_by_its_telemetry_which_has_the_side_requests_too() {
    let world = World::new();
    let telemetry = |id: &str| {
        let event = json!({"event.name": "qwen-code.api_response", "model": "m", "input_token_count": 100,
            "cached_content_token_count": 60, "total_token_count": 107});
        json!({"type": "system", "uuid": id, "timestamp": iso(0), "systemPayload": {"uiEvent": event}})
    };
    let usage =
        json!({"promptTokenCount": 100, "cachedContentTokenCount": 60, "totalTokenCount": 107});
    let reply = merged(
        more::qwen_said("assistant", json!({"text": "ok"})),
        json!({"model": "m", "usageMetadata": usage}),
    );
    more::qwen_chat(&world, "a", &[telemetry("one"), reply, telemetry("two")]);
    assert_eq!(sums(&world), ["m 80 0 120 14 2 -"]);
}

#[test]
fn kimi_counts_two_like_requests_of_one_log_but_not_a_forks_copies() {
    let world = World::new();
    let usage = json!({"inputOther": 4, "inputCacheCreation": 3, "inputCacheRead": 2, "output": 1});
    let record = json!({"type": "usage.record", "model": "m", "usage": usage, "time": ago(5)});
    for id in ["parent", "fork"] {
        more::kimi_session(&world, id, json!({}), &[record.clone(), record.clone()]);
    }
    assert_eq!(sums(&world), ["m 8 6 4 2 2 -"]);
}

#[test]
fn grok_counts_a_sub_agent_in_its_parents_turn_only() {
    let world = World::new();
    for (id, input, calls) in [("parent", 300, 3), ("child", 100, 1)] {
        let sum = json!({"inputTokens": input, "cachedReadTokens": 60, "outputTokens": 7, "modelCalls": calls, "costUsdTicks": 5e9});
        let turns = json!({"turns": [{"endedAt": iso(5), "modelUsage": {"m": sum}}]});
        world.write(
            &format!(".grok/sessions/p/{id}/usage.json"),
            turns.to_string(),
        );
        world.write(&format!(".grok/sessions/p/{id}/updates.jsonl"), "");
        let summary = json!({"info": {"id": id, "cwd": world.shop}, "session_kind": if id == "child" { "subagent" } else { "main" }});
        world.write(
            &format!(".grok/sessions/p/{id}/summary.json"),
            summary.to_string(),
        );
    }
    world.write(
        ".grok/sessions/p/parent/subagents/child/meta.json",
        r#"{"status": "completed"}"#,
    );
    assert_eq!(sums(&world), ["m 240 0 60 7 3 0.5"]);

    world.write(".grok/sessions/p/parent/usage.json", "{");
    world
        .run("usage --json")
        .warns("usage.json beside it: the JSON is cut short");
}

#[test]
fn vibe_counts_its_running_total_and_that_of_a_sub_agent_which_has_ended() {
    let world = World::new();
    let total = |input: i64| {
        let mut state = more::vibe_state("idle");
        state["session"]["tokenUsage"] =
            json!({"inputTokens": input, "cachedInputTokens": input / 2, "outputTokens": 1});
        json!({"type": "projection_delta", "payload": {"delta": [{"state": state}]}})
    };
    more::vibe_session(&world, "parent", &[], &[total(600), total(1000)]);
    more::vibe_session(&world, "child", &[], &[total(400)]);
    let snapshot = "generations/0000000000000007/projection-state.json";
    world.write(
        &format!(".vibe/logs/session/unified/child/{snapshot}"),
        "{}",
    );
    let child = world.directory(".vibe/logs/session/unified/child");
    std::fs::remove_file(child.join("meta.json")).unwrap();
    let generation = child
        .join("generations")
        .read_dir()
        .unwrap()
        .next()
        .unwrap()
        .unwrap()
        .path();
    let identity = json!({"identity": {"kind": "subagent", "parent_session_id": "parent"}});
    std::fs::write(generation.join("runtime-state.json"), identity.to_string()).unwrap();
    assert_eq!(
        table(&world, "--by session,model -o session,model,total_tokens"),
        ["parent devstral 1402"]
    );
}
