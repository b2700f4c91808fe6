//! Makes a summary of a log from its entries, which it takes newest first.
//!
//! The newest entry that gives a field decides it for good. So a value is the same wherever the
//! reading stops.

use std::ops::ControlFlow;

use foldhash::HashSet;
use jiff::Timestamp;

use super::access::{self, FileAccess};
use super::call::{Call, Caller};
use super::entry::{Entry, Line, Rewind, TurnMark};
use super::join::{CallJoiner, Digest, JoinedCall, Occurrence, digest};
use super::question;
use super::recent_writes::RecentWrites;
use super::summary::LogSummary;
use super::tasks::{self, TaskChange};
use crate::base::text;
use crate::session::{Fields, Status, TurnError};

/// How many turns back a write counts as recent.
const RECENT_TURNS: usize = 50;
/// How many turns back a sub-agent that still runs is looked for.
const SUBAGENT_TURNS: usize = 3;
/// A model calls tools in batches, and each batch waits for the last. So once this many calls have
/// ended, no older call is still pending.
const MAX_BATCH: usize = 16;
/// The fields that a rewind takes back. The files that were written stay so.
const WORDS: Fields = Fields::PROMPT.union(Fields::REPLY).union(Fields::QUESTION);

#[derive(Default)]
pub struct Fold {
    summary: LogSummary,
    requested: Fields,
    /// The fields that no entry has given yet.
    wanted: Fields,
    newest_time: Option<Timestamp>,
    /// The last line was the conversation's first, so all lines so far may be a copy.
    is_before_origin: bool,
    /// The rewind whose point has not been reached yet. What is said until then was taken back.
    rewind: Option<Rewind>,
    /// The newest prompt and the newest reply within that rewind, each with its line's time.
    rewound_prompt: Option<(Entry, Option<Timestamp>)>,
    rewound_reply: Option<(Entry, Option<Timestamp>)>,
    calls: CallJoiner,
    writes: RecentWrites,
    /// The changes to the list of tasks, newest first.
    task_changes: Vec<TaskChange>,
    /// The sub-agents that are done, or are in the summary already.
    known_subagents: HashSet<Digest>,
    /// The messages that have left the context.
    forgotten_messages: HashSet<String>,
    /// The queued prompts that the user has taken back.
    withdrawn_prompts: HashSet<Digest>,
    /// A newer entry has said that the failure before it is being tried again.
    is_retrying: bool,
    /// How many beginnings of turns have been passed.
    turns: usize,
}

impl Fold {
    pub fn new(mut wanted: Fields) -> Self {
        let mut summary = LogSummary::default();
        if wanted.contains(Fields::WRITES) {
            summary.writes = Some(Vec::new());
            // A command that still runs may have written already.
            wanted |= Fields::CALLS;
        }
        if wanted.intersects(Fields::CALLS | Fields::SINCE) {
            wanted |= Fields::STATUS;
        }
        Self {
            summary,
            requested: wanted,
            wanted,
            ..Self::default()
        }
    }

    /// The fields that older lines are to be parsed for.
    pub fn wanted(&self) -> Fields {
        let mut wanted = self.wanted;
        if self.is_before_origin {
            wanted |= self.requested;
        }
        if wanted.contains(Fields::QUESTION) {
            wanted |= Fields::REPLY | Fields::PROMPT | Fields::TURN;
        }
        if self.is_rewinding() {
            wanted |= Fields::PROMPT;
        }
        wanted
    }

    /// Whether words are being passed over, so that older ones than usual are needed.
    pub fn is_rewinding(&self) -> bool {
        self.rewind.is_some() && self.wanted.intersects(WORDS)
    }

    /// Takes the next older line. Breaks once all fields are known.
    pub fn take(&mut self, line: &Line) -> ControlFlow<()> {
        if self.is_before_origin && line.time.is_some() {
            self.is_before_origin = false;
            if line.time > self.newest_time {
                *self = Self::new(self.requested);
            }
        }
        self.newest_time = self.newest_time.max(line.time);
        if self.wanted.contains(Fields::STATUS) {
            self.summary.last_active = self.summary.last_active.max(line.time);
        }
        for entry in line.entries.iter().rev() {
            self.take_entry(entry, line.time);
        }
        if self.wanted.is_empty() && !self.is_before_origin {
            ControlFlow::Break(())
        } else {
            ControlFlow::Continue(())
        }
    }

