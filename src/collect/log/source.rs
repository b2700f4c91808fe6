//! Reads the rows of `log` from one session's transcript.

use std::mem;
use std::ops::ControlFlow;
use std::sync::{Arc, Mutex};

use foldhash::HashSet;
use jiff::Timestamp;

use super::filter::LogFilter;
use super::row::LogRow;
use crate::base::error::Warning;
use crate::base::{parallel, text};
use crate::input::Fault;
use crate::session::{Fields, Session};
use crate::transcript::conversation::Reading;
use crate::transcript::masked::Masker;
use crate::transcript::{Direction, Entry, Message, Role, Strand, Transcript, patch};

/// A log's times are not quite in order, so the reading goes on until this many rows in a row are
/// too old.
const MAX_OLD_ROWS: usize = 8;
/// The most characters that are shown of a failed call's output.
const MAX_ERROR_CHARS: usize = 500;

/// A session whose log is read.
pub struct LogSource {
    pub session: Arc<Session>,
    transcript: Arc<dyn Transcript>,
    /// The transcripts of its sub-agents that are sessions of their own.
    pub subagent_sessions: Vec<Arc<dyn Transcript>>,
    masker: Mutex<Masker>,
}

/// The rows of one session, oldest first, as far as they could be read.
#[derive(Default)]
pub(super) struct SessionLog {
    pub rows: Vec<LogRow>,
    pub warnings: Vec<Warning>,
}

impl SessionLog {
    fn warn(&mut self, transcript: &dyn Transcript, fault: Fault) {
        self.warnings.extend(fault.warning(transcript.path()));
    }
}

impl LogSource {
    pub fn new(session: Session, transcript: Arc<dyn Transcript>) -> Self {
        Self {
            session: Arc::new(session),
            transcript,
            subagent_sessions: Vec::new(),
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
        let mut log = SessionLog::default();
        // A follower reads only the end, which takes less than a search of the whole.
        if !filter.is_following && !self.may_match(filter) {
            return log;
        }
        let strands = self.strands(filter, &mut log);
        let mut masker = parallel::lock(&self.masker);
        let mut seen = HashSet::default();
        for strand in &strands {
            let mut rows = Vec::new();
            let read = self.read_strand(strand, filter, &mut masker, &mut seen, &mut rows);
            rows.reverse();
            match read {
                Ok(reading) if reading.has_copies => rows.sort_by_key(|row| row.said.time),
                Ok(_) => {}
                Err(fault) => log.warn(strand.transcript.as_ref(), fault),
            }
            keep_times_in_order(&mut rows);
            log.rows.append(&mut rows);
        }

        let texts = log.rows.iter_mut().flat_map(LogRow::texts_mut).collect();
        if let Err(fault) = masker.finish(&strands, texts)
            && log.warnings.is_empty()
        {
            log.warn(self.transcript.as_ref(), fault);
        }
        for error in log.rows.iter_mut().flat_map(|row| &mut row.said.error) {
            *error = text::clamp(error, MAX_ERROR_CHARS).into_owned();
        }
        // A row may have matched only by a secret that the last step has masked.
        log.rows.retain(|row| filter.accepts(row));
        log
    }

    fn may_match(&self, filter: &LogFilter) -> bool {
        let mut transcripts = [&self.transcript]
            .into_iter()
            .chain(&self.subagent_sessions);
        transcripts.any(|transcript| filter.grep.may_be_in(transcript.as_ref()))
    }

    /// The session's own strand, and then those of its sub-agents.
    fn strands(&self, filter: &LogFilter, log: &mut SessionLog) -> Vec<Strand> {
        let role = if self.session.local.is_subagent {
            Role::LoneSubagent
        } else {
            Role::Session
        };
        let mut strands = vec![Strand::new(Arc::clone(&self.transcript), role)];
        match strands[0].subagents(filter.since) {
            Ok(subagents) => strands.extend(subagents),
            Err(fault) => log.warn(self.transcript.as_ref(), fault),
        }
        for transcript in &self.subagent_sessions {
            strands.push(Strand::new(Arc::clone(transcript), Role::Subagent));
        }
        strands
    }

    /// Adds to `rows`, newest first. `seen` has the identities of the earlier strands' messages.
    fn read_strand(
        &self,
        strand: &Strand,
        filter: &LogFilter,
        masker: &mut Masker,
        seen: &mut HashSet<u64>,
        rows: &mut Vec<LogRow>,
    ) -> Result<Reading, Fault> {
        let mut old_rows = 0;
        masker.read(strand, &mut |masker, said| {
            let is_copy = said.identity.is_some_and(|identity| !seen.insert(identity));
            if filter.is_too_old(said.time.or(self.session.updated_at)) {
                old_rows += 1;
            } else {
                old_rows = 0;
                if !is_copy && filter.may_accept(&said) {
                    let row = self.masked_row(said, filter, masker);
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
        })
    }

    fn masked_row(&self, mut said: Message, filter: &LogFilter, masker: &mut Masker) -> LogRow {
        masker.mask_message(&mut said);
        let edits = mem::take(&mut said.edits);
        let mut patch = None;
        if filter.with_patches && !edits.is_empty() {
            patch = Some(patch::render(&edits, &mut |text| masker.mask(text)));
        }
        LogRow {
            session: Arc::clone(&self.session),
            said,
            patch,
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
