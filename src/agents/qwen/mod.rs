//! Qwen Code, which keeps a record for each interactive session in `sessions`, and none for a headless run.

mod chat;
mod history;
mod hook;
mod installation;
mod record;
mod spec;
mod transcript;

use std::path::{Path, PathBuf};
use std::sync::Arc;

use jiff::{SignedDuration, Timestamp};

use self::chat::header;
use self::spec::{ID_VARIABLE, SPEC};
use super::Agent;
use crate::base::text;
use crate::discover::recognition::Arguments;
use crate::discover::waiting::{self, SILENCE, Screen};
use crate::discover::{
    AgentSpec, Findings, Request, Scan, SessionReport, background, pairing, processes, status,
};
use crate::hook::HookProtocol;
use crate::input::Fault;
use crate::input::file::{self, MIB};
use crate::input::registry;
use crate::os::RunState;
use crate::session::{Inferred, Session, Status, TurnError};
use crate::transcript::Format;
use crate::transcript::Transcript;

/// How long after its process a headless run may log its prompt.
const STARTUP: SignedDuration = SignedDuration::from_secs(60);

pub struct Qwen;

impl Agent for Qwen {
    fn spec(&self) -> &'static AgentSpec {
        &SPEC
    }

    fn hook(&self) -> Option<&'static dyn HookProtocol> {
        Some(&hook::QwenHook)
    }

    fn formats(&self) -> &'static [&'static Format] {
        const FORMATS: &[&Format] = &[&chat::FORMAT];
        FORMATS
    }

    fn running(&self, scan: &Scan, request: &Request) -> Findings {
        let findings = processes::if_installed(&SPEC, scan, |home, findings| {
            let projects = spec::projects(scan.context, home);
            let mut reports = registered(scan, &home.join("sessions"), findings);
            for report in reports.iter_mut().filter(|report| report.seen().is_some()) {
                follow_interactive(scan, request, &projects, report, findings);
            }
            reports.extend(headless(scan, request, &projects, &reports, findings));
            reports
        });
        findings.resumed_by(spec::resume(scan.context))
    }

    fn ended(&self, scan: &Scan, request: &Request, since: Timestamp) -> Findings {
        history::read(scan, request, since)
    }

    fn has_subagent_in(
        &self,
        session: &Session,
        _: &dyn Transcript,
        tree: &Path,
    ) -> Result<bool, Fault> {
        match file::read(&tree.join(spec::WORKTREE_MARK), MIB) {
            Err(Fault::Absent) => Ok(false),
            marker => Ok(session.has_id(marker?.text.trim())),
        }
    }
}

fn chats(projects: &Path, cwd: &Path) -> PathBuf {
    projects.join(text::dashed(cwd)).join("chats")
}

fn registered(scan: &Scan, directory: &Path, findings: &mut Findings) -> Vec<SessionReport> {
    findings.directories.push(directory.to_owned());
    let reports = registry::names(directory, record::is_record_name).and_then(|names| {
        registry::read(
            directory,
            &names,
            scan.now,
            &mut findings.warnings,
            |found| record::parse(&found, &scan.table).map(Some),
        )
    });
    findings.or_warn(directory, reports).unwrap_or_default()
}

fn follow(
    scan: &Scan,
    request: &Request,
    projects: &Path,
    report: &mut SessionReport,
    screen: Screen,
    findings: &mut Findings,
) {
    if let Some((id, cwd)) = report
        .id
        .as_ref()
        .filter(|id| file::is_file_name(id))
        .zip(report.cwd.as_ref())
    {
        let chat = chats(projects, cwd).join(format!("{id}.jsonl"));
        status::follow(
            scan,
            request,
            report,
            transcript::of(scan, &chat),
            screen,
            findings,
        );
        let records = findings
            .or_warn(&chat, transcript::subagent_records(&chat))
            .unwrap_or_default();
        background::follow(report, &records, scan.now, findings);
    }
}

