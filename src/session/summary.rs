//! Counts the sessions in each status.

use super::column::{Column, Value, columns, field};
use super::{Session, Status};

/// The one row of `summary`.
#[derive(Default)]
pub struct StatusCounts {
    waiting: i64,
    busy: i64,
    shell: i64,
    idle: i64,
    unknown: i64,
    failed: i64,
    total: i64,
}

columns! {
    pub static SUMMARY_COLUMNS for StatusCounts;

    WAITING = field!(waiting, "how many need the user"),
    BUSY = field!(busy, "how many work on a turn"),
    SHELL = field!(shell, "how many only have a background shell left"),
    IDLE = field!(idle, "how many are ready for a prompt"),
    UNKNOWN = field!(unknown, "how many have no known status"),
    FAILED = field!(failed, "how many have an error; they count under their status too"),
    TOTAL = field!(total, "how many run"),
}

impl StatusCounts {
    pub fn count<'a>(sessions: impl IntoIterator<Item = &'a Session>) -> Self {
        let mut summary = Self::default();
        for session in sessions {
            match session.status {
                Status::Waiting => summary.waiting += 1,
                Status::Busy => summary.busy += 1,
                Status::Shell => summary.shell += 1,
                Status::Idle => summary.idle += 1,
                Status::Unknown => summary.unknown += 1,
            }
            if session.error().is_some() {
                summary.failed += 1;
            }
            summary.total += 1;
        }
        summary
    }

    /// Counts each session once, as `top` does: a failed session does not also count as idle.
    pub fn count_each_once(sessions: &[Session]) -> Self {
        let mut summary = Self::count(
            sessions
                .iter()
                .filter(|session| !session.is_stopped_at_failure()),
        );
        let total = sessions.len() as i64;
        summary.failed = total - summary.total;
        summary.total = total;
        summary
    }

    /// The counts in these columns that are not 0, as in `2 waiting, 3 busy`.
    pub fn in_words(&self, columns: &[&Column<Self>]) -> String {
        let mut counts = Vec::new();
        for column in columns {
            if let Value::Int(count) = (column.get)(self)
                && count > 0
            {
                counts.push(format!("{count} {}", column.heading.name));
            }
        }
        counts.join(", ")
    }
}
