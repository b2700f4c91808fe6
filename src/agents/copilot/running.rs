//! Finds Copilot's running sessions, by the files that its processes hold open.
//!
//! A process holds `session-state/<id>/inuse.<pid>.hold` for each of its sessions. Another program
//! that is named `copilot` holds no such file, and so has no session.

use std::path::Path;

use super::process_log::ProcessLog;
use super::spec::{self, NAME, SESSIONS_FOLDER, SPEC};
use super::transcript::CopilotTranscript;
use super::workspace::{self, WORKSPACE_FILE};
use crate::base::text;
use crate::discover::recognition::{AgentProcess, Purpose};
use crate::discover::waiting::ApprovalUi;
use crate::discover::{Findings, ReadRequest, Scan, SessionReport, status};
use crate::os::{self, OpenFile, Pid};
use crate::session::Hosting;

pub fn find(scan: &Scan, request: &ReadRequest, findings: &mut Findings) -> Vec<SessionReport> {
    let mut reports = Vec::new();
    for found in scan.processes(&SPEC, request) {
        reports.extend(sessions_in_process(scan, request, &found, findings));
    }
    reports
}

fn sessions_in_process(
    scan: &Scan,
    request: &ReadRequest,
    found: &AgentProcess<'_>,
    findings: &mut Findings,
) -> Vec<SessionReport> {
    let open_files = os::open_files(found.pid);
    let held = held_folders(found.pid, &open_files);
    let log = open_files
        .iter()
        .find_map(|file| ProcessLog::from_path(&file.path));

    let mut template = SessionReport::from_process(NAME, found.pid, found.process);
    template.version = held.package.and_then(text::clean_file_name);
    if let Some(log) = &log {
        template.started_at = Some(log.started_at);
    }
    let mut shown = None;
    if found.purpose == Purpose::Server {
        template.local.hosting = Hosting::Daemon;
        findings.daemons.push((found.pid, NAME));
    } else if let Some(log) = &log {
        shown = log.find_shown_session(scan, findings);
    }

    // A resumed session is shown at once, but held only from its first prompt.
    let mut folders = held.sessions;
    if let Some(shown) = shown.as_deref()
        && !folders.contains(&shown)
    {
        folders.push(shown);
    }

    let mut reports = Vec::new();
    for folder in folders {
        let Some(mut report) = read_session(scan, request, folder, &template, findings) else {
            continue;
        };
        if shown.as_deref().is_some_and(|shown| shown != folder) {
            // A session that has neither the screen nor a log is not worth a row.
            if report.summary.is_none() {
                continue;
            }
            report.add_note("its terminal shows another session");
        }
        if found.arguments.has_option(SPEC.headless_flags) {
            status::mark_unknown_before_turn(&mut report);
        }
        reports.push(report);
    }
    reports
}

/// The folders in which a process has its `inuse` file open.
#[derive(Default)]
struct HeldFolders<'a> {
    sessions: Vec<&'a Path>,
    /// The folder that Copilot was unpacked to, which is named for its version.
    package: Option<&'a Path>,
}

fn held_folders(pid: Pid, open_files: &[OpenFile]) -> HeldFolders<'_> {
    let hold_name = format!("inuse.{pid}.hold");
    let folders = open_files
        .iter()
        .filter(|file| file.path.ends_with(&hold_name))
        .filter_map(|file| file.path.parent());
    let mut held = HeldFolders::default();
    for folder in folders {
        if is_session_folder(folder) {
            held.sessions.push(folder);
        } else if held.package.is_none() {
            held.package = Some(folder);
        }
    }
    held
}

fn is_session_folder(folder: &Path) -> bool {
    folder
        .parent()
        .is_some_and(|parent| parent.ends_with(SESSIONS_FOLDER))
}

/// The report of the session in `folder`. The `template` has what is known of its process.
fn read_session(
    scan: &Scan,
    request: &ReadRequest,
    folder: &Path,
    template: &SessionReport,
    findings: &mut Findings,
) -> Option<SessionReport> {
    let mut report = template.clone();
    report.set_id_and_key(text::clean_file_name(folder)?);

    let record = folder.join(WORKSPACE_FILE);
    let workspace = findings
        .or_warn(&record, workspace::read(&record))
        .unwrap_or_default();
    report.name = workspace.name;
    report.cwd = workspace.cwd.or(report.cwd.take());
    // A resumed session counts from the start of its process, and a later one from its creation.
    report.started_at = report.started_at.max(workspace.created_at);
    report.record = Some(record);
    report.resume = spec::resume(scan.context, folder);

    status::read_from_transcript(
        scan,
        request,
        &mut report,
        CopilotTranscript::new(scan, folder),
        ApprovalUi::NoTerminalSign,
        findings,
    );
    Some(report)
}
