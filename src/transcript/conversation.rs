//! A conversation as a person would read it.
//!
//! Each prompt, reply and call stands once, and none that was taken back.

use std::hash::Hash;
use std::mem;
use std::ops::ControlFlow;

use foldhash::HashSet;
use jiff::{SignedDuration, Timestamp};

use super::call::Caller;
use super::entry::{Entry, Line, TurnMark};
use super::handle::{Direction, Transcript};
use super::join::{CallJoiner, Digest, JoinedCall, Occurrence, digest};
use super::rewind::Rewinder;
use crate::base::vocabulary::vocabulary;
use crate::input::Fault;
use crate::session::Fields;

/// To bound the memory, all that is remembered of newer lines is forgotten at this size.
const MAX_REMEMBERED: usize = 100_000;

const FIELDS: Fields = Fields::TURN
    .union(Fields::PROMPT)
    .union(Fields::REPLY)
    .union(Fields::CONTEXT)
    .union(Fields::WRITES)
    .union(Fields::REWINDS)
    .union(Fields::DETAILS);

vocabulary! {
    pub enum MessageKind {
        Prompt = "prompt", "what the user typed";
        Reply = "reply", "what the model said";
        Call = "call", "a tool that it called";
        Error = "error", "why a turn failed";
        Compaction = "compaction", "the conversation was summed up";
    }
}

/// One row of a conversation.
#[derive(Clone, Debug)]
pub struct Message {
    pub time: Option<Timestamp>,
    pub kind: MessageKind,
    pub tool: Option<String>,
    /// The whole text, which is not safe to show.
    pub text: String,
    /// Whether a call failed, once it has ended.
    pub failed: Option<bool>,
    pub duration: Option<SignedDuration>,
    /// The beginning of a failed call's output, which is not safe to show.
    pub error: Option<String>,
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
        }
    }
}

/// Visits the messages in the last `max_lines` of a log, newest first. Returns the lines read.
pub fn read(
    transcript: &dyn Transcript,
    max_lines: usize,
    visit: &mut dyn FnMut(Message) -> ControlFlow<()>,
) -> Result<usize, Fault> {
    let mut rewinder = Rewinder::default();
    let mut deduplicator = Deduplicator::default();
    let mut lines_read = 0;
    let mut flow = ControlFlow::Continue(());
    transcript.read(Direction::Backward, FIELDS, &mut |line| {
        lines_read += 1;
        flow = deduplicator.visit_lines(rewinder.take(line), visit);
        if lines_read < max_lines {
            flow
        } else {
            ControlFlow::Break(())
        }
    })?;
    if flow.is_continue() {
        let _ = deduplicator.visit_lines(rewinder.finish(), visit);
    }
    Ok(lines_read)
}

/// Takes lines newest first, and makes one message of what a log has several times.
#[derive(Default)]
struct Deduplicator {
    /// The time of the current line, or else of the nearest newer one.
    time: Option<Timestamp>,
    calls: CallJoiner,
    seen: HashSet<Digest>,
    /// The text of the last message that was given, if that was a reply.
    newer_reply: Option<String>,
    /// A newer entry has said that the failure before it was tried again.
    is_retrying: bool,
}

impl Deduplicator {
    fn visit_lines(
        &mut self,
        lines: Vec<Line>,
        visit: &mut dyn FnMut(Message) -> ControlFlow<()>,
    ) -> ControlFlow<()> {
        for line in lines {
            self.begin_line(line.time);
            for entry in line.entries.into_iter().rev() {
                if let Some(message) = self.take(entry) {
                    self.newer_reply = match message.kind {
                        MessageKind::Reply => Some(message.text.clone()),
                        _ => None,
                    };
                    visit(message)?;
                }
            }
        }
        ControlFlow::Continue(())
    }

    fn begin_line(&mut self, time: Option<Timestamp>) {
        let time = time.or(self.time);
        if self.seen.len() + self.calls.size() > MAX_REMEMBERED {
            *self = Self::default();
        }
        self.time = time;
    }

    fn take(&mut self, entry: Entry) -> Option<Message> {
        if let Some(joined) = self.calls.take(&entry, self.time) {
            return call_message(&joined);
        }
        match entry {
            Entry::Prompt(prompt) => self.take_prompt(prompt.text, prompt.time.or(self.time)),
            // A queued prompt counts only if it was not logged again when its turn came.
            Entry::Queued(prompt) if self.is_new(&prompt.text) => Some(Message::new(
                MessageKind::Prompt,
                prompt.text,
                prompt.time.or(self.time),
            )),
            Entry::Withdrawn(text) => {
                self.seen.insert(digest(&text));
                None
            }
            Entry::Remark(remark) => self.take_prompt(remark.text, remark.time.or(self.time)),
            Entry::Reply(reply) => self.take_reply(reply.text, reply.time.or(self.time)),
            Entry::Retry => {
                self.is_retrying = true;
                None
            }
            Entry::Turn(TurnMark::Failed(text), _) => self.take_failure(text),
            Entry::Compacted(_) => Some(Message::new(
                MessageKind::Compaction,
                String::new(),
                self.time,
            )),
            _ => None,
        }
    }

    fn take_prompt(&mut self, text: String, time: Option<Timestamp>) -> Option<Message> {
        // The text alone is remembered for its queued copy. The user may well repeat a prompt.
        self.seen.insert(digest(&text));
        if !self.is_new((MessageKind::Prompt as u8, time, &text)) {
            return None;
        }
        Some(Message::new(MessageKind::Prompt, text, time))
    }

    /// A reply may be logged again as it grows, and once more as the turn's last word.
    fn take_reply(&mut self, text: String, time: Option<Timestamp>) -> Option<Message> {
        let newer_reply = self.newer_reply.as_deref();
        let has_grown = newer_reply.is_some_and(|newer| newer.starts_with(&text));
        if !self.is_new((time, &text)) || has_grown {
            return None;
        }
        Some(Message::new(MessageKind::Reply, text, time))
    }

    fn take_failure(&mut self, text: String) -> Option<Message> {
        if mem::take(&mut self.is_retrying) {
            return None;
        }
        Some(Message::new(MessageKind::Error, text, self.time))
    }

    fn is_new(&mut self, identity: impl Hash) -> bool {
        self.seen.insert(digest(identity))
    }
}

fn call_message(joined: &JoinedCall<'_>) -> Option<Message> {
    let call = joined.call;
    if joined.occurrence != Occurrence::Newest || call.is_request() {
        return None;
    }
    if call.caller == Caller::User {
        let typed = format!("!{}", call.text());
        return Some(Message::new(MessageKind::Prompt, typed, joined.began));
    }
    let error = joined.output.as_deref().filter(|output| !output.is_empty());
    Some(Message {
        tool: call.tool.clone(),
        failed: joined.failed(),
        duration: joined.duration(),
        error: error.map(str::to_owned),
        ..Message::new(MessageKind::Call, call.text(), joined.began)
    })
}
