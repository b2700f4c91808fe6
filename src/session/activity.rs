//! A session's recent work, as its record or its log tells it.

use std::fmt;
use std::path::PathBuf;

use jiff::Timestamp;

/// Each field but the last two holds the column of the same name.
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
    pub question: Option<String>,
    pub task: Option<String>,
    pub tasks_done: Option<i64>,
    pub tasks_total: Option<i64>,
    pub commits: Option<Vec<String>>,
    pub uncommitted: Option<Vec<PathBuf>>,
    pub reply_start: Option<String>,
    /// The whole of `last_reply`, with its line breaks, for `top`.
    pub whole_reply: Option<String>,
    /// The whole list of `claims`, as resolved paths, for the guard.
    pub resolved_claims: Option<Vec<PathBuf>>,
}

impl Activity {
    /// The free texts, any of which may hold a secret.
    pub fn free_texts_mut(&mut self) -> impl Iterator<Item = &mut String> {
        let texts = [
            &mut self.instruction,
            &mut self.command,
            &mut self.asking,
            &mut self.last_reply,
            &mut self.first_prompt,
            &mut self.question,
            &mut self.task,
            &mut self.reply_start,
            &mut self.whole_reply,
        ];
        let error = self.error.as_mut().map(|error| &mut error.message);
        let subagents = self.subagents.iter_mut().flatten();
        let commits = self.commits.iter_mut().flatten();
        texts
            .into_iter()
            .flatten()
            .chain(error)
            .chain(subagents)
            .chain(commits)
    }
}

/// A file that a session has written.
#[derive(Clone, Debug, PartialEq)]
pub struct WrittenFile {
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
    const RETRYING_PREFIX: &str = "retrying: ";

    /// An error that has ended its turn.
    pub fn fatal(message: impl Into<String>) -> Self {
        Self {
            message: message.into(),
            is_retrying: false,
        }
    }

    /// Reads the `error` column of another host's row.
    pub fn parse(column: &str) -> Self {
        match column.strip_prefix(Self::RETRYING_PREFIX) {
            Some(message) => Self {
                message: message.to_owned(),
                is_retrying: true,
            },
            None => Self::fatal(column),
        }
    }
}

impl fmt::Display for TurnError {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        if self.is_retrying {
            f.write_str(Self::RETRYING_PREFIX)?;
        }
        f.write_str(&self.message)
    }
}
