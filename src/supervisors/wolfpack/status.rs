//! The status that the agent in a terminal reported to Wolfpack.

use std::collections::HashMap;

use jiff::{SignedDuration, Timestamp};

use super::entry::versioned;
use super::spec::LIMIT;
use crate::discover::{Evidence, Findings, Scan, SessionReport};
use crate::input::json::{self, Object};
use crate::input::{Fault, file};
use crate::session::Status;

/// Wolfpack's own limit. Its state file is written only while a client polls, so it can be of any age.
const RECENT: SignedDuration = SignedDuration::from_secs(60);

struct ReportedStatus {
    state: String,
    observed: Timestamp,
    changed: Option<Timestamp>,
}

pub fn fill(scan: &Scan, findings: &mut Findings) {
    let path = scan.context.location(
        "WOLFPACK_AGENT_RUNTIME_STATE_PATH",
        ".wolfpack/agent-runtime-state.json",
    );
    let recorded = path.and_then(|path| {
        let reports =
            file::read(&path, LIMIT).and_then(|contents| recorded_reports(&contents.text));
        findings.or_warn(&path, reports)
    });
    let mut recorded = recorded.unwrap_or_default();
    for index in 0..findings.reports.len() {
        let terminal = &findings.reports[index];
        let (Some(id), false) = (
            terminal.id.clone(),
            matches!(terminal.evidence, Evidence::Ended(_)),
        ) else {
            continue;
        };
        let manifest = terminal
            .cwd
            .as_ref()
            .filter(|cwd| cwd.is_absolute())
            .map(|cwd| cwd.join(".wolfpack/agent-status.json"));
        // An agent may be writing it just now, and the state file still has its last word.
        let direct =
            manifest.and_then(|path| manifest_report(&file::read(&path, LIMIT).ok()?, &id));
        let reports = direct.into_iter().chain(recorded.remove(&id));
        if let Some(report) = reports
            .filter(|report| scan.now.duration_since(report.observed) <= RECENT)
            .max_by_key(|report| report.observed)
        {
            apply(report, &mut findings.reports[index]);
        }
    }
}

fn recorded_reports(text: &str) -> Result<HashMap<String, ReportedStatus>, Fault> {
    let entries = versioned(text)?.object();
    Ok(entries
        .fields()
        .filter_map(|(id, entry)| Some((id.to_owned(), recorded_report(&entry.object())?)))
        .collect())
}

/// Other authorities only watch the screen or the process, and a quiet screen is not an idle agent.
fn recorded_report(entry: &Object<'_>) -> Option<ReportedStatus> {
    let is_agents_word = ["manifest", "lifecycle"]
        .iter()
        .any(|authority| entry.get("authority").is(authority));
    let is_fresh = entry.get("freshness").is("fresh") && !entry.get("stale").is_true();
    let report = ReportedStatus {
        state: entry.get("state").text()?,
        observed: entry.get("observedAt").time()?,
        changed: entry.get("changedAt").time(),
    };
    (is_agents_word && is_fresh).then_some(report)
}

/// All the terminals of a project share this file, so it counts only for the one that it names.
fn manifest_report(contents: &file::Contents, id: &str) -> Option<ReportedStatus> {
    let manifest = json::object(&contents.text).ok()?;
    let is_semantic = manifest
        .get("capabilities")
        .items()?
        .iter()
        .any(|capability| capability.is("semantic-state"));
    let report = ReportedStatus {
        state: manifest.get("state").text()?,
        observed: contents.modified?,
        changed: None,
    };
    (is_semantic && manifest.get("runId").is(id)).then_some(report)
}

fn apply(report: ReportedStatus, terminal: &mut SessionReport) {
    terminal.status = match report.state.as_str() {
        "running" | "working" | "audit" | "cleanup" => Status::Busy,
        "needs-input" => Status::Waiting,
        "idle" | "done" => Status::Idle,
        _ => Status::Unknown,
    };
    terminal.updated_at = Some(report.observed);
    terminal.status_updated_at = report.changed;
    terminal.reported_status = Some(report.state);
}
