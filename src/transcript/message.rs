//! One row of a conversation.

use jiff::{SignedDuration, Timestamp};

use super::join::Digest;
use crate::base::vocabulary::vocabulary;
use crate::input::edit::Edit;

vocabulary! {
    pub enum MessageKind {
        Prompt = "prompt", "what the user typed";
        Reply = "reply", "what the model said";
        Call = "call", "a tool that it called";
        Error = "error", "why a turn failed";
        Compaction = "compaction", "the conversation was summed up";
    }
}

/// The texts are not safe to show until they have been masked.
#[derive(Clone, Debug)]
pub struct Message {
    pub time: Option<Timestamp>,
    pub kind: MessageKind,
    pub tool: Option<String>,
    pub text: String,
    /// Whether a call failed, once it has ended.
    pub failed: Option<bool>,
    pub duration: Option<SignedDuration>,
    /// The beginning of a failed call's output.
    pub error: Option<String>,
    /// The task of the sub-agent whose row this is.
    pub subagent: Option<String>,
    /// What a call did to files, if that was asked for.
    pub edits: Vec<Edit>,
    /// The same for all copies of this row, which a sub-agent's log and its parent's may both have.
    pub identity: Option<Digest>,
}

impl Message {
    pub fn new(kind: MessageKind, text: String, time: Option<Timestamp>) -> Self {
        Self {
            time,
            kind,
            tool: None,
            text,
            failed: None,
            duration: None,
            error: None,
            subagent: None,
            edits: Vec::new(),
            identity: None,
        }
    }
}
