//! The answer to a query.

use std::collections::HashMap;
use std::path::PathBuf;
use std::sync::Arc;

use jiff::Timestamp;

use super::remote::HostRows;
use crate::base::error::{Error, Exit, Warning};
use crate::session::{
    Filter, Key, LOCAL, Place, Query, ScopeMembers, Session, Source, default_order, selector,
};
use crate::transcript::Transcript;

#[derive(Default)]
pub struct Listing {
    /// Those that were asked for, with all that the query needs, in its order.
    pub sessions: Vec<Session>,
    /// Those in the query's scope that its filter left out. They have no activity, unless the last listing had them.
    pub filtered: Vec<Session>,
    /// Those beyond its scope, as far as they were read.
    pub beyond: Vec<Session>,
    /// The last rows of those that the last listing answered with, and that have gone since.
    pub departed: Vec<Session>,
    /// The transcript of each of the `sessions` that has one.
    pub transcripts: HashMap<Key, Arc<dyn Transcript>>,
    /// The query's filter, with its paths resolved.
    pub filter: Filter,
    pub sources: Vec<Source>,
    /// One at the most for each file.
    pub warnings: Vec<Warning>,
    /// Those of the warnings that are about a host that is not answering.
    pub failed_hosts: Vec<Warning>,
    /// The directories in which a write may change a session.
    pub directories: Vec<PathBuf>,
    pub now: Timestamp,
    /// Why no other process can be seen, if the query asked about those and the caller is in a sandbox.
    pub sandbox: Option<&'static str>,
    /// The places that peers were looked for in.
    pub here: Vec<Arc<Place>>,
    /// The names of the configured projects.
    pub projects: Vec<String>,
    /// What was tried, if a process's session was looked for in vain.
    pub tried: Option<String>,
}

impl Listing {
    /// Every session that was read.
    pub fn everyone(&self) -> impl Iterator<Item = &Session> + Clone {
        self.sessions
            .iter()
            .chain(&self.filtered)
            .chain(&self.beyond)
    }

    /// Puts each session where the scope and the filter say, and keeps the answer in the query's order.
    pub(super) fn add(
        &mut self,
        mut sessions: Vec<Session>,
        members: &ScopeMembers<'_>,
        query: &Query,
    ) {
        self.beyond
            .extend(sessions.extract_if(.., |session| !members.includes(session)));
        self.filtered.extend(sessions.extract_if(.., |session| {
            !self.filter.accepts(session) && !members.is_pinned(session)
        }));
        sessions.append(&mut self.sessions);
        if let Some(order) = &query.order {
            sessions.sort_unstable_by(|a, b| order.compare(a, b).then_with(|| default_order(a, b)));
        }
        self.sessions = sessions;
    }

    /// Adds the other hosts' sessions to this machine's.
    pub(super) fn merge(&mut self, remote: HostRows, query: &Query) {
        for rows in [
            &mut self.sessions,
            &mut self.filtered,
            &mut self.beyond,
            &mut self.departed,
        ] {
            rows.iter_mut()
                .for_each(|session| session.host = Some(LOCAL.to_owned()));
        }
        let members = ScopeMembers::new(&query.scope, &[], remote.sessions.iter());
        self.add(remote.sessions, &members, query);
        self.warnings.extend(remote.warnings);
        self.warnings.extend_from_slice(&remote.failures);
        self.failed_hosts = remote.failures;
    }

    /// The one session in the answer that `selector` means.
    pub fn select(&self, selector: &str) -> Result<&Session, Error> {
        selector::Index::of(&self.sessions)
            .select(selector)
            .map_err(|error| {
                match selector::hint(selector, self.everyone())
                    .filter(|_| error.exit == Exit::NotFound)
                {
                    Some(hint) => {
                        Error::new(error.exit, format!("{error}; {hint}")).blame("selector")
                    }
                    None => error,
                }
            })
    }
}
