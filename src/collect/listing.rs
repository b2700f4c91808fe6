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
    /// The answer: the sessions that were asked for, in the query's order and with its columns.
    pub sessions: Vec<Session>,
    /// The sessions in the query's scope that its filter left out. As a rule they lack the costly
    /// columns, unless they were in the previous answer.
    pub filtered_out: Vec<Session>,
    /// The sessions that were read, but are outside the query's scope.
    pub out_of_scope: Vec<Session>,
    /// The last rows of the sessions that were in the previous answer, and have gone since.
    pub departed: Vec<Session>,
    /// The transcript of each of the `sessions` that has one.
    pub transcripts: HashMap<Key, Arc<dyn Transcript>>,
    /// The query's filter, with its paths resolved.
    pub filter: Filter,
    pub sources: Vec<Source>,
    /// At most one warning for each file.
    pub warnings: Vec<Warning>,
    /// The warnings about hosts that are not answering. They are among the `warnings` too.
    pub failed_hosts: Vec<Warning>,
    /// The directories in which a write may change a session.
    pub directories: Vec<PathBuf>,
    pub now: Timestamp,
    /// Why no other process can be seen, if the caller is in a sandbox and strays were wanted.
    pub sandbox: Option<&'static str>,
    /// The places that peers were looked for in.
    pub peer_places: Vec<Arc<Place>>,
    /// The names of the configured projects.
    pub projects: Vec<String>,
    /// Why no session was found for the caller, or for a process that the scope names.
    pub no_session_reason: Option<String>,
}

impl Listing {
    /// Every session that was read.
    pub fn all_sessions(&self) -> impl Iterator<Item = &Session> + Clone {
        self.sessions
            .iter()
            .chain(&self.filtered_out)
            .chain(&self.out_of_scope)
    }

    /// Divides the sessions among `out_of_scope`, `filtered_out` and the answer, and sorts the
    /// answer.
    pub(super) fn add_sessions(
        &mut self,
        mut sessions: Vec<Session>,
        members: &ScopeMembers<'_>,
        query: &Query,
    ) {
        let out_of_scope = sessions.extract_if(.., |session| !members.includes(session));
        self.out_of_scope.extend(out_of_scope);
        let filtered_out = sessions.extract_if(.., |session| {
            !self.filter.accepts(session) && !members.is_pinned(session)
        });
        self.filtered_out.extend(filtered_out);

        sessions.append(&mut self.sessions);
        if let Some(order) = &query.order {
            sessions.sort_unstable_by(|a, b| order.compare(a, b).then_with(|| default_order(a, b)));
        }
        self.sessions = sessions;
    }

    /// Marks the sessions so far as local, and adds those of the other hosts.
    pub(super) fn add_remote_rows(&mut self, remote: HostRows, query: &Query) {
        let local_lists = [
            &mut self.sessions,
            &mut self.filtered_out,
            &mut self.out_of_scope,
            &mut self.departed,
        ];
        for session in local_lists.into_iter().flatten() {
            session.host = Some(LOCAL.to_owned());
        }
        let members = ScopeMembers::new(&query.scope, &[], remote.sessions.iter());
        self.add_sessions(remote.sessions, &members, query);
        self.warnings.extend(remote.warnings);
        self.warnings.extend_from_slice(&remote.failures);
        self.failed_hosts = remote.failures;
    }

    /// The one session in the answer that `selector` means.
    pub fn select(&self, selector: &str) -> Result<&Session, Error> {
        let result = selector::SelectorIndex::new(&self.sessions).select(selector);
        if let Err(error) = &result
            && error.exit == Exit::NotFound
            && let Some(hint) = selector::hint(selector, self.all_sessions())
        {
            return Err(
                Error::new(error.exit, format!("{error}; {hint}")).with_argument("selector")
            );
        }
        result
    }
}
