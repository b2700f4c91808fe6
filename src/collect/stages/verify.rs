//! Checks what a source says against the process table and the file system.

use std::fs;
use std::io::ErrorKind;
use std::path::Path;

use jiff::SignedDuration;

use super::health;
use crate::base::parallel;
use crate::discover::{Evidence, Request, Scan, SessionReport, evidence};
use crate::os;
use crate::os::Lookup;
use crate::os::files;
use crate::session::{
    Freshness, Hosting, Lookups, Note, ProcessState, Session, SocketMode, SocketState,
};

pub fn all(
    scan: &Scan,
    request: &Request,
    stale_after: SignedDuration,
    reports: &mut Vec<SessionReport>,
) {
    parallel::for_each(reports, 16, |report| {
        process(scan, report);
        let wants_signals = request.lookups.contains(Lookups::SIGNALS);
        if wants_signals {
            socket(report);
            let last_write = || report.transcript.as_ref()?.last_write();
            report.freshness = health::freshness(report, scan.now, stale_after, last_write);
            report.local.has_lapsed =
                report.heartbeat.is_some() && report.freshness == Freshness::Stale;
        }
        report.health = health::of(report);
        if wants_signals {
            let notes = health::notes(report, scan.now, stale_after);
            report.note.0.splice(..0, notes.into_iter().map(Note::from));
        }
    });
    reports.retain(|report| !has_left(report));
}

/// An agent that exits between the reading of its record and the probe has taken the record along.
fn has_left(report: &SessionReport) -> bool {
    !report.is_running()
        && report.local.hosting != Hosting::Terminal
        && report
            .record
            .as_ref()
            .is_some_and(|record| record.try_exists().is_ok_and(|exists| !exists))
}

/// Sets the `process` signal.
fn process(scan: &Scan, report: &mut SessionReport) {
    let is_out_of_sight =
        report.seen().is_none() && (os::SANDBOXES_RENUMBER || report.pid.is_none());
    if let Some(reason) = scan.sandbox().filter(|_| is_out_of_sight) {
        report.evidence = Evidence::Unverifiable(reason);
    }
    let lookup = match (report.evidence, report.pid) {
        (Evidence::Unverifiable(_) | Evidence::Ended(_), _) | (_, None) => Lookup::Gone,
        (Evidence::Seen(process), _) => Lookup::Found(process),
        (_, Some(pid)) => scan.table.process(pid),
    };
    report.process = evidence::process_state(report.evidence, lookup);
    report.found = lookup.found().filter(|_| report.is_verified());
}

/// Sets the `socket` signal. Connecting could disturb the agent, so the socket is only looked at.
fn socket(session: &mut Session) {
    let Some(address) = &session.address else {
        return;
    };
    (session.socket, session.socket_mode) = match examine(address) {
        // A process that is out of sight may have a `/tmp` of its own.
        (SocketState::Missing, _) if session.process == ProcessState::Unknown => {
            (SocketState::Unknown, None)
        }
        examined => examined,
    };
}

fn examine(address: &Path) -> (SocketState, Option<SocketMode>) {
    if !address.is_absolute() {
        return (SocketState::Unknown, None);
    }
    match fs::metadata(address) {
        Ok(found) if files::is_socket(&found) => (
            SocketState::Present,
            Some(SocketMode(files::permissions(&found))),
        ),
        Ok(_) => (SocketState::Invalid, None),
        Err(error) => match error.kind() {
            ErrorKind::NotFound | ErrorKind::NotADirectory => (SocketState::Missing, None),
            ErrorKind::PermissionDenied => (SocketState::Unknown, None),
            _ => (SocketState::Invalid, None),
        },
    }
}
