//! Which rows of `log` are wanted.

use jiff::Timestamp;

use super::row::LogRow;
use crate::session::condition::Condition;
use crate::transcript::grep::Grep;
use crate::transcript::{Message, MessageKind};

pub struct LogFilter {
    pub since: Option<Timestamp>,
    /// Only the last so many rows are wanted.
    pub limit: Option<usize>,
    /// Empty for all kinds.
    pub kinds: Vec<MessageKind>,
    pub grep: Grep,
    /// Whether each edit's diff is wanted. `grep` then searches that too.
    pub with_patches: bool,
    pub conditions: Vec<Condition<LogRow>>,
    /// Whether the logs have been read before, so that only their last minutes are wanted.
    pub is_following: bool,
}

impl LogFilter {
    pub fn max_rows(&self) -> usize {
        self.limit.unwrap_or(usize::MAX)
    }

    /// Whether this time lies before `since`. An unknown time does, if there is a `since`.
    pub(super) fn is_too_old(&self, time: Option<Timestamp>) -> bool {
        match self.since {
            Some(since) => time.is_none_or(|time| time < since),
            None => false,
        }
    }

    /// The cheap test, which spares the masking of a text that can't match.
    pub(super) fn may_accept(&self, said: &Message) -> bool {
        let is_of_kind = self.kinds.is_empty() || self.kinds.contains(&said.kind);
        let has_patch = self.with_patches && !said.edits.is_empty();
        is_of_kind && (has_patch || self.grep.may_match(&said.text))
    }

    /// Whether a masked row passes `--grep` and `--where`.
    pub fn accepts(&self, row: &LogRow) -> bool {
        let has_texts = match &row.patch {
            Some(patch) => self.grep.matches(&format!("{}\n{patch}", row.said.text)),
            None => self.grep.matches(&row.said.text),
        };
        has_texts && self.conditions.iter().all(|condition| condition.holds(row))
    }

    /// Puts the rows of several sessions in the order of their times, and keeps the last.
    pub fn sort_and_limit(&self, rows: &mut Vec<LogRow>) {
        rows.sort_by_key(|row| (row.said.time, row.session.key));
        rows.drain(..rows.len().saturating_sub(self.max_rows()));
    }
}
