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
    asked: i64,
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
    ASKED = field!(asked, "how many have ended their turn with a question; they count under their status too"),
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
            if session.question().is_some() {
                summary.asked += 1;
            }
            summary.total += 1;
        }
        summary
    }

    /// Counts each session once, as `top` does: one that has failed or asked is not also idle.
    pub fn count_each_once(sessions: &[Session]) -> Self {
        let has_asked = |session: &&Session| session.question().is_some();
        let has_failed = |session: &&Session| session.is_stopped_at_failure();
        let all = || sessions.iter();
        Self {
            asked: all().filter(has_asked).count() as i64,
            failed: all().filter(has_failed).count() as i64,
            total: sessions.len() as i64,
            ..Self::count(all().filter(|session| !has_asked(session) && !has_failed(session)))
        }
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
