//! A conversation as a person would read it.
//!
//! Each prompt, reply and call stands once, and none that was taken back.

use std::hash::Hash;
use std::mem;
use std::ops::ControlFlow;

use foldhash::{HashMap, HashSet};
use jiff::Timestamp;

use super::call::{Call, Caller};
use super::delegation::TaskFinder;
use super::entry::{Entry, Line, TimedText, TurnMark};
use super::handle::Direction;
use super::join::{self, CallJoiner, Digest, JoinedCall, Occurrence, digest};
use super::message::{Message, MessageKind};
use super::rewind::Rewinder;
use super::strand::{Role, Strand};
use super::tools::ToolKind;
use crate::input::Fault;
use crate::input::edit::Edit;
use crate::session::Fields;

/// To bound the memory, all that is remembered of newer lines is forgotten at this size.
const MAX_REMEMBERED: usize = 100_000;

const FIELDS: Fields = Fields::TURN
    .union(Fields::PROMPT)
    .union(Fields::REPLY)
    .union(Fields::CONTEXT)
    .union(Fields::WRITES)
    .union(Fields::REWINDS)
    .union(Fields::DETAILS)
    .union(Fields::EDITS);

type Visitor<'a> = &'a mut dyn FnMut(Message) -> ControlFlow<()>;

/// What a reading has found out about a log.
pub struct Reading {
    pub lines: usize,
    /// Whether the log has written earlier turns again, so that only the times give their order.
    pub has_copies: bool,
}

/// Visits the messages in the last `max_lines` of a log, newest first.
pub fn read(strand: &Strand, max_lines: usize, visit: Visitor<'_>) -> Result<Reading, Fault> {
    let mut rewinder = Rewinder::default();
    let mut reader = MessageReader::new(strand);
    let mut lines_read = 0;
    let mut flow = ControlFlow::Continue(());
    let read = strand
        .transcript
        .read(Direction::Backward, FIELDS, &mut |line| {
            lines_read += 1;
            flow = reader.visit_lines(rewinder.take(line), visit);
            if lines_read < max_lines {
                flow
            } else {
                ControlFlow::Break(())
            }
        });
    if flow.is_continue() {
        let _ = reader.finish(rewinder.finish(), visit);
    }
    read?;
    Ok(Reading {
        lines: lines_read,
        has_copies: reader.has_copies,
    })
}

/// Takes lines newest first, and makes one message of what a log has several times.
struct MessageReader {
    role: Role,
    /// The task of the sub-agent whose log this is.
    task: Option<String>,
    /// The time of the current line, or else of the nearest newer one.
    time: Option<Timestamp>,
    newer: NewerLines,
    messages: TaskFinder,
    has_copies: bool,
}

/// What the newer lines mean for the older ones.
#[derive(Default)]
struct NewerLines {
    calls: CallJoiner,
    seen: HashSet<Digest>,
    /// How often each text has been given to the model, or taken back, since it was last queued.
    dequeued: HashMap<Digest, usize>,
    /// The text of the last message, if that was a reply.
    reply: Option<String>,
    /// A newer entry has said that the failure before it was tried again.
    is_retrying: bool,
    /// The edits that the agent has reported with a result, by the call's id.
    reported_edits: HashMap<Digest, Vec<Edit>>,
    /// The commands that have ended in this turn, and are in no call so far.
    unclaimed_runs: Vec<Message>,
}

impl MessageReader {
    fn new(strand: &Strand) -> Self {
        Self {
            role: strand.role,
            task: strand.task(),
            time: None,
            newer: NewerLines::default(),
            messages: TaskFinder::default(),
            has_copies: false,
        }
    }

    fn visit_lines(&mut self, lines: Vec<Line>, visit: Visitor<'_>) -> ControlFlow<()> {
        for line in lines {
            self.take_line(line);
            while let Some(message) = self.messages.pop_ready() {
                visit(message)?;
            }
        }
        ControlFlow::Continue(())
    }

    fn finish(&mut self, last_lines: Vec<Line>, visit: Visitor<'_>) -> ControlFlow<()> {
        self.visit_lines(last_lines, visit)?;
        while let Some(message) = self.messages.pop() {
            visit(message)?;
        }
        ControlFlow::Continue(())
    }

    fn take_line(&mut self, line: Line) {
        self.time = line.time.or(self.time);
        if self.newer.seen.len() + self.newer.calls.size() > MAX_REMEMBERED {
            self.newer = NewerLines::default();
        }
        let result_id = line.entries.iter().find_map(|entry| match entry {
            Entry::Result(result) => Some(digest(&result.id)),
            _ => None,
        });
        for entry in line.entries.into_iter().rev() {
            if let Some(joined) = self.newer.calls.take(&entry, self.time) {
                self.take_call(&joined);
            } else if let Entry::Edited(edits) = entry {
                self.newer.reported_edits.extend(result_id.zip(Some(edits)));
            } else if let Some(message) = self.take_entry(entry) {
                self.give(message, None);
            }
        }
    }

