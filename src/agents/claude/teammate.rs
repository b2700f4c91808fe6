//! A teammate that runs in a pane of its own. Such a teammate writes no record, and is known by its
//! arguments.

use std::mem;
use std::path::{Path, PathBuf};
use std::sync::Arc;

use super::spec::NAME;
use super::transcript::ClaudeTranscript;
use super::{finder, profiles, rows, unrecorded};
use crate::base::text;
use crate::discover::ended::is_jsonl;
use crate::discover::recognition::AgentProcess;
use crate::discover::waiting::ApprovalUi;
use crate::discover::{Findings, ReadRequest, Scan, SessionReport, status};
use crate::input::file::{self, MIB, Stamp};
use crate::input::json::{self, Object};
use crate::session::Parent;
use crate::transcript::{find_last, has};

/// How a teammate is named, both on its command line and in the rows of its log.
#[derive(Clone, Copy)]
struct TeammateName<'a> {
    name: &'a str,
    team: Option<&'a str>,
}

/// Whether any profile has a team. Only then is a search of the process table worth its cost.
pub fn has_teams(registries: &[PathBuf]) -> bool {
    registries.iter().any(|registry| {
        file::names(&registry.with_file_name("teams")).is_ok_and(|names| !names.is_empty())
    })
}

/// Adds the running teammates after the sessions that have a record.
pub fn add_all(scan: &Scan, request: &ReadRequest, findings: &mut Findings) {
    let mut reports = mem::take(&mut findings.reports);
    let mut teammates = Vec::new();
    for found in unrecorded::processes(scan, &reports) {
        teammates.extend(report(scan, request, &found, &reports, findings));
    }
    reports.append(&mut teammates);
    findings.reports = reports;
}

/// The report of a process, if that is a teammate whose lead is `listed` or whose log is ours.
pub fn report(
    scan: &Scan,
    request: &ReadRequest,
    found: &AgentProcess<'_>,
    listed: &[SessionReport],
    findings: &mut Findings,
) -> Option<SessionReport> {
    let name = TeammateName {
        name: found.arguments.option_value(&["--agent-name"])?,
        team: found.arguments.option_value(&["--team-name"]),
    };
    let lead_id = text::clean(found.arguments.option_value(&["--parent-session-id"])?);
    let lead = listed
        .iter()
        .find(|report| report.agent == NAME && report.id == lead_id);

    let mut report = SessionReport::from_process(NAME, found.pid, found.process);
    report.name = text::clean(name.name);
    report.kind = Some("teammate".to_owned());
    report.parent = Some(Arc::new(Parent {
        id: lead_id,
        name: None,
        key: lead.map(|lead| lead.key),
    }));
    for registry in profiles::registries(scan.context) {
        if let Some(path) = find_log(&registry, &report, name) {
            attach_log(scan, request, &mut report, path, findings);
            report.resume = Some(profiles::resume(scan.context, &registry));
            break;
        }
    }
    if lead.is_none() && report.id.is_none() {
        return None;
    }
    Some(report)
}

fn attach_log(
    scan: &Scan,
    request: &ReadRequest,
    report: &mut SessionReport,
    path: PathBuf,
    findings: &mut Findings,
) {
    report.id = path
        .file_stem()
        .and_then(|stem| text::clean(&stem.to_string_lossy()));
    let log = scan.log_file(&path, &rows::SESSION);
    // A teammate's requests for approval are shown by its lead, and not on its own screen.
    status::read_from_transcript(
        scan,
        request,
        report,
        log.clone(),
        ApprovalUi::NeverAsks,
        findings,
    );
    let transcript = ClaudeTranscript::new(log, &Arc::default(), report);
    report.transcript = Some(Arc::new(transcript));
    report.record = Some(path);
}

/// The newest log for the teammate's directory whose rows have the teammate's name.
fn find_log(registry: &Path, teammate: &SessionReport, name: TeammateName<'_>) -> Option<PathBuf> {
    let projects = registry.with_file_name("projects");
    let started = teammate.started_at?;
    let mut logs = Vec::new();
    for folder in finder::folders_for(&projects, teammate.cwd.as_deref()?) {
        for log in file::children(&folder, is_jsonl).ok()? {
            if let Ok(stamp) = Stamp::at(&log)
                && let Some(written) = stamp.modified
                && written >= started
            {
                logs.push((written, log));
            }
        }
    }
    logs.sort();
    let mut newest_first = logs.into_iter().rev().map(|(_, log)| log);
    newest_first.find(|log| is_log_of(log, name))
}

/// The newest message decides, since the rows between the messages have no names. A log that can't
/// be read leaves the teammate without an id.
fn is_log_of(log: &Path, name: TeammateName<'_>) -> bool {
    let newest_has_name = find_last(log, 64 * MIB, |line| {
        if !has!(line, r#""message":"#) {
            return None;
        }
        json::with_line(line, |row| message_has_name(row, name))?
    });
    newest_has_name == Ok(Some(true))
}

/// Gives `None` for a row that is no message.
fn message_has_name(row: &Object<'_>, name: TeammateName<'_>) -> Option<bool> {
    if !row.get("type").is("user") && !row.get("type").is("assistant") {
        return None;
    }
    let is_in_team = name.team.is_none_or(|team| row.get("teamName").is(team));
    Some(is_in_team && row.get("agentName").is(name.name))
}