/// A model may take seconds to approve a call, and Escape during a reply is not logged. So only a terminal
/// that stands still shows that it waits, or has stopped.
fn follow_interactive(
    scan: &Scan,
    request: &Request,
    projects: &Path,
    report: &mut SessionReport,
    findings: &mut Findings,
) {
    let is_running = report
        .seen()
        .is_some_and(|process| process.state == RunState::Running);
    let still_since = waiting::last_output(report)
        .filter(|drawn| is_running && scan.now.duration_since(*drawn) >= SILENCE);
    let is_for_editor = || {
        report
            .pid
            .and_then(|pid| scan.table.program(pid))
            .is_some_and(|qwen| qwen.words().any(|word| word.ends_with("-acp")))
    };
    let screen = match still_since {
        _ if report.kind.as_deref() == Some("headless") && is_for_editor() => Screen::Remote,
        Some(_) => Screen::Animated,
        None => Screen::Headless,
    };
    follow(scan, request, projects, report, screen, findings);
    if let Some(summary) = report.summary.as_mut()
        && let Some(since) = still_since
            .max(summary.last_active)
            .filter(|_| still_since.is_some())
        && report.session.status == Status::Busy
        && summary.pending.is_empty()
        && summary.subagents.is_empty()
        && scan.now.duration_since(since) >= SILENCE
    {
        let summary = Arc::make_mut(summary);
        summary.status = Status::Idle;
        summary.error = summary
            .error
            .take()
            .map(|error| TurnError::last(error.message));
        report.status = Status::Idle;
        report.status_updated_at = Some(since);
        report.local.last_turn = Some(since);
        report.inferred |= Inferred::STATUS;
    }
}

fn headless(
    scan: &Scan,
    request: &Request,
    projects: &Path,
    registered: &[SessionReport],
    findings: &mut Findings,
) -> Vec<SessionReport> {
    let mut reports = Vec::new();
    for (mut report, arguments) in processes::sessions(&SPEC, scan, request, findings) {
        let has_record = registered
            .iter()
            .any(|other| other.pid == report.pid && other.seen().is_some());
        if !has_record && is_headless(scan, &report, &arguments) {
            report.kind = Some("headless".to_owned());
            report.id = told_id(&arguments);
            reports.push(report);
        }
    }
    let nearest = scan.caller_lineage().find(|pid| {
        registered
            .iter()
            .chain(&reports)
            .any(|report| report.pid == Some(*pid))
    });
    if let Some(report) = reports.iter_mut().find(|report| report.pid == nearest) {
        report.id = scan
            .context
            .text_var(ID_VARIABLE)
            .and_then(text::clean)
            .or(report.id.take());
    }
    let taken: Vec<_> = registered
        .iter()
        .chain(&reports)
        .filter_map(|report| report.id.clone())
        .collect();
    for (cwd, mut group) in
        processes::by_directory(reports.iter_mut().filter(|report| report.id.is_none()))
    {
        infer_ids(scan, &chats(projects, &cwd), &mut group, &taken, findings);
    }
    for report in &mut reports {
        follow(scan, request, projects, report, Screen::Headless, findings);
        status::expect_turn(report);
    }
    reports
}

/// Any other process with no record is still starting.
fn is_headless(scan: &Scan, report: &SessionReport, arguments: &Arguments<'_>) -> bool {
    let has_prompt = arguments.has(SPEC.headless_flags) || arguments.subcommand().is_some();
    has_prompt && !arguments.has(&["-i", "--prompt-interactive"])
        || report
            .pid
            .is_some_and(|pid| !scan.table.reads_terminal(pid))
}

/// A fork gets an id of its own, and a session can also be resumed by its title.
fn told_id(arguments: &Arguments<'_>) -> Option<String> {
    let resumed = || {
        arguments
            .value(&["-r", "--resume"])
            .filter(|_| !arguments.has(&["--fork-session"]))
    };
    let is_uuid =
        |id: &&str| id.len() == 36 && id.chars().all(|c| c.is_ascii_hexdigit() || c == '-');
    arguments
        .value(&["--session-id"])
        .or_else(resumed)
        .filter(is_uuid)
        .map(String::from)
}

fn infer_ids(
    scan: &Scan,
    chats: &Path,
    group: &mut [&mut SessionReport],
    taken: &[String],
    findings: &mut Findings,
) {
    findings.directories.push(chats.to_owned());
    let recent = scan
        .caches
        .folders
        .logs_since(chats, processes::earliest(group));
    let mut logs = findings.or_warn(chats, recent).unwrap_or_default();
    // An interactive session leaves this file behind.
    logs.retain(|log| !log.with_extension("runtime.json").exists());
    let headers = logs
        .iter()
        .filter_map(|log| findings.or_warn(log, header(log))?);
    let (ids, began): (Vec<_>, Vec<_>) = headers
        .filter(|header| !taken.contains(&header.id))
        .map(|header| (header.id, header.began))
        .unzip();
    let starts: Vec<_> = group
        .iter()
        .map(|report| report.started_at.unwrap_or_default())
        .collect();
    for (report, pairing) in group
        .iter_mut()
        .zip(pairing::pair(&starts, &began, STARTUP))
    {
        report.add_note(pairing.note());
        report.id = pairing.found().map(|index| ids[index].clone());
        report.inferred.set(Inferred::ID, pairing.found().is_some());
    }
}
