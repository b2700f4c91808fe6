//! The transcripts that make up one session's conversation: its own, and its sub-agents'.

use std::sync::Arc;

use jiff::Timestamp;

use super::account;
use super::handle::Transcript;
use crate::input::Fault;

/// Stands for the task of a sub-agent whose log doesn't give one.
pub const UNKNOWN_TASK: &str = "a sub-agent";

#[derive(Clone)]
pub struct Strand {
    pub transcript: Arc<dyn Transcript>,
    pub role: Role,
}

#[derive(Clone, Copy, PartialEq, Eq)]
pub enum Role {
    Session,
    /// A sub-agent of the session. Only its calls count, and what the user has said to those.
    Subagent,
    /// A sub-agent that is read without its parent, so its replies count too.
    LoneSubagent,
}

impl Strand {
    pub fn new(transcript: Arc<dyn Transcript>, role: Role) -> Self {
        Self { transcript, role }
    }

    /// The strands of those of its sub-agents that have no row, and were active since then.
    pub fn subagents(&self, since: Option<Timestamp>) -> Result<Vec<Self>, Fault> {
        let since = since.unwrap_or(Timestamp::UNIX_EPOCH);
        let mut strands = Vec::new();
        for transcript in self.transcript.subagents(since)? {
            strands.push(Self::new(transcript.into(), Role::Subagent));
        }
        Ok(strands)
    }

    /// What the sub-agent was asked to do. `None` for a session.
    pub fn task(&self) -> Option<String> {
        if self.role == Role::Session {
            return None;
        }
        let transcript = self.transcript.as_ref();
        // A log that can't be read gives its warning when its rows are read.
        let first_prompt = || account::first_prompt(transcript).ok()?;
        let task = transcript.task().or_else(first_prompt);
        Some(task.unwrap_or_else(|| UNKNOWN_TASK.to_owned()))
    }
}
