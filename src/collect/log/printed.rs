//! Remembers what `log --follow` has printed, among the rows that it still reads again.

use std::collections::HashSet;
use std::mem;

use jiff::Timestamp;

use super::row::LogRow;
use crate::base::vocabulary::Vocabulary;

pub struct PrintedRows(HashSet<PrintedRow>);

#[derive(PartialEq, Eq, Hash)]
struct PrintedRow {
    content: RowContent,
    time: Option<Timestamp>,
}

/// Who said what.
#[derive(PartialEq, Eq, Hash)]
struct RowContent {
    session_id: Option<String>,
    kind: &'static str,
    text: String,
}

impl PrintedRow {
    fn new(row: &LogRow) -> Self {
        let content = RowContent {
            session_id: row.session.id.clone(),
            kind: row.said.kind.word(),
            text: row.said.text.clone(),
        };
        Self {
            content,
            time: row.said.time,
        }
    }

    /// Whether a reading of the rows from `since` on would have this one.
    fn is_in_period(&self, since: Option<Timestamp>) -> bool {
        match since {
            Some(since) => self.time.is_some_and(|time| time >= since),
            None => true,
        }
    }
}

impl PrintedRows {
    pub fn new<'a>(rows: impl IntoIterator<Item = &'a LogRow>) -> Self {
        Self(rows.into_iter().map(PrintedRow::new).collect())
    }

    /// Takes all the rows from `since` on, and returns those that are new.
    pub fn keep_new(&mut self, mut rows: Vec<LogRow>, since: Option<Timestamp>) -> Vec<LogRow> {
        let Self(known) = mem::replace(self, Self::new(&rows));
        // A row's time can move, as when its message is completed. The row's old form is then gone.
        let mut moved: HashSet<_> = known
            .difference(&self.0)
            .filter(|gone| gone.is_in_period(since))
            .map(|gone| &gone.content)
            .collect();
        rows.retain(|row| {
            let row = PrintedRow::new(row);
            !known.contains(&row) && !moved.remove(&row.content)
        });
        rows
    }
}

#[cfg(test)]
mod tests {
    use std::sync::Arc;

    use super::*;
    use crate::transcript::{Message, MessageKind};

    fn reply_at(second: i64) -> LogRow {
        let time = Timestamp::from_second(second).ok();
        let said = Message::new(MessageKind::Reply, "done".into(), time);
        LogRow {
            session: Arc::default(),
            said,
            patch: None,
        }
    }

    #[test]
    fn a_row_whose_time_moves_is_not_new_but_a_repeated_one_is() {
        let mut printed = PrintedRows::new(&[reply_at(1)]);
        let mut count_new = |seconds: &[i64], since| {
            let rows = seconds.iter().copied().map(reply_at).collect();
            printed.keep_new(rows, since).len()
        };
        assert_eq!(count_new(&[2], None), 0);
        assert_eq!(count_new(&[2, 3], None), 1);
        // The first has left the period that is read.
        assert_eq!(count_new(&[3, 4], Timestamp::from_second(3).ok()), 1);
    }
}
