//! Sub-agents that outlast their session's turn, for agents that keep a record of each.

use std::path::{Path, PathBuf};
use std::sync::Arc;

use jiff::{SignedDuration, Timestamp};

use super::findings::Findings;
use super::report::SessionReport;
use crate::input::file::{self, MIB, Stamp};
use crate::input::json;

/// How long a session may look idle between a sub-agent's end and the turn that takes its result.
pub const SUBAGENT_HANDOVER: SignedDuration = SignedDuration::from_secs(2);

/// Keeps a session busy while one of its sub-agents runs, and through the [`SUBAGENT_HANDOVER`].
/// Each of the `records` is a sub-agent's JSON file, with a `status` and a `description`.
pub fn await_running_subagents(
    report: &mut SessionReport,
    records: &[PathBuf],
    now: Timestamp,
    findings: &mut Findings,
) {
    let tasks: Vec<_> = records
        .iter()
        .filter_map(|record| read_active_task(record, report, now, findings))
        .collect();
    if tasks.is_empty() {
        return;
    }
    if let Some(summary) = &mut report.summary {
        Arc::make_mut(summary).subagents = tasks;
        report.stay_busy_for_subagents();
    }
}

/// The description of a sub-agent's task, if the sub-agent runs or is handing over its result.
fn read_active_task(
    record: &Path,
    report: &SessionReport,
    now: Timestamp,
    findings: &mut Findings,
) -> Option<String> {
    let written = findings.or_warn(record, Stamp::at(record))?.modified?;
    // An earlier process that was killed leaves records that still say "running".
    if report.started_at.is_some_and(|started| written < started) {
        return None;
    }
    let contents = findings.or_warn(record, file::read(record, MIB))?;
    let fields = json::object(&contents.text).ok()?;

    let is_newer_than_log = report.updated_at.is_none_or(|updated| written > updated);
    let is_handing_over = is_newer_than_log && now.duration_since(written) < SUBAGENT_HANDOVER;
    if !fields.get("status").is("running") && !is_handing_over {
        return None;
    }
    let description = fields.get("description").text();
    Some(description.unwrap_or_else(|| "a sub-agent".to_owned()))
}