    fn give(&mut self, mut message: Message, call: Option<&Call>) {
        self.newer.reply = match message.kind {
            MessageKind::Reply => Some(message.text.clone()),
            _ => None,
        };
        if message.kind != MessageKind::Prompt {
            message.subagent.clone_from(&self.task);
        }
        self.messages.push(message, call);
    }

    fn take_entry(&mut self, entry: Entry) -> Option<Message> {
        let is_users_session = self.role == Role::Session;
        match entry {
            Entry::Remark(remark) => self.take_words(remark),
            _ if self.role == Role::Subagent => None,
            Entry::Prompt(prompt) if is_users_session => self.take_prompt(prompt),
            Entry::Queued(prompt) if is_users_session => self.take_queued(prompt),
            Entry::Withdrawn(text) => {
                self.note_dequeued(&text);
                None
            }
            Entry::Reply(reply) => self.take_reply(reply.text, reply.time.or(self.time)),
            Entry::Retry => {
                self.newer.is_retrying = true;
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

    fn take_prompt(&mut self, prompt: TimedText) -> Option<Message> {
        self.newer.unclaimed_runs.clear();
        let message = self.take_words(prompt);
        self.has_copies |= message.is_none();
        let message = message?;
        self.note_dequeued(&message.text);
        Some(message)
    }

    /// The time is part of the identity, since the user may well say the same twice.
    fn take_words(&mut self, words: TimedText) -> Option<Message> {
        let time = words.time.or(self.time);
        let identity = digest((MessageKind::Prompt as u8, time, &words.text));
        if !self.newer.seen.insert(identity) {
            return None;
        }
        Some(Message {
            identity: Some(identity),
            ..Message::new(MessageKind::Prompt, words.text, time)
        })
    }

    fn note_dequeued(&mut self, text: &str) {
        *self.newer.dequeued.entry(digest(text)).or_default() += 1;
    }

    /// A queued prompt counts only if it was not logged again when its turn came.
    fn take_queued(&mut self, prompt: TimedText) -> Option<Message> {
        match self.newer.dequeued.get_mut(&digest(&prompt.text)) {
            Some(count) if *count > 0 => {
                *count -= 1;
                None
            }
            _ => self.take_words(prompt),
        }
    }

    /// A reply may be logged again as it grows, and once more as the turn's last word.
    fn take_reply(&mut self, text: String, time: Option<Timestamp>) -> Option<Message> {
        let newer_reply = self.newer.reply.as_deref();
        let has_grown = newer_reply.is_some_and(|newer| newer.starts_with(&text));
        if !self.is_new((time, &text)) || has_grown {
            return None;
        }
        Some(Message::new(MessageKind::Reply, text, time))
    }

    fn take_failure(&mut self, text: String) -> Option<Message> {
        if mem::take(&mut self.newer.is_retrying) {
            return None;
        }
        Some(Message::new(MessageKind::Error, text, self.time))
    }

    fn is_new(&mut self, identity: impl Hash) -> bool {
        self.newer.seen.insert(digest(identity))
    }

    fn take_call(&mut self, joined: &JoinedCall<'_>) {
        let call = joined.call;
        if joined.occurrence == Occurrence::Older || call.is_request() {
            return;
        }
        let mut message = call_message(joined);
        if joined.occurrence == Occurrence::Command {
            return self.newer.unclaimed_runs.push(message);
        }
        let runs = &mut self.newer.unclaimed_runs;
        if let Some(index) = runs.iter().rposition(|run| run.text == message.text) {
            runs.remove(index);
        }
        // A script may put its commands together as it runs. Only their ends then show them.
        if call.kind == ToolKind::Shell && call.command.is_none() && !runs.is_empty() {
            for mut run in mem::take(runs) {
                run.tool.clone_from(&call.tool);
                self.give(run, None);
            }
            return;
        }
        message.edits = match self.newer.reported_edits.remove(&digest(&call.id)) {
            Some(edits) if !edits.is_empty() => edits,
            _ => call.edits.clone(),
        };
        self.give(message, Some(call));
    }
}

fn call_message(joined: &JoinedCall<'_>) -> Message {
    let call = joined.call;
    if call.caller == Caller::User {
        let typed = format!("!{}", call.text());
        return Message::new(MessageKind::Prompt, typed, joined.began);
    }
    let error = joined.output.as_deref().filter(|output| !output.is_empty());
    Message {
        tool: call.tool.clone(),
        failed: joined.failed(),
        duration: joined.duration(),
        error: error.map(str::to_owned),
        identity: (!call.id.is_empty()).then(|| join::identity(call)),
        ..Message::new(MessageKind::Call, call.text(), joined.began)
    }
}
