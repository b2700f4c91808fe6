//! Chooses the logs whose requests count, and the session that each belongs to.

use std::collections::{BTreeSet, HashMap, HashSet};
use std::time::SystemTime;

use jiff::Timestamp;

use crate::agents;
use crate::base::text;
use crate::collect::Listing;
use crate::discover::RequestLog;
use crate::session::{Filter, Session};
use crate::transcript::Transcript;

/// Sub-agents are followed up to their parents this many times.
const MAX_DEPTH: usize = 16;

pub struct SessionLog<'a> {
    /// The session that the requests are put down to. For a sub-agent's log that is its parent.
    pub session: &'a Session,
    pub transcript: &'a dyn Transcript,
}

impl SessionLog<'_> {
    /// The session's id. A sub-agent stands in for a parent whose own log is older than the period.
    pub fn id(&self) -> Option<&str> {
        let (_agent, id) = parent_identity(self.session).or(identity(self.session))?;
        Some(id)
    }

    /// A session without a title is named for its directory, which says less than its first prompt.
    /// A sub-agent doesn't know its parent's name.
    pub fn name(&self) -> Option<&str> {
        let session = self.session;
        if parent_identity(session).is_some() {
            return None;
        }
        let directory_name = session.cwd.as_deref().and_then(text::clean_file_name);
        let activity = session.activity.as_deref();
        match activity.and_then(|activity| activity.first_prompt.as_deref()) {
            Some(prompt) if session.name == directory_name => Some(prompt),
            _ => session.name.as_deref(),
        }
    }
}

#[derive(Default)]
pub struct ChosenLogs<'a> {
    /// A fork's log comes after its parent's, so the parent gets the requests that they share.
    pub logs: Vec<SessionLog<'a>>,
    /// The agents that had a session in the period, and log no requests.
    pub silent_agents: BTreeSet<&'a str>,
}

/// `listing` has the running sessions, and a row for every log that was written since that time.
pub fn choose<'a>(listing: &'a Listing, filter: &Filter, since: Timestamp) -> ChosenLogs<'a> {
    let owners = Owners::new(&listing.sessions);
    let mut rows: Vec<_> = listing.sessions.iter().collect();
    drop_repeats_of_logs(&mut rows);
    rows.sort_by_cached_key(|row| (row.started_at, creation_time(listing, row), &row.id));

    let mut chosen = ChosenLogs::default();
    for row in rows {
        let session = owners.of(row);
        if !filter.accepts(session) {
            continue;
        }
        let request_log = agents::find(&row.agent).map(|agent| agent.spec().request_log);
        match request_log {
            None => {}
            Some(RequestLog::None) => _ = chosen.silent_agents.insert(&row.agent),
            Some(RequestLog::WithSubagentSessions) if row.local.is_subagent => {}
            Some(_) => {
                if let Some(transcript) = listing.transcripts.get(&row.key)
                    && may_have_requests_since(transcript.as_ref(), since)
                {
                    let transcript = transcript.as_ref();
                    chosen.logs.push(SessionLog {
                        session,
                        transcript,
                    });
                }
            }
        }
    }
    chosen
}

type Identity<'a> = (&'a str, &'a str);

fn identity(row: &Session) -> Option<Identity<'_>> {
    Some((&row.agent, row.id.as_deref()?))
}

/// Drops the row of each running session that also has a row for its log. Only the second knows
/// when a resumed session really began.
fn drop_repeats_of_logs(rows: &mut Vec<&Session>) {
    let logs = rows.iter().copied().filter(|row| row.local.is_log);
    let logged: HashSet<_> = logs.filter_map(identity).collect();
    rows.retain(|row| row.local.is_log || !identity(row).is_some_and(|id| logged.contains(&id)));
}

/// A fork may begin with a copy of its parent's first line, and then only its file is newer.
fn creation_time(listing: &Listing, row: &Session) -> Option<SystemTime> {
    let path = listing.transcripts.get(&row.key)?.path();
    path.metadata().ok()?.created().ok()
}

/// A database's newest rows are not in its main file, so that file's time says nothing.
fn may_have_requests_since(transcript: &dyn Transcript, since: Timestamp) -> bool {
    let is_recent = transcript.last_write().is_none_or(|time| time >= since);
    is_recent || transcript.plain_files().is_none()
}

/// The row that stands for each session: its running one, or else that of its newest log.
struct Owners<'a>(HashMap<Identity<'a>, &'a Session>);

impl<'a> Owners<'a> {
    fn new(rows: &'a [Session]) -> Self {
        let mut rows: Vec<_> = rows.iter().collect();
        rows.sort_by_key(|row| (row.is_running(), row.local.is_log, row.updated_at));
        let by_identity = rows
            .into_iter()
            .filter_map(|row| Some((identity(row)?, row)));
        Self(by_identity.collect())
    }

    fn of(&self, row: &'a Session) -> &'a Session {
        let find = |identity: Option<Identity<'a>>| self.0.get(&identity?).copied();
        let mut owner = find(identity(row)).unwrap_or(row);
        for _ in 0..MAX_DEPTH {
            match find(parent_identity(owner)) {
                Some(parent) => owner = parent,
                None => break,
            }
        }
        owner
    }
}

fn parent_identity(row: &Session) -> Option<Identity<'_>> {
    let parent = row.parent.as_ref().filter(|_| row.local.is_subagent)?;
    Some((&row.agent, parent.id.as_deref()?))
}