    /// `is_whole` says whether the reading reached the log's first line.
    pub fn finish(mut self, is_whole: bool, bytes_read: u64) -> LogSummary {
        // A rewind that leads to no prompt is the agent's own, of a cancelled call, and takes no words back.
        let words = [self.rewound_prompt.take(), self.rewound_reply.take()];
        for (entry, time) in words.into_iter().flatten() {
            self.take_value(&entry, time);
        }
        let mut summary = self.summary;
        summary.pending.reverse();
        if let Some(writes) = &mut summary.writes {
            *writes = self.writes.by_tools;
        }
        LogSummary {
            tasks: tasks::progress(self.task_changes.iter().rev()),
            shell_writes: self.writes.by_commands,
            has_more_writes: self.writes.is_full,
            unanswered: self.wanted,
            is_cut: !is_whole && !self.wanted.is_empty(),
            bytes_read,
            ..summary
        }
    }

    /// Marks a field as known. Says whether it was still wanted, and so is for this entry to give.
    fn claim(&mut self, field: Fields) -> bool {
        let was_wanted = self.wanted.contains(field);
        self.wanted.remove(field);
        was_wanted
    }

    fn take_entry(&mut self, entry: &Entry, time: Option<Timestamp>) {
        if self.rewind.is_some() && self.pass_over_rewound(entry, time) {
            return;
        }
        if self.wanted.contains(Fields::QUESTION) && self.rewind.is_none() {
            self.take_last_word(entry);
        }
        if let Some(joined) = self.calls.take(entry, time) {
            return self.take_call(&joined);
        }
        match entry {
            Entry::Turn(mark, word) => self.take_mark(mark, word.as_deref(), time),
            Entry::Retry => self.is_retrying = true,
            Entry::Origin => self.is_before_origin = true,
            // The other kind of rewind shows only in the prompt that follows it.
            Entry::Rewind(rewind @ (Rewind::From(_) | Rewind::Turns(_))) => {
                self.take_rewind(rewind)
            }
            Entry::Wrote(path) if self.wanted.contains(Fields::WRITES) => {
                self.take_accesses(vec![access::reported(path, time)]);
            }
            Entry::Joined(id) => {
                self.known_subagents.insert(digest(id));
            }
            Entry::Withdrawn(text) => {
                self.withdrawn_prompts.insert(digest(text));
            }
            Entry::Queued(prompt) if self.withdrawn_prompts.remove(&digest(&prompt.text)) => {}
            Entry::Tasks(change) => self.take_task_change(change, true),
            Entry::Spawned { id, task } => self.take_subagent(id, task),
            Entry::Forgot(messages) => self.forgotten_messages.extend(messages.iter().cloned()),
            _ => self.take_value(entry, time),
        }
    }

    /// Takes an entry that gives one field outright. The `claim` in an arm's guard also marks the
    /// field as known, so that older entries don't overwrite it.
    fn take_value(&mut self, entry: &Entry, time: Option<Timestamp>) {
        match entry {
            Entry::Context {
                message: Some(message),
                ..
            } if self.forgotten_messages.contains(message) => {}
            Entry::Context { tokens, .. } | Entry::Compacted(tokens)
                if self.claim(Fields::CONTEXT) =>
            {
                self.summary.context_tokens = *tokens;
            }
            Entry::Prompt(message) | Entry::Queued(message) if self.claim(Fields::PROMPT) => {
                self.summary.prompt = text::clean_prose(&message.text);
                self.summary.whole_prompt = Some(message.text.as_str().into());
                self.summary.prompted = message.time.or(time);
            }
            // The field is not claimed, so a real prompt that is older still replaces this copy.
            Entry::PromptRepeated(text) if self.wanted.contains(Fields::PROMPT) => {
                self.summary.prompt.get_or_insert_with(|| text.clone());
            }
            Entry::Reply(message) if self.claim(Fields::REPLY) => {
                self.summary.reply = text::clean_keeping_end(&message.text);
                self.summary.whole_reply = Some(message.text.as_str().into());
                self.summary.is_reply_older = self.summary.whole_prompt.is_some();
            }
            Entry::Quota(windows) if self.claim(Fields::QUOTA) => {
                self.summary.quota = Some(windows.clone());
            }
            Entry::Mode(mode) if self.claim(Fields::MODE) => {
                self.summary.mode = Some(mode.clone());
            }
            Entry::Model(name) if self.claim(Fields::MODEL) => {
                self.summary.model = Some(name.clone());
            }
            Entry::Window(tokens) if self.claim(Fields::WINDOW) => {
                self.summary.context_window = Some(*tokens);
            }
            Entry::Title(title) if self.claim(Fields::TITLE) => {
                self.summary.title.clone_from(title);
            }
            Entry::Setting {
                directory,
                approvals,
            } if self.claim(Fields::SETTING) => {
                self.summary.directory.clone_from(directory);
                self.summary.approvals = Some(*approvals);
            }
            _ => {}
        }
    }

