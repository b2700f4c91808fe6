//! Gemini CLI's processes and chats.

use std::path::PathBuf;

use jiff::Timestamp;

use super::{StandIn, Value, World, iso, json};

/// `gemini ARGUMENTS`, which has no chat yet.
pub fn start(world: &World, arguments: &str) -> StandIn {
    world.directory(".gemini");
    world.program("node", &format!("node /bin/gemini {arguments}"))
}

/// Writes a chat in `shop`. It is a process's own if it began when that started.
pub fn chat(world: &World, id: &str, began: Timestamp, rows: &[Value]) -> PathBuf {
    let mut directory = world.shop.to_str().unwrap().to_owned();
    if cfg!(windows) {
        directory = directory.to_lowercase();
    }
    let projects = json!({"projects": {directory: "shop"}});
    world.write(".gemini/projects.json", projects.to_string());
    let header = json!({"sessionId": id, "startTime": began.to_string(), "kind": "main"});
    world.write_lines(
        &format!(".gemini/tmp/shop/chats/session-{id}.jsonl"),
        &[&[header], rows].concat(),
    )
}

pub fn message(kind: &str, content: &str) -> Value {
    json!({"id": "m", "timestamp": iso(0), "type": kind, "content": content})
}
