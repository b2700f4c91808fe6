//! Makes a summary of entries that come newest first.
//!
//! The newest entry that gives a field decides it for good. So a value is the same wherever the reading stops.

use std::hash::{BuildHasher, Hash};
use std::ops::ControlFlow;
use std::path::Path;

use foldhash::quality::FixedState;
use foldhash::{HashMap, HashSet};
use jiff::Timestamp;

use super::entry::Outcome;
use super::period::Period;
use super::summary::ShellWrite;
use super::{Call, Entry, Line, LogSummary, Mark};
use crate::base::text;
use crate::session::{Fields, Status, TurnError, Write};

/// How many turns back a write counts as recent.
const RECENT_TURNS: usize = 50;
/// How many turns back a sub-agent that still runs is looked for.
const SUBAGENT_TURNS: usize = 3;
/// How many files count at the most. A loop can name thousands in one line.
pub const MAX_WRITES: usize = 20_000;
/// Models call tools in batches, and the next waits for the last. Behind this many results nothing is pending.
const BATCH: usize = 16;

/// Stands for an id, of which a fold meets thousands.
type Digest = u64;

fn digest(id: impl Hash) -> Digest {
    FixedState::default().hash_one(id)
}

#[derive(Default)]
pub struct Fold {
    summary: LogSummary,
    wanted: Fields,
    /// Whether each call that has been answered succeeded, and when. A result comes after its call, so it is met first.
    results: HashMap<Digest, (bool, Option<Timestamp>)>,
    approved: HashSet<Digest>,
    joined: HashSet<Digest>,
    /// A log may repeat a call as it goes on, and the newest version counts. A script's commands share its id.
    calls: HashSet<Digest>,
    written: HashSet<Digest>,
    ran: Vec<String>,
    forgotten: HashSet<String>,
    is_retrying: bool,
    turns: usize,
}

impl Fold {
    pub fn new(mut wanted: Fields) -> Self {
        // A command that still runs may have written already.
        if wanted.contains(Fields::WRITES) {
            wanted |= Fields::CALLS;
        }
        if wanted.intersects(Fields::CALLS | Fields::SINCE) {
            wanted |= Fields::STATUS;
        }
        let writes = wanted.contains(Fields::WRITES).then(Vec::new);
        Self {
            summary: LogSummary {
                writes,
                ..LogSummary::default()
            },
            wanted,
            ..Self::default()
        }
    }

    /// The fields that no entry has given yet.
    pub fn wanted(&self) -> Fields {
        self.wanted
    }

    pub fn take(&mut self, line: &Line) -> ControlFlow<()> {
        if self.wanted.contains(Fields::STATUS) {
            self.summary.last_active = self.summary.last_active.max(line.time);
        }
        for entry in line.entries.iter().rev() {
            self.take_entry(entry, line.time);
        }
        if self.wanted.is_empty() {
            ControlFlow::Break(())
        } else {
            ControlFlow::Continue(())
        }
    }

    /// Cuts the next line down to what a later fold of the grown log could still use, and says whether that is anything.
    /// Most of a tail is kept only for its writes, and to go through the rest again is most of a listing's time.
    pub fn prune(&self, line: &mut Line) -> bool {
        line.entries.retain(|entry| match entry {
            Entry::Prompt(_) | Entry::Queued(_) => self.wanted.contains(Fields::PROMPT),
            Entry::Reply(_) => self.wanted.contains(Fields::REPLY),
            _ => true,
        });
        if !(Fields::WRITES | Fields::TITLE).contains(self.wanted) {
            return line.time.is_some() || !line.entries.is_empty();
        }
        line.entries.retain(|entry| match entry {
            Entry::Result(_) | Entry::Wrote(_) | Entry::Title(_) => true,
            Entry::Call(call) | Entry::Ran { command: call, .. } => {
                !call.writes().is_empty() || call.shell_writes().next().is_some()
            }
            Entry::Turn(mark, _) => matches!(mark, Mark::Began),
            // A newer line can forget the message that has answered.
            Entry::Forgot(_)
            | Entry::Compacted(_)
            | Entry::Context {
                message: Some(_), ..
            }
            | Entry::Context { tokens: None, .. } => true,
            _ => false,
        });
        !line.entries.is_empty()
    }

    pub fn finish(mut self, is_whole: bool, bytes_read: u64) -> LogSummary {
        self.summary.pending.reverse();
        LogSummary {
            unanswered: self.wanted,
            is_cut: !is_whole && !self.wanted.is_empty(),
            bytes_read,
            ..self.summary
        }
    }

    /// Says whether `field` was still wanted.
    fn answers(&mut self, field: Fields) -> bool {
        let was_wanted = self.wanted.contains(field);
        self.wanted.remove(field);
        was_wanted
    }

