//! Checks what a source says against the process table and the file system.

use std::io::ErrorKind;

use jiff::{SignedDuration, Timestamp};

use super::health;
use crate::base::parallel;
use crate::discover::{Evidence, ReadRequest, Scan, SessionReport, evidence};
use crate::os::{self, ProcessLookup, ProcessTable, SocketEntry, sockets};
use crate::session::{
    Freshness, Hosting, Lookups, Note, ProcessState, Session, SocketMode, SocketState,
};

/// Sets each report's signals and health, and drops the sessions that have just exited.
pub fn check_all(
    scan: &Scan,
    request: &ReadRequest,
    stale_after: SignedDuration,
    reports: &mut Vec<SessionReport>,
) {
    reports.retain(|report| !has_exited_since_found(&scan.table, report));
    let wants_all_signals = request.lookups.contains(Lookups::SIGNALS);
    parallel::for_each(reports, 16, |report| {
        check_process(scan, report);
        if wants_all_signals {
            check_socket(report);
            check_freshness(report, scan.now, stale_after);
        }
        report.health = health::judge(report.process, report.socket, report.freshness);
        if wants_all_signals {
            // The notes on the signals come before those of the reader.
            let notes = health::notes(report, scan.now, stale_after);
            report.note.0.splice(..0, notes.into_iter().map(Note::from));
        }
    });
    reports.retain(|report| !has_just_exited(report));
}

/// A process may exit while it is asked for its directory and files. Its report then lacks the id
/// and the log, and would replace the last good row.
fn has_exited_since_found(table: &ProcessTable, report: &SessionReport) -> bool {
    match (report.found_process(), report.pid) {
        (Some(_), Some(pid)) => table.process(pid).has_exited(),
        _ => false,
    }
}

/// An agent may exit after its record was read, and before its process was checked. Unlike an agent
/// that has died, it has then removed the record.
fn has_just_exited(report: &SessionReport) -> bool {
    if report.is_running() || report.local.hosting == Hosting::Terminal {
        return false;
    }
    match &report.record {
        Some(record) => matches!(record.try_exists(), Ok(false)),
        None => false,
    }
}

fn check_process(scan: &Scan, report: &mut SessionReport) {
    if let Some(reason) = scan.sandbox()
        && report.found_process().is_none()
        && (os::SANDBOXES_RENUMBER || report.pid.is_none())
    {
        report.evidence = Evidence::Unverifiable(reason);
    }
    let lookup = match (report.evidence, report.pid) {
        (Evidence::Unverifiable(_) | Evidence::Ended(_), _) | (_, None) => ProcessLookup::Gone,
        (Evidence::InProcessTable(process), _) => ProcessLookup::Found(process),
        (_, Some(pid)) => scan.table.process(pid),
    };
    report.process = evidence::process_state(report.evidence, lookup);
    report.verified_process = if report.is_verified() {
        lookup.found()
    } else {
        None
    };
}

/// Connecting could disturb the agent, so this only looks whether the socket is there.
fn check_socket(session: &mut Session) {
    let Some(address) = &session.address else {
        return;
    };
    session.socket_mode = None;
    if !address.is_absolute() {
        session.socket = SocketState::Unknown;
        return;
    }
    match sockets::look_up(address) {
        Ok(SocketEntry::Socket { mode }) => {
            session.socket = SocketState::Present;
            session.socket_mode = mode.map(SocketMode);
        }
        Ok(SocketEntry::Other) => session.socket = SocketState::Invalid,
        Err(error) => session.socket = socket_state_after(error.kind(), session.process),
    }
}

fn socket_state_after(error: ErrorKind, process: ProcessState) -> SocketState {
    match error {
        // A process that can't be seen from here may have a `/tmp` of its own.
        ErrorKind::NotFound | ErrorKind::NotADirectory if process == ProcessState::Unknown => {
            SocketState::Unknown
        }
        ErrorKind::NotFound | ErrorKind::NotADirectory => SocketState::Missing,
        ErrorKind::PermissionDenied => SocketState::Unknown,
        _ => SocketState::Invalid,
    }
}

fn check_freshness(report: &mut SessionReport, now: Timestamp, stale_after: SignedDuration) {
    let last_write = || report.transcript.as_ref()?.last_write();
    report.freshness = health::freshness(report, now, stale_after, last_write);
    report.local.is_heartbeat_overdue =
        report.heartbeat_timeout.is_some() && report.freshness == Freshness::Stale;
}

#[cfg(test)]
mod tests {
    use super::*;
    use crate::discover::Caches;
    use crate::os::Pid;
    use crate::os::context::Context;
    use crate::session::Query;

    #[test]
    fn a_process_that_exits_after_it_was_found_has_no_row() {
        let (context, caches) = (Context::new([], None, 0), Caches::default());
        let scan = Scan::new(&context, &caches, Vec::new());
        let running = Pid::new(std::process::id().into()).unwrap();
        let gone = Pid::new(i32::MAX.into()).unwrap();
        let as_found = scan.table.process(running).found().unwrap();
        let mut reports = vec![
            SessionReport::from_process("opencode", gone, as_found),
            SessionReport::from_process("opencode", running, as_found),
        ];

        let request = ReadRequest::new(Query::default().needs());
        check_all(&scan, &request, SignedDuration::MAX, &mut reports);
        let pids: Vec<_> = reports.iter().map(|report| report.pid).collect();
        assert_eq!(pids, [Some(running)]);
    }
}
