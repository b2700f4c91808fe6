//! Finds Grok's running sessions.

use std::path::Path;
use std::sync::LazyLock;

use super::folder::{EVENTS, Folder};
use super::spec::SPEC;
use super::{folder, subagents};
use crate::base::text;
use crate::discover::recognition::{AgentProcess, Purpose};
use crate::discover::waiting::Screen;
use crate::discover::{Findings, Request, Scan, SessionReport, background, status};
use crate::input::file::{self, MIB};
use crate::input::json;
use crate::os::{self, Pid};
use crate::session::Status;

pub fn sessions(
    scan: &Scan,
    request: &Request,
    found: &AgentProcess<'_>,
    findings: &mut Findings,
) -> Vec<SessionReport> {
    let open = os::open_files(found.pid);
    let mut folders: Vec<_> = open
        .iter()
        .filter(|file| file.path.ends_with(EVENTS))
        .filter_map(|file| file.path.parent())
        .collect();
    folders.sort();
    folders.dedup();
    let mut base = SessionReport::of_process(SPEC.name, found.pid, found.process);
    if found.purpose == Purpose::Server {
        findings.daemons.push((found.pid, SPEC.name));
        base = base.in_daemon();
    }
    let shown = folders
        .first()
        .filter(|_| folders.len() > 1)
        .and_then(|folder| shown(folder.ancestors().nth(3)?, found.pid));
    let parents = LazyLock::new(|| subagents::parents(&folders));
    let session = |folder: &&Path| {
        let mut report = base.clone();
        report.identify(text::last_part(folder)?);
        let header = findings
            .or_warn(
                folder,
                folder::header(folder, |id| parents.get(id).cloned()),
            )
            .unwrap_or_default();
        (report.name, report.cwd) = (header.name, header.cwd.or(report.cwd.take()));
        report.set_parent(header.parent.and_then(|parent| parent.id.clone()));
        status::follow(
            scan,
            request,
            &mut report,
            Folder::new(scan, folder),
            Screen::Unhelpful,
            findings,
        );
        let records = findings
            .or_warn(folder, subagents::records(folder))
            .unwrap_or_default();
        background::follow(&mut report, &records, scan.now, findings);
        if found.arguments.has(SPEC.headless_flags) {
            status::expect_turn(&mut report);
        }
        // A session that the terminal has left stays open, and is a row only while it is at work.
        let is_shown = report.parent.is_none() && shown.as_ref().is_none_or(|id| report.has_id(id));
        (is_shown || report.status != Status::Idle).then_some(report)
    };
    folders.iter().filter_map(session).collect()
}

/// The session that a terminal has opened last.
fn shown(home: &Path, pid: Pid) -> Option<String> {
    let contents = file::read(&home.join("active_sessions.json"), MIB).ok()?;
    let entries = json::array(&contents.text)
        .ok()?
        .into_iter()
        .map(|entry| entry.object());
    entries
        .filter(|entry| entry.get("pid").pid() == Some(pid))
        .max_by_key(|entry| entry.get("opened_at").time())?
        .get("session_id")
        .text()
}
