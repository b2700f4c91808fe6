//! The rows of `log`: what was said in some sessions, oldest first.

mod filter;
mod printed;
mod row;
mod source;

pub use filter::LogFilter;
pub use printed::PrintedRows;
pub use row::{LOG_COLUMNS, LogRow, PATCH};
pub use source::LogSource;

use jiff::Timestamp;

use crate::base::error::Warning;
use crate::base::parallel;
use crate::base::progress::SearchProgress;

/// The number of sessions in the first batch. Each batch is twice the last, since a reader that
/// has not left early mostly wants all.
const FIRST_BATCH_SIZE: usize = 2;

#[derive(Default)]
pub struct LogRows {
    pub rows: Vec<LogRow>,
    pub warnings: Vec<Warning>,
}

/// Reads the rows that pass the filter, one session's after another's.
pub fn read(sources: &[&LogSource], filter: &LogFilter) -> LogRows {
    let progress = SearchProgress::new(sources.len());
    let by_session = parallel::filter_map(sources, 1, |source| {
        let found = source.read(filter);
        progress.advance();
        Some(found)
    });
    let mut all = LogRows::default();
    for found in by_session {
        all.rows.extend(found.rows);
        all.warnings.extend(found.warnings);
    }
    all
}

/// Some sessions that are read together.
pub struct Batch<'a> {
    pub sources: Vec<&'a LogSource>,
    /// No later batch has a row from before this time. `None` if that is not known.
    complete_before: Option<Timestamp>,
}

impl Batch<'_> {
    /// Whether the row may be printed once this batch is read. Rows without a time come first.
    pub fn is_ready(&self, row: &LogRow) -> bool {
        match self.complete_before {
            Some(limit) => row.said.time.is_none_or(|time| time < limit),
            None => false,
        }
    }
}

/// Groups the sessions by the time of their first rows, so that those can be printed before the
/// later sessions are read.
pub fn batches<'a>(sources: &[&'a LogSource]) -> Vec<Batch<'a>> {
    if sources.len() <= FIRST_BATCH_SIZE {
        return vec![Batch {
            sources: sources.to_vec(),
            complete_before: Some(Timestamp::MAX),
        }];
    }
    let mut dated = parallel::filter_map(sources, 4, |source| Some((source.first_time(), *source)));
    dated.sort_by_key(|(first_time, _)| *first_time);

    let mut batches = Vec::new();
    let mut rest = &dated[..];
    let mut size = FIRST_BATCH_SIZE;
    while !rest.is_empty() {
        let (batch, later) = rest.split_at(size.min(rest.len()));
        batches.push(Batch {
            sources: batch.iter().map(|(_, source)| *source).collect(),
            complete_before: match later.first() {
                Some((first_time, _)) => *first_time,
                None => Some(Timestamp::MAX),
            },
        });
        rest = later;
        size *= 2;
    }
    batches
}
