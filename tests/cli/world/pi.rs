//! pi's processes and session files.

use std::path::PathBuf;

use jiff::Timestamp;

use super::{StandIn, Value, World, json};

/// `pi`, which has no session file yet.
pub fn start(world: &World) -> StandIn {
    world.directory(".pi/agent");
    process(world)
}

/// `pi`, without its data directory.
pub fn process(world: &World) -> StandIn {
    // Windows has no process titles.
    let command_line = if cfg!(windows) {
        r"node C:\npm\pi-coding-agent\dist\bundle\cli.js"
    } else {
        "pi"
    };
    world.program("node", command_line)
}

/// Writes a session in `shop`. It is a process's own if it began when that started.
pub fn session(world: &World, id: &str, began: Timestamp, rows: &[Value]) -> PathBuf {
    let header =
        json!({"type": "session", "id": id, "timestamp": began.to_string(), "cwd": world.shop});
    let slug = world
        .shop
        .to_str()
        .unwrap()
        .trim_start_matches('/')
        .replace(['/', '\\', ':'], "-");
    world.write_lines(
        &format!(".pi/agent/sessions/--{slug}--/t_{id}.jsonl"),
        &[&[header], rows].concat(),
    )
}

pub fn message(time: Timestamp, message: Value) -> Value {
    json!({"type": "message", "timestamp": time.to_string(), "message": message})
}