    fn take_entry(&mut self, entry: &Entry, time: Option<Timestamp>) {
        match entry {
            Entry::Turn(mark, word) => self.take_mark(mark, word, time),
            Entry::Call(call) => self.take_call(call, time),
            Entry::Retry => self.is_retrying = true,
            Entry::Approved(id) => _ = self.approved.insert(digest(id)),
            Entry::Ran { command, succeeded } => {
                if self.wanted.contains(Fields::CALLS) {
                    self.ran.extend(command.command.clone());
                }
                self.add_targets(
                    command,
                    Period {
                        began: command.time,
                        ended: time,
                    },
                    *succeeded,
                );
            }
            Entry::Result(Outcome {
                id,
                succeeded,
                time: own,
            }) => {
                _ = self
                    .results
                    .entry(digest(id))
                    .or_insert((*succeeded, own.or(time)))
            }
            Entry::Joined(id) => _ = self.joined.insert(digest(id)),
            Entry::Spawned { id, task }
                if self.wanted.contains(Fields::SUBAGENTS) && self.joined.insert(digest(id)) =>
            {
                self.summary.subagents.extend(text::clean_prose(task));
            }
            Entry::Forgot(messages) => self.forgotten.extend(messages.iter().cloned()),
            Entry::Wrote(path) if self.wanted.contains(Fields::WRITES) => {
                self.add_write(path, time)
            }
            Entry::Context {
                message: Some(message),
                ..
            } if self.forgotten.contains(message) => {}
            Entry::Context { tokens, .. } | Entry::Compacted(tokens)
                if self.answers(Fields::CONTEXT) =>
            {
                self.summary.context_tokens = *tokens
            }
            Entry::Prompt(message) | Entry::Queued(message) if self.answers(Fields::PROMPT) => {
                self.summary.prompt = text::clean_prose(&message.text);
                self.summary.whole_prompt = Some(message.text.as_str().into());
                self.summary.prompted = message.time.or(time);
            }
            Entry::PromptRepeated(text) if self.wanted.contains(Fields::PROMPT) => {
                self.summary.prompt.get_or_insert_with(|| text.clone());
            }
            Entry::Reply(message) if self.answers(Fields::REPLY) => {
                self.summary.reply = text::clean_end(&message.text);
                self.summary.whole_reply = Some(message.text.as_str().into());
            }
            Entry::Quota(windows) if self.answers(Fields::QUOTA) => {
                self.summary.quota = Some(windows.clone())
            }
            Entry::Mode(mode) if self.answers(Fields::MODE) => {
                self.summary.mode = Some(mode.clone())
            }
            Entry::Model(name) if self.answers(Fields::MODEL) => {
                self.summary.model = Some(name.clone())
            }
            Entry::Total(tokens) if self.answers(Fields::TOTAL) => {
                self.summary.total_tokens = Some(*tokens)
            }
            Entry::Window(tokens) if self.answers(Fields::WINDOW) => {
                self.summary.context_window = Some(*tokens)
            }
            Entry::Title(title) if self.answers(Fields::TITLE) => {
                self.summary.title.clone_from(title)
            }
            Entry::Setting {
                directory,
                approvals,
            } if self.answers(Fields::SETTING) => {
                self.summary.directory.clone_from(directory);
                self.summary.approvals = Some(*approvals);
            }
            _ => {}
        }
    }

    fn take_mark(&mut self, mark: &Mark, word: &Option<String>, time: Option<Timestamp>) {
        let is_retry = self.is_retrying && matches!(mark, Mark::Failed(_));
        self.is_retrying = false;
        let goes_on = is_retry || matches!(mark, Mark::Began | Mark::Working);
        if self.answers(Fields::STATUS) {
            self.summary.word.clone_from(word);
            self.summary.status = match mark {
                _ if goes_on => Status::Busy,
                Mark::Unrecognised => Status::Unknown,
                _ => Status::Idle,
            };
            if let Mark::Failed(message) = mark {
                self.summary.error = Some(TurnError {
                    message: message.clone(),
                    is_retrying: is_retry,
                });
            }
            if !goes_on {
                self.summary.since = time;
                self.summary.ended = time.filter(|_| matches!(mark, Mark::Ended | Mark::Failed(_)));
                self.summary.pending.clear();
            }
        }
        if matches!(mark, Mark::Opened) || self.turns >= SUBAGENT_TURNS {
            self.wanted.remove(Fields::SUBAGENTS);
        }
        if matches!(mark, Mark::Began) {
            if self.answers(Fields::SINCE) {
                self.summary.since = time;
            }
            self.wanted.remove(Fields::CALLS);
            self.turns += 1;
            if self.turns == RECENT_TURNS {
                self.wanted.remove(Fields::WRITES);
            }
        } else if !goes_on {
            self.wanted.remove(Fields::CALLS | Fields::SINCE);
        }
    }

