//! The status that the agent in a terminal reported to Wolfpack.
//!
//! The status may be in a manifest in the agent's project, or in Wolfpack's own state file.
//! The newer of the two counts.

use std::collections::HashMap;
use std::path::Path;

use jiff::{SignedDuration, Timestamp};

use super::entry;
use super::spec::MAX_BYTES;
use crate::discover::{Evidence, Findings, Scan, SessionReport};
use crate::input::json::{self, Object};
use crate::input::{Fault, file};
use crate::session::Status;

/// The age at which Wolfpack itself stops trusting a status. The state file is written only while
/// a client polls, so it can be of any age.
const MAX_AGE: SignedDuration = SignedDuration::from_secs(60);

/// The sources of a status that are the agent's own word. Wolfpack's others only watch the screen
/// or the process, and a quiet screen is not an idle agent.
const AGENT_AUTHORITIES: &[&str] = &["manifest", "lifecycle"];

struct ReportedStatus {
    /// Wolfpack's word for the status.
    state: String,
    observed: Timestamp,
    changed: Option<Timestamp>,
}

/// Gives each terminal that may be running the newest status that its agent reported recently.
pub fn add_reported_statuses(scan: &Scan, findings: &mut Findings) {
    if findings.reports.iter().all(has_ended) {
        return;
    }
    let mut recorded = recorded_statuses(scan, findings).unwrap_or_default();
    for terminal in &mut findings.reports {
        if has_ended(terminal) {
            continue;
        }
        let Some(id) = &terminal.id else {
            continue;
        };
        let in_manifest = read_manifest(terminal, id);
        let in_state_file = recorded.remove(id);
        if let Some(status) = newest_recent([in_manifest, in_state_file], scan.now) {
            set_status(terminal, status);
        }
    }
}

fn has_ended(terminal: &SessionReport) -> bool {
    matches!(terminal.evidence, Evidence::Ended(_))
}

fn newest_recent(statuses: [Option<ReportedStatus>; 2], now: Timestamp) -> Option<ReportedStatus> {
    statuses
        .into_iter()
        .flatten()
        .filter(|status| now.duration_since(status.observed) <= MAX_AGE)
        .max_by_key(|status| status.observed)
}

fn set_status(terminal: &mut SessionReport, reported: ReportedStatus) {
    terminal.status = match reported.state.as_str() {
        "running" | "working" | "audit" | "cleanup" => Status::Busy,
        "needs-input" => Status::Waiting,
        "idle" | "done" => Status::Idle,
        _ => Status::Unknown,
    };
    terminal.updated_at = Some(reported.observed);
    terminal.status_updated_at = reported.changed;
    terminal.reported_status = Some(reported.state);
}

/// The statuses in Wolfpack's state file, by terminal id.
fn recorded_statuses(
    scan: &Scan,
    findings: &mut Findings,
) -> Option<HashMap<String, ReportedStatus>> {
    let path = scan.context.path_var_or_in_home(
        "WOLFPACK_AGENT_RUNTIME_STATE_PATH",
        ".wolfpack/agent-runtime-state.json",
    )?;
    findings.or_warn(&path, read_state_file(&path))
}

fn read_state_file(path: &Path) -> Result<HashMap<String, ReportedStatus>, Fault> {
    let contents = file::read(path, MAX_BYTES)?;
    let entries = entry::parse_state_file(&contents.text)?.object();
    let mut statuses = HashMap::new();
    for (id, entry) in entries.fields() {
        if let Some(status) = parse_state_entry(&entry.object()) {
            statuses.insert(id.to_owned(), status);
        }
    }
    Ok(statuses)
}

fn parse_state_entry(entry: &Object<'_>) -> Option<ReportedStatus> {
    let authority = entry.get("authority");
    let is_from_agent = AGENT_AUTHORITIES.iter().any(|name| authority.is(name));
    let is_fresh = entry.get("freshness").is("fresh") && !entry.get("stale").is_true();
    if !is_from_agent || !is_fresh {
        return None;
    }
    Some(ReportedStatus {
        state: entry.get("state").text()?,
        observed: entry.get("observedAt").time()?,
        changed: entry.get("changedAt").time(),
    })
}

/// The status in the manifest of a terminal's project. A fault gives no warning, since the agent
/// may be writing the manifest just then, and the state file still has its last status.
fn read_manifest(terminal: &SessionReport, id: &str) -> Option<ReportedStatus> {
    let project = terminal.cwd.as_ref().filter(|cwd| cwd.is_absolute())?;
    let contents = file::read(&project.join(".wolfpack/agent-status.json"), MAX_BYTES).ok()?;
    let manifest = json::object(&contents.text).ok()?;

    let capabilities = manifest.get("capabilities").items()?;
    let reports_state = capabilities.iter().any(|name| name.is("semantic-state"));
    // All the terminals of a project share the manifest, so it counts only for the one it names.
    if !reports_state || !manifest.get("runId").is(id) {
        return None;
    }
    Some(ReportedStatus {
        state: manifest.get("state").text()?,
        observed: contents.modified?,
        changed: None,
    })
}
