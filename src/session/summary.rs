//! How many sessions are in each state.

use super::column::{Column, Type, Value};
use super::{Session, Status};

#[derive(Default)]
pub struct Summary {
    waiting: i64,
    busy: i64,
    shell: i64,
    idle: i64,
    unknown: i64,
    failed: i64,
    total: i64,
}

pub static SUMMARY_COLUMNS: &[Column<Summary>] = &[
    Column::new("waiting", Type::Int, "how many need the user", |s| {
        Value::Int(s.waiting)
    }),
    Column::new("busy", Type::Int, "how many work on a turn", |s| {
        Value::Int(s.busy)
    }),
    Column::new(
        "shell",
        Type::Int,
        "how many only have a background shell left",
        |s| Value::Int(s.shell),
    ),
    Column::new("idle", Type::Int, "how many are ready for a prompt", |s| {
        Value::Int(s.idle)
    }),
    Column::new("unknown", Type::Int, "how many have no known status", |s| {
        Value::Int(s.unknown)
    }),
    Column::new(
        "failed",
        Type::Int,
        "how many have an error; they count under their status too",
        |s| Value::Int(s.failed),
    ),
    Column::new("total", Type::Int, "how many run", |s| Value::Int(s.total)),
];

impl Summary {
    pub fn of<'a>(sessions: impl IntoIterator<Item = &'a Session>) -> Self {
        let mut summary = Self::default();
        for session in sessions {
            match session.status {
                Status::Waiting => summary.waiting += 1,
                Status::Busy => summary.busy += 1,
                Status::Shell => summary.shell += 1,
                Status::Idle => summary.idle += 1,
                Status::Unknown => summary.unknown += 1,
            }
            summary.failed += i64::from(session.error().is_some());
            summary.total += 1;
        }
        summary
    }

    /// Counts each session once, as `top` does. One whose turn has failed doesn't count as idle too.
    pub fn for_people(sessions: &[Session]) -> Self {
        let (failed, others): (Vec<_>, Vec<_>) = sessions
            .iter()
            .partition(|session| session.is_left_failed());
        let failed = failed.len() as i64;
        Self {
            failed,
            total: sessions.len() as i64,
            ..Self::of(others)
        }
    }

    /// `2 waiting, 3 busy`: those of these counts that are not 0.
    pub fn in_words(&self, columns: &[&Column<Self>]) -> String {
        let words = columns
            .iter()
            .filter_map(|column| match (column.get)(self) {
                Value::Int(count @ 1..) => Some(format!("{count} {}", column.heading.name)),
                _ => None,
            });
        words.collect::<Vec<_>>().join(", ")
    }
}