    fn take_rewind(&mut self, rewind: &Rewind) {
        self.summary.was_rewound = true;
        match (&mut self.rewind, rewind) {
            (Some(Rewind::Turns(open)), Rewind::Turns(more)) => *open = open.saturating_add(*more),
            (Some(_), _) => {}
            (None, _) => self.rewind = Some(rewind.clone()),
        }
    }

    /// Ends the rewind at its point, and says whether the entry has words that were taken back.
    fn pass_over_rewound(&mut self, entry: &Entry, time: Option<Timestamp>) -> bool {
        match (&mut self.rewind, entry) {
            (Some(Rewind::From(point)), Entry::Id(id)) if point == id => self.rewind = None,
            (Some(Rewind::Turns(1)), Entry::Prompt(_)) => self.rewind = None,
            (Some(Rewind::Turns(count)), Entry::Prompt(_)) => *count -= 1,
            _ => {}
        }
        let newest = match entry {
            Entry::Prompt(_) => Some(&mut self.rewound_prompt),
            Entry::Reply(_) => Some(&mut self.rewound_reply),
            _ => None,
        };
        let has_words = newest.is_some();
        if let Some(newest) = newest {
            newest.get_or_insert_with(|| (entry.clone(), time));
        }
        if self.rewind.is_none() {
            self.rewound_prompt = None;
            self.rewound_reply = None;
        }
        has_words
    }

    /// A reply's question is open only until the user or the model goes on.
    fn take_last_word(&mut self, entry: &Entry) {
        match entry {
            Entry::Reply(reply) => {
                let question = question::closing_question(&reply.text);
                self.summary.question = question.as_deref().and_then(text::clean_keeping_end);
            }
            Entry::Prompt(_) | Entry::Turn(TurnMark::Failed(_), _) => {}
            Entry::Call(call) if call.caller == Caller::Model => {}
            _ => return,
        }
        self.wanted.remove(Fields::QUESTION);
    }

    /// A change that is not yet certain may fail, and the older ones then count after all.
    fn take_task_change(&mut self, change: &TaskChange, is_certain: bool) {
        if !self.wanted.contains(Fields::TASKS) {
            return;
        }
        self.task_changes.push(change.clone());
        if is_certain && change.is_beginning() {
            self.wanted.remove(Fields::TASKS);
        }
    }

    fn take_subagent(&mut self, id: &str, task: &str) {
        if self.wanted.contains(Fields::SUBAGENTS) && self.known_subagents.insert(digest(id)) {
            self.summary.subagents.extend(text::clean_prose(task));
        }
    }

    /// `word` is the agent's own word for the mark.
    fn take_mark(&mut self, mark: &TurnMark, word: Option<&str>, time: Option<Timestamp>) {
        let status = match mark {
            TurnMark::Began | TurnMark::Working => Status::Busy,
            TurnMark::Failed(_) if self.is_retrying => Status::Busy,
            TurnMark::Opened | TurnMark::Ended | TurnMark::Failed(_) => Status::Idle,
            TurnMark::Unrecognised => Status::Unknown,
        };
        if self.claim(Fields::STATUS) {
            self.summary.word = word.map(str::to_owned);
            self.set_status(status, mark, time);
        }
        self.is_retrying = false;
        if matches!(mark, TurnMark::Opened) || self.turns >= SUBAGENT_TURNS {
            self.wanted.remove(Fields::SUBAGENTS);
        }
        if matches!(mark, TurnMark::Began) {
            self.take_beginning(time);
        } else if status != Status::Busy {
            // All that is older belongs to a turn that is over.
            self.wanted.remove(Fields::CALLS | Fields::SINCE);
        }
    }

