//! Finds Kimi's running processes, and the session that each one has.

use std::path::Path;

use jiff::{SignedDuration, Timestamp};

use super::spec::SPEC;
use super::state;
use super::transcript::KimiTranscript;
use super::workspace::{self, RecentSession};
use crate::base::text;
use crate::discover::evidence;
use crate::discover::waiting::{self, ApprovalUi};
use crate::discover::{Findings, ReadRequest, Scan, SessionReport, processes, status};
use crate::input::registry;
use crate::os::{self, Pid};
use crate::session::{Inferred, Note, Status};

/// How far a terminal's time may lag behind the log. Kimi draws whatever it logs, but Linux moves
/// a terminal's time only every 8 s.
const MAX_TERMINAL_LAG: SignedDuration = SignedDuration::from_secs(10);
/// `kimi -p` creates its session within this time of its start.
const MAX_STARTUP: SignedDuration = SignedDuration::from_secs(30);

pub fn find(
    scan: &Scan,
    request: &ReadRequest,
    home: &Path,
    findings: &mut Findings,
) -> Vec<SessionReport> {
    let mut reports: Vec<_> = processes::find_sessions(&SPEC, scan, request, findings)
        .into_iter()
        .map(|(report, _)| report)
        .collect();
    if reports.is_empty() {
        return reports;
    }
    let servers = read_web_servers(scan, home, findings);
    reports.retain(|report| !is_web_server(report, &servers));

    let workspaces = workspace::read_all(home, findings);
    for (cwd, group) in processes::group_by_directory(&mut reports) {
        let sessions = match workspaces.iter().find(|known| known.directory == cwd) {
            Some(workspace) => {
                workspace.sessions_since(processes::earliest_write(&group), findings)
            }
            None => Vec::new(),
        };
        identify_in_directory(scan, request, group, &sessions, findings);
    }
    // Every Kimi hides its arguments, so `kimi acp` is known only by the sockets through which an
    // editor talks to it. Such a process gets no row unless it has a session.
    reports.retain(|report| {
        report.id.is_some() || report.pid.is_some_and(|pid| !os::is_on_sockets(pid))
    });
    reports
}

/// The record by which a `kimi web` registers itself. Like every Kimi, it hides its arguments.
struct WebServerRecord {
    pid: Pid,
    last_heartbeat: Timestamp,
}

fn read_web_servers(scan: &Scan, home: &Path, findings: &mut Findings) -> Vec<WebServerRecord> {
    let directory = home.join("server/instances");
    let names = registry::names(&directory, |name| name.ends_with(".json"));
    let Some(names) = findings.or_warn(&directory, names) else {
        return Vec::new();
    };
    let warnings = &mut findings.warnings;
    let servers = registry::read(&directory, &names, scan.now, warnings, |record| {
        Ok(parse_web_server(&record))
    });
    findings.or_warn(&directory, servers).unwrap_or_default()
}

fn parse_web_server(record: &registry::RegistryRecord<'_>) -> Option<WebServerRecord> {
    Some(WebServerRecord {
        pid: record.fields.get("pid").pid()?,
        last_heartbeat: record.modified?,
    })
}

fn is_web_server(process: &SessionReport, servers: &[WebServerRecord]) -> bool {
    servers.iter().any(|server| {
        process.pid == Some(server.pid) && had_started_by(process, server.last_heartbeat)
    })
}

fn had_started_by(process: &SessionReport, time: Timestamp) -> bool {
    let started = process.started_at;
    started.is_none_or(|started| evidence::earliest_write(started) <= time)
}

/// Gives each process in one directory its session, or a note that says why it has none.
fn identify_in_directory(
    scan: &Scan,
    request: &ReadRequest,
    reports: Vec<&mut SessionReport>,
    sessions: &[RecentSession],
    findings: &mut Findings,
) {
    let is_alone = reports.len() == 1;
    for report in reports {
        let newest = sessions
            .iter()
            .filter(|session| may_belong_to(session, report))
            .max_by_key(|session| session.written_at);
        match newest {
            Some(session) if is_alone => assign_session(scan, request, report, session, findings),
            Some(_) => report.add_note("no id: it can't be told from another that runs here"),
            None => {
                report.status = Status::Idle;
                report.inferred |= Inferred::STATUS;
                report.add_note("no id until its first prompt");
            }
        }
        let is_interactive = report.pid.is_some_and(|pid| scan.table.reads_terminal(pid));
        if !is_interactive {
            status::mark_unknown_before_turn(report);
        }
    }
}

fn may_belong_to(session: &RecentSession, process: &SessionReport) -> bool {
    let was_drawn = waiting::last_terminal_output(process)
        .is_none_or(|drawn_at| session.written_at.duration_since(drawn_at) < MAX_TERMINAL_LAG);
    // A run with `-p` draws nothing while it works, but creates its session as it starts.
    had_started_by(process, session.written_at)
        && !session.state.is_finished_headless_run
        && (was_drawn || was_created_at_start(session, process))
}

fn was_created_at_start(session: &RecentSession, process: &SessionReport) -> bool {
    match (process.started_at, session.state.created_at) {
        (Some(started), Some(created)) => (started..started + MAX_STARTUP).contains(&created),
        _ => false,
    }
}

fn assign_session(
    scan: &Scan,
    request: &ReadRequest,
    report: &mut SessionReport,
    session: &RecentSession,
    findings: &mut Findings,
) {
    report.id = text::clean_file_name(&session.folder);
    report.name.clone_from(&session.state.title);
    report.record = Some(session.folder.join(state::FILE_NAME));
    report.inferred |= Inferred::ID;
    report.add_note(Note::IdFromActivity);
    let transcript = KimiTranscript::new(scan, &session.folder);
    status::read_from_transcript(
        scan,
        request,
        report,
        transcript,
        ApprovalUi::NoTerminalSign,
        findings,
    );
}
