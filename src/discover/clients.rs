//! For an agent whose terminals are clients of one daemon, which doesn't say who shows which session.

use std::cmp::Reverse;

use jiff::SignedDuration;

use super::report::SessionReport;
use super::{pairing, processes};
use crate::session::{Inferred, Status};

/// A server doesn't say when an editor closes a session, so each stays a row for this long after its last turn.
pub const LINGER: SignedDuration = SignedDuration::from_hours(1);

/// A terminal, and the session that it was told to open.
pub struct Client {
    pub report: SessionReport,
    pub resumed: Option<String>,
}

/// The rows for these `clients`, and for the daemon's sessions that are at work or that one of them may show.
/// A client shows the session in its directory that was active last. Until it has one, it is a row itself.
pub fn seat(mut clients: Vec<Client>, mut hosted: Vec<SessionReport>) -> Vec<SessionReport> {
    let resumed: Vec<_> = clients
        .iter()
        .filter_map(|client| client.resumed.clone())
        .collect();
    hosted.sort_by_key(|session| Reverse(session.updated_at));
    clients.sort_by_key(|client| client.report.started_at);
    let mut rows = Vec::new();
    for (cwd, group) in processes::by_directory(clients.iter_mut().map(|client| &mut client.report))
    {
        let since = group[0].started_at;
        let may_show = |session: &mut SessionReport| {
            session.cwd.as_ref() == Some(&cwd)
                && (session.updated_at >= since || resumed.iter().any(|id| session.has_id(id)))
        };
        let mut shown: Vec<_> = hosted.extract_if(.., may_show).take(group.len()).collect();
        if let ([client], [session]) = (&group[..], &mut shown[..]) {
            attach(session, client);
        }
        for client in group.into_iter().skip(shown.len()) {
            (client.status, client.status_updated_at) = (Status::Idle, client.started_at);
            client.add_note("no id until its first prompt");
            rows.push(client.clone());
        }
        rows.append(&mut shown);
    }
    rows.extend(
        hosted
            .into_iter()
            .filter(|session| matches!(session.status, Status::Busy | Status::Waiting)),
    );
    rows
}

fn attach(session: &mut SessionReport, client: &SessionReport) {
    session.local.client = client.pid;
    session.tty = client
        .seen()
        .and_then(|process| process.terminal)
        .map(|terminal| terminal.to_string());
    session.inferred |= Inferred::TTY;
    // It is the client's terminal that shows whether somebody has used it since.
    let hosts = std::mem::replace(&mut session.evidence, client.evidence);
    pairing::doubt_switch(session);
    session.evidence = hosts;
}
