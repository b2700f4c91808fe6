//! What a session has been doing, from its record or its log.

use std::fmt;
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
    pub error: Option<TurnError>,
    pub model: Option<String>,
    pub context_tokens: Option<i64>,
    pub context_window: Option<i64>,
    pub context_left: Option<f64>,
    pub total_tokens: Option<i64>,
    pub message_count: Option<i64>,
    pub paths_written: Option<Vec<PathBuf>>,
    pub claims: Option<Vec<PathBuf>>,
    pub first_prompt: Option<String>,
    pub cost: Option<f64>,
    pub quota_used: Option<f64>,
    pub quota_resets_at: Option<Timestamp>,
    pub permission_mode: Option<String>,
    pub subagents: Option<Vec<String>>,
    pub pull_request: Option<String>,
    /// For `top`: all of `last_reply`, with its lines.
    pub whole_reply: Option<String>,

    /// For the guard: all of `claims`, resolved and not clamped.
    pub claimed: Option<Vec<PathBuf>>,
}

impl Activity {
    /// The texts that somebody said or typed.
    pub fn prose(&mut self) -> impl Iterator<Item = &mut String> {
        let texts = [
            &mut self.instruction,
            &mut self.command,
            &mut self.asking,
            &mut self.last_reply,
            &mut self.first_prompt,
            &mut self.whole_reply,
        ];
        let error = self.error.as_mut().map(|error| &mut error.message);
        texts
            .into_iter()
            .flatten()
            .chain(error)
            .chain(self.subagents.iter_mut().flatten())
    }
}

#[derive(Clone, Debug, PartialEq)]
pub struct Write {
    pub path: PathBuf,
    pub time: Option<Timestamp>,
}

/// Why a turn's request to the model failed.
#[derive(Clone, Debug, PartialEq, Eq)]
pub struct TurnError {
    pub message: String,
    /// The agent is trying again, so the turn goes on.
    pub is_retrying: bool,
}

impl TurnError {
    const RETRYING: &str = "retrying: ";

    pub fn last(message: impl Into<String>) -> Self {
        Self {
            message: message.into(),
            is_retrying: false,
        }
    }

    /// Reads the `error` column of another host's row.
    pub fn parse(column: &str) -> Self {
        let retried = column.strip_prefix(Self::RETRYING);
        Self {
            message: retried.unwrap_or(column).to_owned(),
            is_retrying: retried.is_some(),
        }
    }
}

impl fmt::Display for TurnError {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        write!(
            f,
            "{}{}",
            if self.is_retrying { Self::RETRYING } else { "" },
            self.message
        )
    }
}
