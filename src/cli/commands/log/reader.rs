//! Finds the sessions that `log` is about, and reads their rows on this machine and on others.

use std::collections::HashMap;
use std::collections::hash_map::Entry;
use std::sync::Arc;

use jiff::{SignedDuration, Timestamp};

use crate::base::error::{Error, Exit};
use crate::base::time;
use crate::base::vocabulary::Vocabulary;
use crate::cli::invocation::Invocation;
use crate::cli::selectors;
use crate::collect::Listing;
use crate::collect::log::{self, LogFilter, LogRow, LogSource};
use crate::collect::remote::rows;
use crate::collect::subagents::SubagentSessions;
use crate::session::{Hosts, LOCAL, Query, Scope, Session};
use crate::transcript::Transcript;

pub struct LogReader<'a> {
    selectors: &'a [String],
    /// The texts of `--grep` as they were typed, for the other hosts.
    search_texts: &'a [String],
    hosts: Option<Hosts>,
    pub query: Query,
    /// This machine's sessions, each with its transcript, by their agent and id.
    sources: HashMap<(String, Option<String>), LogSource>,
    subagents: SubagentSessions,
    /// Why a selector matches nothing here. The error is reported only if no other host has a
    /// match.
    not_found_here: Option<Error>,
}

impl<'a> LogReader<'a> {
    pub fn new(
        selectors: &'a [String],
        search_texts: &'a [String],
        hosts: Option<Hosts>,
        query: Query,
    ) -> Self {
        Self {
            selectors,
            search_texts,
            hosts,
            query,
            sources: HashMap::new(),
            subagents: SubagentSessions::default(),
            not_found_here: None,
        }
    }

    fn reads_this_machine(&self) -> bool {
        self.hosts.as_ref().is_none_or(Hosts::has_local)
    }

    /// Finds this machine's sessions: the selected ones, or else all that were active in `period`.
    pub fn find_sessions(
        &mut self,
        period: SignedDuration,
        invocation: &mut Invocation<'_>,
    ) -> Result<(), Error> {
        if !self.reads_this_machine() {
            return Ok(());
        }
        if self.selectors.is_empty() {
            self.find_active(period, invocation)?;
        } else {
            self.find_selected(invocation)?;
        }
        let since = time::before((invocation.context.clock)(), period);
        let sessions = self.sources.values().map(|source| source.session.as_ref());
        self.subagents = SubagentSessions::find(invocation.context, sessions, since);
        self.attach_subagents();
        Ok(())
    }

    /// A sub-agent that is a session has its rows among its parent's, if that is read.
    fn attach_subagents(&mut self) {
        let mut attached = Vec::new();
        for source in self.sources.values_mut() {
            source.subagent_sessions.clear();
            for subagent in self.subagents.of(&source.session) {
                source
                    .subagent_sessions
                    .push(Arc::clone(&subagent.transcript));
                attached.push(source_key(&subagent.session));
            }
        }
        for key in attached {
            self.sources.remove(&key);
        }
    }

    fn find_active(
        &mut self,
        period: SignedDuration,
        invocation: &mut Invocation<'_>,
    ) -> Result<(), Error> {
        if !self.query.filter.running {
            let ended = Query {
                scope: Scope::Ended(period),
                ..self.query.clone()
            };
            self.add_listing(invocation.list(&ended)?);
        }
        self.add_listing(invocation.list(&self.query)?);
        Ok(())
    }

    fn find_selected(&mut self, invocation: &mut Invocation<'_>) -> Result<(), Error> {
        for selector in self.selectors {
            match selectors::find(selector, &self.query, invocation) {
                Ok(found) => match found.transcript {
                    Some(transcript) => self.add_session(found.session, transcript),
                    None => {
                        let name = found.session.label();
                        invocation.warn(format!("{name} has no log that can be read"));
                    }
                },
                Err(error) if self.hosts.is_some() && error.exit == Exit::NotFound => {
                    self.not_found_here = Some(error);
                }
                Err(error) => return Err(error),
            }
        }
        Ok(())
    }

