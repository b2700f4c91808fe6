//! Works out which terminal shows which session, for agents whose terminals share one daemon.

use std::cmp::Reverse;
use std::path::Path;

use jiff::{SignedDuration, Timestamp};

use super::report::SessionReport;
use super::{pairing, processes};
use crate::session::{Inferred, Status};

/// How long a server's session stays a row after its last turn. A server doesn't say when an
/// editor closes a session.
pub const SERVED_SESSION_TIMEOUT: SignedDuration = SignedDuration::from_hours(1);

/// An agent's process in a terminal, which shows a session that runs in the daemon.
pub struct DaemonClient {
    pub report: SessionReport,
    /// The id of the session that the client was told to open.
    pub resumed_id: Option<String>,
}

/// The rows for a daemon's `clients` and for the sessions that are `hosted` in it.
///
/// A client is taken to show the session in its directory that was active last. A client without
/// a session is a row itself. A session without a client is a row only during a turn.
pub fn match_with_sessions(
    mut clients: Vec<DaemonClient>,
    mut hosted: Vec<SessionReport>,
) -> Vec<SessionReport> {
    let resumed_ids: Vec<_> = clients
        .iter()
        .filter_map(|client| client.resumed_id.clone())
        .collect();
    hosted.sort_by_key(|session| Reverse(session.updated_at));
    clients.sort_by_key(|client| client.report.started_at);

    let mut rows = Vec::new();
    let client_reports = clients.iter_mut().map(|client| &mut client.report);
    for (directory, clients_here) in processes::group_by_directory(client_reports) {
        let first_start = clients_here[0].started_at;
        let mut shown: Vec<_> = hosted
            .extract_if(.., |session| {
                may_be_shown(session, &directory, first_start, &resumed_ids)
            })
            .take(clients_here.len())
            .collect();
        // With several clients in a directory, nothing tells which terminal has which session.
        if clients_here.len() == 1 && shown.len() == 1 {
            attach_client(&mut shown[0], clients_here[0]);
        }
        for client in clients_here.into_iter().skip(shown.len()) {
            client.status = Status::Idle;
            client.status_updated_at = client.started_at;
            client.add_note("no id until its first prompt");
            rows.push(client.clone());
        }
        rows.append(&mut shown);
    }

    hosted.retain(|session| matches!(session.status, Status::Busy | Status::Waiting));
    rows.append(&mut hosted);
    rows
}

/// Whether a client in `directory` may show this session. The first one there started at
/// `first_start`.
fn may_be_shown(
    session: &SessionReport,
    directory: &Path,
    first_start: Option<Timestamp>,
    resumed_ids: &[String],
) -> bool {
    if session.cwd.as_deref() != Some(directory) {
        return false;
    }
    let was_active_since = match first_start {
        Some(start) => session.updated_at.is_some_and(|updated| updated >= start),
        None => true,
    };
    was_active_since || resumed_ids.iter().any(|id| session.has_id(id))
}

/// Gives a session the pid and the terminal of the client that shows it.
fn attach_client(session: &mut SessionReport, client: &SessionReport) {
    session.local.client = client.pid;
    session.tty = client.terminal_path();
    session.inferred |= Inferred::TTY;
    // The check looks at the terminal of the process in the evidence, which must be the client.
    let daemon_evidence = std::mem::replace(&mut session.evidence, client.evidence);
    pairing::note_possible_switch(session);
    session.evidence = daemon_evidence;
}
