//! Reads the rows of `log` from one session's transcript.

use std::ops::ControlFlow;
use std::sync::{Arc, Mutex};

use jiff::Timestamp;

use super::filter::LogFilter;
use super::row::LogRow;
use crate::base::error::Warning;
use crate::base::parallel;
use crate::session::{Fields, Session};
use crate::transcript::conversation::Message;
use crate::transcript::masked::Masker;
use crate::transcript::{Direction, Entry, Transcript};

/// A log's times are not quite in order, so the reading goes on until this many rows in a row are
/// too old.
const MAX_OLD_ROWS: usize = 8;

/// A session whose log is read.
pub struct LogSource {
    pub session: Arc<Session>,
    transcript: Arc<dyn Transcript>,
    masker: Mutex<Masker>,
}

/// The rows of one session, oldest first, as far as they could be read.
#[derive(Default)]
pub(super) struct SessionLog {
    pub rows: Vec<LogRow>,
    pub warning: Option<Warning>,
}

impl LogSource {
    pub fn new(session: Session, transcript: Arc<dyn Transcript>) -> Self {
        Self {
            session: Arc::new(session),
            transcript,
            masker: Mutex::default(),
        }
    }

    /// Takes the same session from a later listing, and keeps what the masker has learnt.
    pub fn update(&mut self, session: Session, transcript: Arc<dyn Transcript>) {
        self.session = Arc::new(session);
        self.transcript = transcript;
    }

    /// The time of the first rows. A fork or a resumed session has rows from before its start.
    pub(super) fn first_time(&self) -> Option<Timestamp> {
        let mut times = Vec::new();
        let fields = Fields::TURN | Fields::PROMPT;
        let read = self
            .transcript
            .read(Direction::Forward, fields, &mut |line| {
                times.extend(line.time);
                for entry in &line.entries {
                    if let Entry::Prompt(message) = entry {
                        times.extend(message.time);
                        return ControlFlow::Break(());
                    }
                }
                ControlFlow::Continue(())
            });
        // A log that can't be read comes first, and gives its warning there.
        if read.is_err() {
            return None;
        }
        times.into_iter().min()
    }

    pub(super) fn read(&self, filter: &LogFilter) -> SessionLog {
        let transcript = self.transcript.as_ref();
        // A follower reads only the end, which takes less than a search of the whole.
        if !filter.is_following && !filter.grep.may_be_in(transcript) {
            return SessionLog::default();
        }
        let mut masker = parallel::lock(&self.masker);
        let mut rows = Vec::new();
        let mut old_rows = 0;
        // The transcript is read from its end.
        let read = masker.read(transcript, &mut |masker, said| {
            if filter.is_too_old(said.time.or(self.session.updated_at)) {
                old_rows += 1;
            } else {
                old_rows = 0;
                if filter.may_accept(&said) {
                    let text = masker.mask(&said.text);
                    let error = said.error.as_deref().map(|error| masker.mask(error));
                    let row = self.row(Message {
                        text,
                        error,
                        ..said
                    });
                    if filter.accepts(&row) {
                        rows.push(row);
                    }
                }
            }
            if old_rows < MAX_OLD_ROWS && rows.len() < filter.max_rows() {
                ControlFlow::Continue(())
            } else {
                ControlFlow::Break(())
            }
        });
        let texts = rows.iter_mut().map(|row| &mut row.said.text).collect();
        let masked = masker.finish(transcript, texts);
        // A row may have matched only by a secret that the last step has masked.
        rows.retain(|row| filter.accepts(row));
        rows.reverse();
        keep_times_in_order(&mut rows);

        let fault = read.and(masked).err();
        SessionLog {
            rows,
            warning: fault.and_then(|fault| fault.warning(transcript.path())),
        }
    }

    fn row(&self, said: Message) -> LogRow {
        LogRow {
            session: Arc::clone(&self.session),
            said,
        }
    }
}

/// Within a session the log's order holds, whatever its clock did. So no time may go back.
fn keep_times_in_order(rows: &mut [LogRow]) {
    let mut latest = Timestamp::MIN;
    for row in rows {
        if let Some(time) = &mut row.said.time {
            latest = latest.max(*time);
            *time = latest;
        }
    }
}
