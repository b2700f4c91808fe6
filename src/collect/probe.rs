//! Checks what a source claims against the process table and the file system.

use std::fs;
use std::io::ErrorKind;
use std::os::unix::fs::{FileTypeExt, MetadataExt};
use std::path::Path;

use super::Request;
use crate::base::parallel;
use crate::collect::agent::Survey;
use crate::collect::health;
use crate::os::Lookup;
use crate::session::{Evidence, Needs, ProcessState, Session, SocketState};

pub fn all(survey: &Survey, request: Request, sessions: &mut [Session]) {
    parallel::for_each(sessions, 16, |session| {
        process(survey, session);
        if request.needs.contains(Needs::SIGNALS) {
            socket(session);
            session.freshness = health::freshness(session, request.stale_after, || {
                let transcripts = survey.driver(&session.agent)?.transcripts(session);
                transcripts.iter().filter_map(|transcript| transcript.modified).max()
            });
        }
        session.notes.splice(..0, health::notes(session, request.stale_after));
    });
}

/// Sets the `process` signal.
pub fn process(survey: &Survey, session: &mut Session) {
    if survey.is_sandboxed() && !matches!(session.evidence, Evidence::Seen(_)) {
        session.evidence = Evidence::Unverifiable("Codex's sandbox hides other processes");
    }
    let lookup = match (session.evidence, session.pid) {
        (Evidence::Unverifiable(_) | Evidence::Ended(_), _) | (_, None) => Lookup::Gone,
        // Just found by a reader, unless this is a second look at an older row.
        (Evidence::Seen(process), _) if session.process_info.is_none() => Lookup::Found(process),
        (_, Some(pid)) => survey.kernel.process(pid),
    };
    session.observed_at = survey.now;
    session.process = health::process_state(session.evidence, lookup);
    session.process_info = lookup.found().filter(|_| session.is_verified());
}

/// Sets the `socket` signal. Connecting could disturb the agent, so the socket is only looked at.
fn socket(session: &mut Session) {
    let Some(address) = &session.address else { return };
    (session.socket, session.socket_mode) = match examine(address) {
        // A process that is out of sight may have a `/tmp` of its own.
        (SocketState::Missing, _) if session.process == ProcessState::Unknown => (SocketState::Unknown, None),
        examined => examined,
    };
}

fn examine(address: &Path) -> (SocketState, Option<u32>) {
    if !address.is_absolute() {
        return (SocketState::Unknown, None);
    }
    match fs::metadata(address) {
        Ok(found) if found.file_type().is_socket() => (SocketState::Present, Some(found.mode() & 0o777)),
        Ok(_) => (SocketState::Invalid, None),
        Err(error) => match error.kind() {
            ErrorKind::NotFound | ErrorKind::NotADirectory => (SocketState::Missing, None),
            ErrorKind::PermissionDenied => (SocketState::Unknown, None),
            _ => (SocketState::Invalid, None),
        },
    }
}
