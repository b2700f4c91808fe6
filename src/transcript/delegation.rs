//! Gives each call of a sub-agent its task, in a log that the sub-agent shares with its parent.

use std::collections::VecDeque;

use super::call::{Call, Caller};
use super::message::Message;
use super::strand::UNKNOWN_TASK;
use super::tools::ToolKind;
use crate::base::text;

/// How many messages back the call that started a sub-agent is looked for.
const MAX_HELD: usize = 5000;

/// Takes messages newest first, and so holds a sub-agent's until it meets the call that started it.
#[derive(Default)]
pub struct TaskFinder {
    /// Each message is held with its caller, for as long as that is a sub-agent without a task.
    held: VecDeque<(Message, Caller)>,
}

impl TaskFinder {
    /// Takes the next older message, with the call that it shows, if any.
    pub fn push(&mut self, mut message: Message, call: Option<&Call>) {
        if let Some(call) = call
            && call.kind == ToolKind::Subagent
        {
            self.name_calls_under(call);
        }
        let caller = call.map(|call| call.caller.clone()).unwrap_or_default();
        if matches!(caller, Caller::Subagent(_)) {
            message.subagent = Some(UNKNOWN_TASK.to_owned());
        }
        self.held.push_back((message, caller));
    }

    /// The newest message, unless that still waits for its task.
    pub fn pop_ready(&mut self) -> Option<Message> {
        let (_, caller) = self.held.front()?;
        if matches!(caller, Caller::Subagent(_)) && self.held.len() < MAX_HELD {
            return None;
        }
        self.pop()
    }

    pub fn pop(&mut self) -> Option<Message> {
        Some(self.held.pop_front()?.0)
    }

    fn name_calls_under(&mut self, start: &Call) {
        let task = start.subject.as_deref().and_then(text::clean_prose);
        for (message, caller) in &mut self.held {
            // The oldest logs don't say which call it was, so the nearest is taken.
            if let Caller::Subagent(started_by) = caller
                && started_by.as_ref().is_none_or(|id| *id == start.id)
            {
                message.subagent = task.clone().or(message.subagent.take());
                *caller = Caller::Model;
            }
        }
    }
}
