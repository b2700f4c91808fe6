//! Sub-agents that outlast their session's turn, for agents that keep a record of each.

use std::path::PathBuf;
use std::sync::Arc;

use jiff::{SignedDuration, Timestamp};

use super::findings::Findings;
use super::report::SessionReport;
use crate::input::file::{self, MIB, Stamp};
use crate::input::json;

/// A session is idle for a moment between a sub-agent's end and the turn that takes up its result.
pub const HANDOVER: SignedDuration = SignedDuration::from_secs(2);

/// Keeps a session busy while one of the `records` has the `status` "running", and through the handover.
pub fn follow(
    report: &mut SessionReport,
    records: &[PathBuf],
    now: Timestamp,
    findings: &mut Findings,
) {
    let task = |record: &PathBuf| {
        // A process that was killed has left its records running.
        let stamp = findings.or_warn(record, Stamp::at(record))?;
        let written = stamp
            .modified
            .filter(|time| Some(*time) >= report.started_at)?;
        let contents = findings.or_warn(record, file::read(record, MIB))?;
        let fields = json::object(&contents.text).ok()?;
        let is_handing_over =
            Some(written) > report.updated_at && now.duration_since(written) < HANDOVER;
        (fields.get("status").is("running") || is_handing_over).then(|| {
            fields
                .get("description")
                .text()
                .unwrap_or_else(|| "a sub-agent".to_owned())
        })
    };
    let tasks: Vec<_> = records.iter().filter_map(task).collect();
    if let Some(summary) = report.summary.as_mut().filter(|_| !tasks.is_empty()) {
        Arc::make_mut(summary).subagents = tasks;
        report.await_subagents();
    }
}