    /// Replaces the sessions with those of a later listing. Sessions chosen by selectors never
    /// change, but may have new sub-agents.
    pub fn update_sessions(&mut self, listing: Listing) {
        self.subagents.add(&listing);
        if self.selectors.is_empty() && self.reads_this_machine() {
            // An ended session has been read to its end. A listing has it again if it is resumed.
            self.sources.retain(|_, source| source.session.is_running());
            self.add_listing(listing);
        }
        self.attach_subagents();
    }

    fn add_listing(&mut self, mut listing: Listing) {
        for session in listing.sessions {
            if let Some(transcript) = listing.transcripts.remove(&session.key) {
                self.add_session(session, transcript);
            }
        }
    }

    fn add_session(&mut self, mut session: Session, transcript: Arc<dyn Transcript>) {
        session.host = self.hosts.is_some().then(|| LOCAL.to_owned());
        match self.sources.entry(source_key(&session)) {
            Entry::Occupied(known) => known.into_mut().update(session, transcript),
            Entry::Vacant(slot) => {
                slot.insert(LogSource::new(session, transcript));
            }
        }
    }

    /// This machine's sessions, in a fixed order.
    pub fn sources(&self) -> Vec<&LogSource> {
        let mut sources: Vec<_> = self.sources.values().collect();
        sources.sort_by_key(|source| source.session.key);
        sources
    }

    /// Reads the rows of all hosts, oldest first.
    pub fn read(
        &mut self,
        filter: &LogFilter,
        invocation: &mut Invocation<'_>,
    ) -> Result<Vec<LogRow>, Error> {
        let local = log::read(&self.sources(), filter);
        invocation.warn_all(&local.warnings);
        let mut rows = local.rows;
        rows.extend(self.read_other_hosts(filter, invocation)?);
        filter.sort_and_limit(&mut rows);
        Ok(rows)
    }

    fn read_other_hosts(
        &mut self,
        filter: &LogFilter,
        invocation: &mut Invocation<'_>,
    ) -> Result<Vec<LogRow>, Error> {
        let Some(hosts) = &self.hosts else {
            return Ok(Vec::new());
        };
        let context = invocation.context;
        let arguments = self.remote_arguments(filter, (context.clock)());
        let mut remote = rows::ask(context, hosts, &self.query.filter, &arguments);
        // A host that only lacks the selected session has not failed.
        let hosts_without_match = remote
            .failed_hosts
            .extract_if(.., |host| host.exit_code == Some(Exit::NotFound as u8))
            .count();
        let mut rows = invocation.accept_remote(remote);

        let is_nowhere =
            self.sources.is_empty() && hosts_without_match == hosts.remote_names().count();
        if is_nowhere && !self.selectors.is_empty() {
            let on_no_host = Error::new(Exit::NotFound, "no session on those hosts matches");
            return Err(self.not_found_here.take().unwrap_or(on_no_host));
        }
        rows.retain(|row| filter.accepts(row));
        Ok(rows)
    }

    fn remote_arguments(&self, filter: &LogFilter, now: Timestamp) -> Vec<String> {
        let mut arguments = Vec::new();
        if let Some(since) = filter.since {
            let age = now.duration_since(since);
            arguments.push(format!("--since={}ms", age.as_millis()));
        }
        // `--where` is applied here, so a host can't know which of its rows are the last.
        if let Some(limit) = filter.limit
            && filter.conditions.is_empty()
        {
            arguments.push(format!("--limit={limit}"));
        }
        for kind in &filter.kinds {
            arguments.push(format!("--kind={}", kind.word()));
        }
        if filter.with_patches {
            arguments.push("--patch".to_owned());
        }
        for text in self.search_texts {
            arguments.push(format!("--grep={text}"));
        }
        arguments.push("--".to_owned());
        arguments.extend_from_slice(self.selectors);
        arguments
    }
}

fn source_key(session: &Session) -> (String, Option<String>) {
    (session.agent.to_string(), session.id.clone())
}