    fn take_call(&mut self, call: &Call, time: Option<Timestamp>) {
        if !call.id.is_empty() && !self.calls.insert(digest((&call.id, &call.command))) {
            return;
        }
        let ran = self
            .ran
            .iter()
            .position(|command| call.command.as_ref() == Some(command));
        let has_run = ran.map(|index| self.ran.swap_remove(index)).is_some();
        let began = call.time.or(time);
        match self.results.get(&digest(&call.id)).copied() {
            None if self.wanted.contains(Fields::CALLS) && !has_run => {
                let is_approved = call.is_approved || self.approved.contains(&digest(&call.id));
                self.summary.pending.push(Call {
                    is_approved,
                    time: began,
                    ..call.clone()
                });
                self.add_targets(call, Period { began, ended: None }, false);
            }
            Some((succeeded, ended)) if self.wanted.contains(Fields::WRITES) => {
                let ended = ended.max(began);
                self.add_targets(call, Period { began, ended }, succeeded);
                for path in call.writes().iter().filter(|_| succeeded) {
                    self.add_write(path, ended);
                }
            }
            _ => {}
        }
        if self.calls.len() > self.summary.pending.len() + BATCH {
            self.wanted.remove(Fields::CALLS);
        }
    }

    fn add_targets(&mut self, call: &Call, period: Period, succeeded: bool) {
        if !self.wanted.contains(Fields::WRITES) {
            return;
        }
        for target in call.shell_writes() {
            if self.is_new_write(digest((target, succeeded))) {
                self.summary.shell_writes.push(ShellWrite {
                    target: target.clone(),
                    period,
                    succeeded,
                });
            }
        }
    }

    /// Only the newest write of each path counts.
    fn is_new_write(&mut self, path: Digest) -> bool {
        if self.written.len() == MAX_WRITES {
            self.summary.has_more_writes = true;
            self.wanted.remove(Fields::WRITES);
            return false;
        }
        self.written.insert(path)
    }

    fn add_write(&mut self, path: &Path, time: Option<Timestamp>) {
        if self.is_new_write(digest(path.as_os_str())) {
            self.summary.writes.get_or_insert_default().push(Write {
                path: path.to_owned(),
                time,
            });
        }
    }
}

#[cfg(test)]
mod tests {
    use super::*;
    use crate::transcript::ToolKind;

    fn summary(entries: Vec<Entry>) -> LogSummary {
        let mut fold = Fold::new(Fields::ACTIVITY);
        let _ = fold.take(&Line {
            time: None,
            entries,
        });
        fold.finish(true, 0)
    }

    fn call(id: &str) -> Entry {
        Call {
            id: id.to_owned(),
            kind: ToolKind::Edit,
            paths: vec![id.into()],
            ..Call::default()
        }
        .into()
    }

    fn result(id: &str, succeeded: bool) -> Entry {
        Entry::result(id.to_owned(), succeeded)
    }

    fn mark(mark: Mark) -> Entry {
        Entry::Turn(mark, None)
    }

    #[test]
    fn only_the_open_turn_has_pending_calls_and_only_a_success_writes() {
        let earlier = [mark(Mark::Began), call("lost"), mark(Mark::Ended)];
        let open = [
            mark(Mark::Began),
            call("a"),
            call("b"),
            call("c"),
            result("a", true),
            result("c", false),
        ];
        let told = summary(earlier.into_iter().chain(open).collect());
        assert_eq!(
            told.pending.iter().map(|call| &call.id).collect::<Vec<_>>(),
            ["b"]
        );
        assert_eq!(
            told.writes.unwrap(),
            [Write {
                path: "a".into(),
                time: None
            }]
        );
    }

    #[test]
    fn an_error_lasts_until_the_next_turn() {
        let failed = || mark(Mark::Failed("500".to_owned()));
        for (entries, status, error) in [
            (vec![mark(Mark::Began), failed()], Status::Idle, Some("500")),
            (
                vec![failed(), Entry::Retry],
                Status::Busy,
                Some("retrying: 500"),
            ),
            (
                vec![failed(), Entry::Retry, failed()],
                Status::Idle,
                Some("500"),
            ),
            (vec![failed(), mark(Mark::Began)], Status::Busy, None),
        ] {
            let told = summary(entries);
            assert_eq!(
                (
                    told.status,
                    told.error.map(|error| error.to_string()).as_deref()
                ),
                (status, error)
            );
        }
    }
}
