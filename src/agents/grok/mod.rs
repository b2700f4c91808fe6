//! Grok Build, whose process holds `sessions/<directory>/<id>/events.jsonl` open for each of its sessions.

mod folder;
mod hook;
mod installation;
mod spec;
mod subagents;
mod updates;

use std::path::Path;
use std::sync::LazyLock;

use jiff::Timestamp;

use self::spec::{HOME_VARIABLE, SPEC};
use super::agent::Agent;
use crate::base::text;
use crate::discover::recognition::{AgentProcess, Purpose};
use crate::discover::waiting::Screen;
use crate::discover::{
    AgentSpec, Findings, Request, Resume, Scan, SessionReport, background, ended, processes, status,
};
use crate::hook::HookProtocol;
use crate::input::file::{self, MIB};
use crate::input::{Fault, json};
use crate::os::{self, Pid};
use crate::session::{Lookups, Status};
use crate::transcript::Format;
use folder::{EVENTS, Folder, UPDATES};

pub struct Grok;

impl Agent for Grok {
    fn spec(&self) -> &'static AgentSpec {
        &SPEC
    }

    fn hook(&self) -> Option<&'static dyn HookProtocol> {
        Some(&hook::GrokHook)
    }

    fn formats(&self) -> &'static [&'static Format] {
        const FORMATS: &[&Format] = &[&updates::FORMAT, &folder::STATE];
        FORMATS
    }

    fn running(&self, scan: &Scan, request: &Request) -> Findings {
        let findings = processes::if_installed(&SPEC, scan, |_, findings| {
            scan.processes(&SPEC, request)
                .iter()
                .flat_map(|found| sessions(scan, request, found, findings))
                .collect()
        });
        findings.resumed_by(resume(scan))
    }

    fn ended(&self, scan: &Scan, request: &Request, since: Timestamp) -> Findings {
        let mut findings = Findings::default();
        let Some(home) = (SPEC.home)(scan.context) else {
            return findings;
        };
        let folders = ended::folders(&home.join("sessions"), 2, &mut findings);
        let parents = LazyLock::new(|| subagents::parents(&folders));
        ended::read_logs(
            &SPEC,
            &folders,
            |name| name == UPDATES,
            since,
            &mut findings,
            |log| {
                let folder = log.parent().ok_or(Fault::Absent)?;
                let header = folder::header(folder, |id| parents.get(id).cloned())?;
                if header.parent.is_some() && !request.lookups.contains(Lookups::SUBAGENTS) {
                    return Ok(None);
                }
                ended::report(&SPEC, request, header, Folder::new(scan, folder))
            },
        );
        findings.resumed_by(resume(scan))
    }
}

fn resume(scan: &Scan) -> Resume {
    Resume::new("grok --resume {id}").with(scan.context, HOME_VARIABLE)
}

fn sessions(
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