    /// Sets the status from the newest mark.
    fn set_status(&mut self, status: Status, mark: &TurnMark, time: Option<Timestamp>) {
        self.summary.status = status;
        if let TurnMark::Failed(message) = mark {
            self.summary.error = Some(TurnError {
                message: message.clone(),
                is_retrying: self.is_retrying,
            });
        }
        if status == Status::Busy {
            return;
        }
        self.summary.since = time;
        self.summary.pending.clear();
        if matches!(mark, TurnMark::Ended | TurnMark::Failed(_)) {
            self.summary.ended = time;
        }
    }

    fn take_beginning(&mut self, time: Option<Timestamp>) {
        if self.claim(Fields::SINCE) {
            self.summary.since = time;
        }
        self.wanted.remove(Fields::CALLS);
        self.turns += 1;
        if self.turns == RECENT_TURNS {
            self.wanted.remove(Fields::WRITES);
        }
    }

    fn take_call(&mut self, joined: &JoinedCall<'_>) {
        if joined.occurrence == Occurrence::Older {
            return;
        }
        let is_pending = self.wanted.contains(Fields::CALLS) && !joined.has_ended();
        if is_pending {
            self.summary.pending.push(Call {
                is_approved: joined.is_approved,
                time: joined.began,
                ..joined.call.clone()
            });
        }
        if let Some(change) = &joined.call.tasks
            && joined.call.caller == Caller::Model
            && joined.failed() != Some(true)
        {
            self.take_task_change(change, !is_pending);
        }
        // A call of an earlier turn that has no result was abandoned.
        let may_have_run = is_pending || joined.end.is_some();
        if may_have_run && self.wanted.contains(Fields::WRITES) {
            self.take_accesses(access::of_call(joined));
        }
        if self.calls.call_count() > self.summary.pending.len() + MAX_BATCH {
            self.wanted.remove(Fields::CALLS);
        }
    }

    fn take_accesses(&mut self, accesses: Vec<FileAccess<'_>>) {
        for access in accesses {
            self.writes.take(access);
        }
        if self.writes.is_full {
            self.wanted.remove(Fields::WRITES);
        }
    }
}

#[cfg(test)]
mod tests {
    use super::*;
    use crate::session::WrittenFile;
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

    fn mark(mark: TurnMark) -> Entry {
        Entry::Turn(mark, None)
    }

    #[test]
    fn only_the_open_turn_has_pending_calls_and_only_a_success_writes() {
        let earlier = [mark(TurnMark::Began), call("lost"), mark(TurnMark::Ended)];
        let open = [
            mark(TurnMark::Began),
            call("a"),
            call("b"),
            call("c"),
            result("a", true),
            result("c", false),
        ];
        let folded = summary(earlier.into_iter().chain(open).collect());
        assert_eq!(
            folded
                .pending
                .iter()
                .map(|call| &call.id)
                .collect::<Vec<_>>(),
            ["b"]
        );
        assert_eq!(
            folded.writes.unwrap(),
            [WrittenFile {
                path: "a".into(),
                time: None
            }]
        );
    }

    #[test]
    fn an_error_lasts_until_the_next_turn() {
        let failed = || mark(TurnMark::Failed("500".to_owned()));
        for (entries, status, error) in [
            (
                vec![mark(TurnMark::Began), failed()],
                Status::Idle,
                Some("500"),
            ),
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
            (vec![failed(), mark(TurnMark::Began)], Status::Busy, None),
        ] {
            let folded = summary(entries);
            assert_eq!(
                (
                    folded.status,
                    folded.error.map(|error| error.to_string()).as_deref()
                ),
                (status, error)
            );
        }
    }
}
