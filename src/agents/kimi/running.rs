//! Finds Kimi's running sessions.

use std::path::{Path, PathBuf};

use jiff::{SignedDuration, Timestamp};

use super::folder::{STATE, State, WIRE, Wires, state};
use super::spec::SPEC;
use super::wire;
use crate::base::text;
use crate::discover::evidence::START_TOLERANCE;
use crate::discover::waiting::{self, Screen};
use crate::discover::{Findings, Request, Scan, SessionReport, processes, status};
use crate::input::file::{self, MIB, Stamp};
use crate::input::{Fault, json, registry};
use crate::os;
use crate::os::Pid;
use crate::session::{Inferred, Note, Status};

/// Kimi draws whatever it logs, and Linux moves a terminal's time only every 8 s.
const DRAWING: SignedDuration = SignedDuration::from_secs(10);

/// A session that was written while one of the processes ran.
struct Candidate {
    folder: PathBuf,
    written: Timestamp,
    state: State,
}

pub fn reports(
    scan: &Scan,
    request: &Request,
    home: &Path,
    findings: &mut Findings,
) -> Vec<SessionReport> {
    let mut reports: Vec<_> = processes::sessions(&SPEC, scan, request, findings)
        .into_iter()
        .map(|(report, _)| report)
        .collect();
    if reports.is_empty() {
        return reports;
    }
    let servers = servers(scan, &home.join("server/instances"), findings);
    reports.retain(|report| {
        !servers.iter().any(|(pid, beat)| {
            report.pid == Some(*pid)
                && report
                    .started_at
                    .is_none_or(|start| start - START_TOLERANCE <= *beat)
        })
    });
    let index = home.join("workspaces.json");
    let workspaces = findings
        .or_warn(&index, workspaces(&index))
        .unwrap_or_default();
    for (cwd, group) in processes::by_directory(&mut reports) {
        let folder = workspaces
            .iter()
            .find(|(root, _)| *root == cwd)
            .map(|(_, name)| home.join("sessions").join(name));
        let found = folder
            .map(|folder| candidates(&folder, processes::earliest(&group), findings))
            .unwrap_or_default();
        let is_alone = group.len() == 1;
        for report in group {
            match found
                .iter()
                .filter(|candidate| may_be_of(candidate, report))
                .max_by_key(|candidate| candidate.written)
            {
                Some(newest) if is_alone => adopt(scan, request, report, newest, findings),
                Some(_) => report.add_note("no id: it can't be told from another that runs here"),
                None => {
                    report.status = Status::Idle;
                    report.inferred |= Inferred::STATUS;
                    report.add_note("no id until its first prompt");
                }
            }
            if !report.pid.is_some_and(|pid| scan.table.reads_terminal(pid)) {
                status::expect_turn(report);
            }
        }
    }
    // `kimi acp` hides its arguments too. An editor talks to it through sockets.
    reports.retain(|report| {
        report.id.is_some() || report.pid.is_some_and(|pid| !os::is_on_sockets(pid))
    });
    reports
}

/// `kimi web` hides its arguments as every Kimi does, but registers itself.
fn servers(scan: &Scan, directory: &Path, findings: &mut Findings) -> Vec<(Pid, Timestamp)> {
    let servers = registry::names(directory, |name| name.ends_with(".json")).and_then(|names| {
        registry::read(
            directory,
            &names,
            scan.now,
            &mut findings.warnings,
            |record| Ok(record.fields.get("pid").pid().zip(record.modified)),
        )
    });
    findings.or_warn(directory, servers).unwrap_or_default()
}

/// Each directory that it has run in, with the name of its folder under `sessions`.
fn workspaces(index: &Path) -> Result<Vec<(PathBuf, String)>, Fault> {
    let contents = file::read(index, MIB)?;
    let listed = json::object(&contents.text)?.get("workspaces").object();
    let named = listed.fields().filter(|(name, _)| file::is_file_name(name));
    Ok(named
        .filter_map(|(name, entry)| Some((entry.object().get("root").path()?, name.to_owned())))
        .collect())
}

fn candidates(workspace: &Path, since: Timestamp, findings: &mut Findings) -> Vec<Candidate> {
    findings.directories.push(workspace.to_owned());
    let names = findings
        .or_warn(workspace, file::names(workspace))
        .unwrap_or_default();
    let candidate = |folder: PathBuf| {
        let wire =
            Some(folder.join(WIRE)).filter(|wire| file::is_recent(wire.metadata(), since))?;
        let written = findings.or_warn(&wire, Stamp::at(&wire))?.modified?;
        let path = folder.join(STATE);
        Some(Candidate {
            state: findings.or_warn(&path, state(&path))?,
            folder,
            written,
        })
    };
    names
        .into_iter()
        .map(|name| workspace.join(name))
        .filter_map(candidate)
        .collect()
}

fn may_be_of(candidate: &Candidate, report: &SessionReport) -> bool {
    // A run with `-p` draws nothing while it works, and begins its session as it starts.
    let began_with_it = |created: Timestamp| {
        report
            .started_at
            .is_some_and(|start| (start..start + 3 * DRAWING).contains(&created))
    };
    let was_drawn = waiting::last_output(report)
        .is_none_or(|drawn| candidate.written.duration_since(drawn) < DRAWING);
    report
        .started_at
        .is_none_or(|start| start - START_TOLERANCE <= candidate.written)
        && !candidate.state.is_finished_run
        && (was_drawn || candidate.state.created.is_some_and(began_with_it))
}

fn adopt(
    scan: &Scan,
    request: &Request,
    report: &mut SessionReport,
    session: &Candidate,
    findings: &mut Findings,
) {
    report.id = text::last_part(&session.folder);
    report.name.clone_from(&session.state.title);
    report.record = Some(session.folder.join(STATE));
    report.inferred |= Inferred::ID;
    report.add_note(Note::IdFromActivity);
    let transcript = Wires(scan.log(&session.folder.join(WIRE), &wire::FORMAT));
    status::follow(
        scan,
        request,
        report,
        transcript,
        Screen::Unhelpful,
        findings,
    );
}
