//! A conversation as a person would read it: each prompt, reply and call once, and none that was taken back.

use std::collections::HashSet;
use std::hash::{BuildHasher, Hash};
use std::ops::ControlFlow;

use foldhash::HashMap;
use foldhash::fast::FixedState;
use jiff::{SignedDuration, Timestamp};

use super::call::Call;
use super::entry::{Entry, Line, Mark, Message, Outcome, Rewind};
use super::handle::{Direction, Transcript};
use super::tools::{Gate, ToolKind};
use crate::base::text;
use crate::base::vocabulary::vocabulary;
use crate::input::Fault;
use crate::session::Fields;

/// How many lines back the point is looked for that a turn goes on from.
const MAX_REWIND: usize = 5000;
/// What is remembered to tell a repetition is forgotten at this size, which bounds the memory.
const MAX_REMEMBERED: usize = 100_000;

vocabulary! {
    pub enum Kind {
        Prompt = "prompt", "what the user typed";
        Reply = "reply", "what the model said";
        Call = "call", "a tool that it called";
        Error = "error", "why a turn failed";
        Compaction = "compaction", "the conversation was summed up";
    }
}

#[derive(Clone, Debug)]
pub struct Said {
    pub time: Option<Timestamp>,
    pub kind: Kind,
    pub tool: Option<String>,
    /// Whole, and not safe to show.
    pub text: String,
    /// Of a call that has ended.
    pub failed: Option<bool>,
    pub duration: Option<SignedDuration>,
}

/// Visits what was said in the last `max_lines` of a log, newest first. Returns how many lines that took.
pub fn read(
    transcript: &dyn Transcript,
    max_lines: usize,
    visit: &mut dyn FnMut(Said) -> ControlFlow<()>,
) -> Result<usize, Fault> {
    let mut lines_read = 0;
    let (mut rewinder, mut teller, mut flow) = (
        Rewinder::default(),
        Teller::default(),
        ControlFlow::Continue(()),
    );
    let mut tell = |lines: Vec<Line>| {
        lines
            .into_iter()
            .flat_map(|line| teller.take(line))
            .try_for_each(&mut *visit)
    };
    let fields = Fields::TURN
        | Fields::PROMPT
        | Fields::REPLY
        | Fields::CONTEXT
        | Fields::WRITES
        | Fields::REWINDS;
    transcript.read(Direction::Backward, fields, &mut |line| {
        lines_read += 1;
        flow = tell(rewinder.take(line));
        if lines_read < max_lines {
            flow
        } else {
            ControlFlow::Break(())
        }
    })?;
    if flow.is_continue() {
        let _ = tell(rewinder.held);
    }
    Ok(lines_read)
}

/// Takes lines newest first, and passes on those that no later one has taken back.
#[derive(Default)]
struct Rewinder {
    rewind: Option<Rewind>,
    /// The lines since the rewind, which are gone if its point is found.
    held: Vec<Line>,
}

impl Rewinder {
    fn take(&mut self, mut line: Line) -> Vec<Line> {
        let has_prompt = |line: &Line| {
            line.entries
                .iter()
                .any(|entry| matches!(entry, Entry::Prompt(_)))
        };
        let is = |wanted: &str| {
            line.entries
                .iter()
                .any(|entry| matches!(entry, Entry::Id(id) if id == wanted))
        };
        match &mut self.rewind {
            Some(Rewind::After(id)) if is(id) => {
                // Between two turns there may be rows off to the side, such as the results of parallel calls.
                let is_rewound = self.held.iter().any(has_prompt);
                self.held.retain(|_| !is_rewound);
            }
            Some(Rewind::From(id)) if is(id) => return self.drop_held(),
            Some(Rewind::Turns(1)) if has_prompt(&line) => return self.drop_held(),
            Some(rewind) if self.held.len() < MAX_REWIND => {
                if let Rewind::Turns(count) = rewind {
                    *count -= usize::from(has_prompt(&line));
                }
                self.held.extend(
                    line.entries
                        .iter()
                        .any(|entry| !matches!(entry, Entry::Id(_)))
                        .then_some(line),
                );
                return Vec::new();
            }
            _ => {}
        }
        let mut rewinds = line
            .entries
            .extract_if(.., |entry| matches!(entry, Entry::Rewind(_)));
        self.rewind = if let Some(Entry::Rewind(rewind)) = rewinds.next() {
            Some(rewind)
        } else {
            None
        };
        drop(rewinds);
        self.held.push(line);
        std::mem::take(&mut self.held)
    }

