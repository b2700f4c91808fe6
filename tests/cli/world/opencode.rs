//! opencode's processes, and the log that they share.

use std::path::PathBuf;

use jiff::Timestamp;

use super::{StandIn, World, append};

/// `opencode ARGUMENTS`, which has logged nothing yet.
pub fn start(world: &World, arguments: &str) -> StandIn {
    world.directory(".local/share/opencode");
    world.program("opencode", &format!("opencode {arguments}"))
}

pub fn log_path(world: &World) -> PathBuf {
    world.directory(".local/share/opencode/log").join("opencode.log")
}

/// Logs the start of a run in `shop`. It is a process's own if it began when that started.
pub fn begin(world: &World, run: &str, began: Timestamp) {
    let fields = format!("run={run} message=\"creating instance\" directory={}", world.shop.display());
    append(&log_path(world), format!("timestamp={began:.3} level=INFO {fields}\n"));
}

/// Logs a line with these `key=value` fields.
pub fn log(world: &World, fields: &str) {
    append(&log_path(world), format!("timestamp={:.3} level=INFO {fields}\n", Timestamp::now()));
}
