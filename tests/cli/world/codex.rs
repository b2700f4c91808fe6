//! Codex's processes, locks and rollouts.

use std::path::PathBuf;

use super::{StandIn, Value, World, iso, json, merged};

/// `codex ARGUMENTS`, which hosts no thread yet.
pub fn start(world: &World, arguments: &str) -> StandIn {
    world.directory(".codex/thread-writer-locks");
    world.program("codex", &format!("codex {arguments}"))
}

pub fn lock_path(world: &World, id: &str) -> PathBuf {
    world
        .directory(".codex/thread-writer-locks")
        .join(format!("{id}.lock"))
}

/// Has `host` lock a new thread, and returns its id. The ids of a host sort by `number`.
pub fn hold(world: &World, host: &mut StandIn, number: u8) -> String {
    let id = format!("019b0000-0000-7000-8000-{:09}{number:03}", host.pid);
    host.lock(&lock_path(world, &id));
    id
}

pub fn event(kind: &str, fields: Value) -> Value {
    json!({"timestamp": iso(0), "type": "event_msg", "payload": merged(json!({"type": kind}), fields)})
}

/// The rows with which a turn begins.
pub fn prompt(world: &World, text: &str) -> Vec<Value> {
    vec![
        event("task_started", json!({})),
        json!({"timestamp": iso(0), "type": "turn_context", "payload": {"model": "gpt", "cwd": world.shop}}),
        event(
            "item_completed",
            json!({"item": {"type": "UserMessage", "content": [{"type": "text", "text": text}]}}),
        ),
    ]
}

/// The rows with which a turn ends well.
pub fn reply(total_tokens: u64) -> Vec<Value> {
    let message = json!({"type": "message", "role": "assistant", "content": [{"type": "output_text", "text": "done"}]});
    let info = json!({"total_token_usage": {"total_tokens": total_tokens}, "last_token_usage": {"total_tokens": 40}});
    vec![
        json!({"timestamp": iso(0), "type": "response_item", "payload": message}),
        event("token_count", json!({"info": info})),
        event("task_complete", json!({"last_agent_message": "done"})),
    ]
}

/// Writes the rollout of a thread in `shop`, unless `meta` says otherwise.
pub fn rollout(world: &World, id: &str, meta: Value, rows: &[Value]) -> PathBuf {
    let meta = merged(
        json!({"id": id, "cwd": world.shop, "cli_version": "0.177.3", "base_instructions": "x".repeat(22_000)}),
        meta,
    );
    let rows = [&[json!({"type": "session_meta", "payload": meta})], rows].concat();
    world.write_lines(
        &format!(".codex/sessions/2025/12/09/rollout-2025-12-09T00-00-00-{id}.jsonl"),
        &rows,
    )
}
