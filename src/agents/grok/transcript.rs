//! A Grok session's folder as a transcript.
//!
//! The conversation is in one log, the state of the turn in another, and the counts of tokens in
//! two files beside them.

use std::ops::ControlFlow;
use std::path::Path;
use std::sync::Arc;

use jiff::Timestamp;

use super::{events, requests, spec, subagents, updates};
use crate::base::text;
use crate::discover::Scan;
use crate::input::file::{self, MIB};
use crate::input::json;
use crate::input::{Fault, lines};
use crate::session::{Fields, Status};
use crate::transcript::{
    Call, Direction, Gate, Line, LineVisitor, LogFile, LogSummary, SubagentLog, Subagents,
    Transcript, has,
};

/// The log that all sessions share, within Grok's home.
const SHARED_LOG: &str = "logs/unified.jsonl";
const MAX_COUNTS_FILE: u64 = 16 * MIB;

pub struct GrokTranscript {
    updates: LogFile,
}

impl GrokTranscript {
    pub fn new(scan: &Scan, folder: &Path) -> Self {
        Self {
            updates: scan.log_file(&folder.join(updates::FILE_NAME), &updates::FORMAT),
        }
    }

    /// Corrects a summary that says busy. The turn may wait for approval, or may have ended.
    fn correct_busy_turn(&self, summary: &mut LogSummary) {
        let path = self.path().with_file_name(events::FILE_NAME);
        let events = self.updates.sibling(&path, &events::FORMAT);
        let Ok(turn) = events.summary(Fields::TURN) else {
            return;
        };
        mark_requested_call(&mut summary.pending, &turn.pending);
        if let Some(ended) = turn.ended.or_else(|| self.turn_end_in_shared_log())
            && summary.last_active.is_none_or(|active| ended >= active)
        {
            summary.status = Status::Idle;
            summary.since = Some(ended);
            summary.ended = Some(ended);
            summary.pending.clear();
        }
    }

    /// When the terminal last saw a turn of this session end. Only the shared log has the end of a
    /// turn that was taken back.
    fn turn_end_in_shared_log(&self) -> Option<Timestamp> {
        let folder = self.path().parent()?;
        let id = text::clean_file_name(folder)?;
        let shared_log = spec::home_of_session(folder)?.join(SHARED_LOG);
        let mut ended = None;
        let read = lines::backwards(&shared_log, MIB, |line| {
            ended = parse_turn_end(line, &id);
            match ended {
                Some(_) => ControlFlow::Break(()),
                None => ControlFlow::Continue(()),
            }
        });
        read.ok()?;
        ended
    }

    fn read_beside(&self, name: &str) -> Result<String, Fault> {
        Ok(file::read(&self.path().with_file_name(name), MAX_COUNTS_FILE)?.text)
    }

    /// A warning names the log, so the fault has to name the file.
    fn read_requests(&self) -> Result<Vec<Line>, Fault> {
        let contents = self.read_beside(requests::FILE_NAME);
        match contents.and_then(|text| requests::parse(&text)) {
            Err(Fault::Absent) => Ok(Vec::new()),
            Err(fault) => Err(Fault::Io(format!(
                "{} beside it: {fault}",
                requests::FILE_NAME
            ))),
            turns => turns,
        }
    }

    fn read_context_window(&self) -> Option<i64> {
        let text = self.read_beside("signals.json").ok()?;
        json::object(&text).ok()?.get("contextWindowTokens").count()
    }
}

impl Transcript for GrokTranscript {
    fn path(&self) -> &Path {
        self.updates.path()
    }

    fn summary(&self, fields: Fields) -> Result<Arc<LogSummary>, Fault> {
        let mut summary = Arc::unwrap_or_clone(self.updates.summary(fields)?);
        if summary.status == Status::Busy {
            self.correct_busy_turn(&mut summary);
        }
        if fields.contains(Fields::WINDOW) {
            summary.context_window = self.read_context_window();
        }
        Ok(Arc::new(summary))
    }

    fn read(
        &self,
        direction: Direction,
        fields: Fields,
        visit: LineVisitor<'_>,
    ) -> Result<(), Fault> {
        if fields != Fields::ACCOUNT {
            return self.updates.read(direction, fields, visit);
        }
        let _ = self.read_requests()?.into_iter().try_for_each(visit);
        Ok(())
    }

    fn subagents(&self, since: Timestamp) -> Subagents {
        let folder = self.path().parent().ok_or(Fault::Absent)?;
        let mut logs: Vec<Box<dyn Transcript>> = Vec::new();
        for (folder, record) in subagents::ended(folder)? {
            let path = folder.join(updates::FILE_NAME);
            if file::is_recent(path.metadata(), since) {
                let log = self.updates.sibling(&path, &updates::FORMAT);
                logs.push(Box::new(SubagentLog { log, record }));
            }
        }
        Ok(logs)
    }
}

/// A request for approval names only a tool, so it is taken to be about that tool's oldest call.
fn mark_requested_call(calls: &mut [Call], requests: &[Call]) {
    for call in calls {
        if requests.iter().any(|request| request.tool == call.tool) {
            if call.gate == Gate::Open {
                call.gate = Gate::Approval;
            }
            return;
        }
    }
}

/// The time of a line of the shared log, if it says that a turn of this session has ended.
fn parse_turn_end(line: &[u8], session_id: &str) -> Option<Timestamp> {
    if !has!(line, r#""agent response complete""#) {
        return None;
    }
    json::with_line(line, |row| {
        if row.get("sid").is(session_id) {
            row.get("ts").time()
        } else {
            None
        }
    })?
}