    fn drop_held(&mut self) -> Vec<Line> {
        *self = Self::default();
        Vec::new()
    }
}

#[derive(Default)]
struct Teller {
    /// Of this line, or else of the nearest newer one.
    time: Option<Timestamp>,
    results: HashMap<String, (bool, Option<Timestamp>)>,
    /// How each of a script's commands ended, by its text.
    exits: HashMap<String, bool>,
    told: HashSet<u64>,
    /// The reply that was told last, if nothing else has been since.
    reply: String,
    is_retry: bool,
}

impl Teller {
    fn take(&mut self, line: Line) -> Vec<Said> {
        if self.told.len() + self.results.len() + self.exits.len() > MAX_REMEMBERED {
            *self = Self {
                time: self.time,
                ..Self::default()
            };
        }
        self.time = line.time.or(self.time);
        line.entries
            .into_iter()
            .rev()
            .filter_map(|entry| self.tell(entry))
            .collect()
    }

    fn is_new(&mut self, what: impl Hash) -> bool {
        self.told.insert(FixedState::default().hash_one(what))
    }

    fn tell(&mut self, entry: Entry) -> Option<Said> {
        let now = self.time;
        let said = |kind, Message { text, time }| Said {
            time: time.or(now),
            kind,
            tool: None,
            text,
            failed: None,
            duration: None,
        };
        let told = match entry {
            Entry::Prompt(message) => {
                self.is_new(&message.text);
                self.is_new((Kind::Prompt as u8, message.time.or(now), &message.text))
                    .then(|| said(Kind::Prompt, message))
            }
            Entry::Queued(message) => self
                .is_new(&message.text)
                .then(|| said(Kind::Prompt, message)),
            // A reply is logged again as it grows, and once more as the turn's last word.
            Entry::Reply(message) => {
                let is_new = self.is_new((message.time.or(now), &message.text))
                    && !self.reply.starts_with(&message.text);
                is_new.then(|| said(Kind::Reply, message))
            }
            Entry::Call(call) => self.call(*call),
            Entry::Turn(Mark::Failed(text), _) if !std::mem::take(&mut self.is_retry) => {
                Some(said(Kind::Error, Message { text, time: None }))
            }
            Entry::Compacted(_) => Some(said(
                Kind::Compaction,
                Message {
                    text: String::new(),
                    time: None,
                },
            )),
            other => {
                self.note(other);
                None
            }
        }?;
        self.reply = if told.kind == Kind::Reply {
            told.text.clone()
        } else {
            String::new()
        };
        Some(told)
    }

    fn note(&mut self, entry: Entry) {
        match entry {
            Entry::Retry => self.is_retry = true,
            Entry::Result(Outcome {
                id,
                succeeded,
                time,
            }) => {
                _ = self
                    .results
                    .entry(id)
                    .or_insert((succeeded, time.or(self.time)))
            }
            Entry::Ran { command, succeeded } => self
                .exits
                .extend(command.command.map(|command| (command, succeeded))),
            _ => {}
        }
    }

    fn call(&mut self, call: Call) -> Option<Said> {
        // Some agents log a request to the user beside the call that it is about.
        let is_request = call.gate == Gate::Approval
            || call.gate == Gate::Question && call.kind != ToolKind::Question;
        if is_request || !call.id.is_empty() && !self.is_new((&call.id, &call.tool, &call.command))
        {
            return None;
        }
        let (time, result) = (call.time.or(self.time), self.results.get(&call.id).copied());
        let succeeded = call
            .command
            .as_ref()
            .and_then(|command| self.exits.remove(command))
            .or(result.map(|(succeeded, _)| succeeded));
        let paths = Some(
            call.paths
                .iter()
                .map(|path| text::show_path(path))
                .collect::<Vec<_>>()
                .join(" "),
        )
        .filter(|paths| !paths.is_empty());
        Some(Said {
            time,
            kind: Kind::Call,
            tool: call.tool,
            text: call.command.or(paths).or(call.subject).unwrap_or_default(),
            failed: succeeded.map(|succeeded| !succeeded),
            duration: result.and_then(|(_, ended)| {
                Some(ended?.duration_since(time?).max(SignedDuration::ZERO))
            }),
        })
    }
}
