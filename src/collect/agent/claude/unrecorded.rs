//! A Claude that has no record where it was looked for, and so is no row.

use crate::collect::Look;
use crate::collect::agent::recognition;
use crate::os::context::Context;

impl Look {
    /// Says which of those run. It scans the process table, so it is for a user who wonders what is missing.
    pub fn unrecorded_claudes(&self, context: &Context) -> Option<String> {
        let is_there = |relative| context.in_home(relative).is_some_and(|path| path.exists());
        if !(is_there(".claude") || is_there(".local/share/claude")) {
            return None;
        }
        let unlisted =
            recognition::claudes().into_iter().filter(|pid| self.everyone().all(|row| row.pid != Some(*pid)));
        let pids: Vec<_> = unlisted.map(|pid| format!("pid {pid}")).collect();
        (!pids.is_empty()).then(|| {
        format!(
            "Claude runs with no record ({}): it is an old one, or its CLAUDE_CONFIG_DIR is missing from SQUADRANT_CLAUDE_DIRS",
            pids.join(", ")
        )
    })
    }
}
