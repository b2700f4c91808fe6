//! What a session has been doing, from its record or its log.

use std::path::PathBuf;

use jiff::Timestamp;

/// Each field but the last two is the column of that name.
#[derive(Clone, Debug, Default)]
pub struct Activity {
    pub phase: Option<String>,
    pub instruction: Option<String>,
    pub tool: Option<String>,
    pub command: Option<String>,
    pub asking: Option<String>,
    pub last_reply: Option<String>,
    pub error: Option<String>,
    pub model: Option<String>,
    pub context_tokens: Option<i64>,
    pub context_window: Option<i64>,
    pub context_left: Option<f64>,
    pub total_tokens: Option<i64>,
    pub message_count: Option<i64>,
    pub paths_written: Option<Vec<PathBuf>>,
    pub claims: Option<Vec<PathBuf>>,

    /// For the guard: all of `paths_written`, resolved and not clamped.
    pub writes: Vec<Write>,
    /// The same for `claims`.
    pub claimed: Option<Vec<PathBuf>>,
}

#[derive(Clone, Debug, PartialEq)]
pub struct Write {
    pub path: PathBuf,
    pub time: Option<Timestamp>,
}
