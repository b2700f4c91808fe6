//! Owns the readers and what they remember, and runs the stages of a look.

use std::collections::{HashMap, HashSet};
use std::path::PathBuf;
use std::sync::Arc;
use std::time::{Duration, Instant};

use jiff::Timestamp;

use super::agent::Driver;
use super::claim::{Claim, Trail};
use super::departure::{self, Answered};
use super::pace::Pace;
use super::place::Atlas;
use super::remote::{Fleet, Report};
use super::supervisor::wolfpack::{self, Wolfpack};
use super::survey::{Readers, Survey};
use super::usage::{self, Meter};
use super::{caller, describe, finish, gather, history, interface, launcher, resume};
use crate::base::error::{Error, Exit, Warning};
use crate::os::context::Context;
use crate::session::{
    Filter, Key, LOCAL, Members, Needs, Place, Query, Scope, Session, Source, Status, default_order, peers,
    selector,
};

/// Long enough for a file that is replaced, rather than rewritten, to be back.
const SECOND_LOOK: Duration = Duration::from_millis(15);
/// Links and working trees seldom change, so they are looked up again only this often.
const ATLAS_LIFETIME: Duration = Duration::from_secs(5);

/// The answer to a query.
#[derive(Default)]
pub struct Look {
    /// Those that were asked for, with all that the query needs, in its order.
    pub sessions: Vec<Session>,
    /// Those in the query's scope that its filter left out. They have no activity, unless the last look had them.
    pub filtered: Vec<Session>,
    /// The same for those beyond its scope, as far as they were read.
    pub beyond: Vec<Session>,
    /// The last rows of those that the last look answered with, and that have gone since.
    pub departed: Vec<Session>,
    /// The query's filter, with its paths resolved.
    pub filter: Filter,
    pub sources: Vec<Source>,
    /// One at the most for each file.
    pub warnings: Vec<Warning>,
    /// Those of the warnings that are about a host that is not answering.
    pub failed_hosts: Vec<Warning>,
    pub now: Timestamp,
    /// The places that peers were looked for in.
    pub here: Vec<Arc<Place>>,
    /// The names of the configured projects.
    pub projects: Vec<String>,
    /// What was tried, if a process's session was looked for in vain.
    pub tried: Option<String>,
}

impl Look {
    /// Every session that was read.
    pub fn everyone(&self) -> impl Iterator<Item = &Session> + Clone {
        self.sessions.iter().chain(&self.filtered).chain(&self.beyond)
    }

    /// Adds the other hosts' sessions to this machine's.
    fn merge(&mut self, report: Report, query: &Query) {
        for rows in [&mut self.sessions, &mut self.filtered, &mut self.beyond, &mut self.departed] {
            rows.iter_mut().for_each(|session| session.host = Some(LOCAL.to_owned()));
        }
        let members = query.scope.members(&report.sessions);
        for session in report.sessions {
            if !is_in_scope(&query.scope, &members, &[], &session) {
                self.beyond.push(session);
            } else if query.filter.accepts(&session) || members.pinned.contains(&session.key) {
                self.sessions.push(session);
            } else {
                self.filtered.push(session);
            }
        }
        if let Some(order) = &query.order {
            order.sort(&mut self.sessions, default_order);
        }
        self.warnings.extend(report.warnings);
        self.warnings.extend_from_slice(&report.failures);
        self.failed_hosts = report.failures;
    }

    /// The one session in the answer that `selector` means.
    pub fn select(&self, selector: &str) -> Result<&Session, Error> {
        selector::Index::of(&self.sessions).select(selector).map_err(|error| {
            match selector::hint(selector, self.everyone()).filter(|_| error.exit == Exit::NotFound) {
                Some(hint) => Error::new(error.exit, format!("{error}; {hint}")).blame("selector"),
                None => error,
            }
        })
    }
}

pub struct Collector {
    context: Context,
    readers: Readers,
    wolfpack: Wolfpack,
    atlas: Atlas,
    meter: Meter,
    fleet: Option<Fleet>,
    /// Only for a collector that looks again.
    past: Option<Past>,
}

struct Past {
    /// The claims of the last look, to stand in for a record that is caught half written.
    claims: Vec<Claim>,
    /// The sessions in its answer.
    answer: HashMap<Key, Answered>,
    atlas_made: Instant,
    pace: Pace,
}

impl Collector {
    /// A single look, which spends nothing on remembering.
    pub fn once(context: &Context, query: &Query) -> Look {
        Self::new(context, None).look(query)
    }

    /// For looking again and again. A later look reads only what has changed.
    pub fn following(context: &Context) -> Self {
        let past = Past {
            claims: Vec::new(),
            answer: HashMap::new(),
            atlas_made: Instant::now(),
            pace: Pace::new(),
        };
        Self::new(context, Some(past))
    }

    fn new(context: &Context, past: Option<Past>) -> Self {
        Self {
            context: context.clone(),
            readers: Readers::new(past.is_some()),
            wolfpack: Wolfpack::default(),
            atlas: Atlas::default(),
            meter: Meter::default(),
            fleet: None,
            past,
        }
    }

    /// The statuses that a session's source can tell.
    pub fn statuses(&self, session: &Session) -> &'static [Status] {
        let driver = self.readers.driver_of(&session.agent, session.local.hosting);
        driver.map_or(wolfpack::STATUSES, Driver::statuses)
    }

    /// Sleeps until another look may show something new, for at most `limit`.
    pub fn pause(&mut self, limit: Duration) {
        match (&self.fleet, &mut self.past) {
            (Some(fleet), _) if !fleet.has_local => fleet.wait(limit),
            (_, Some(past)) => past.pace.wait(limit),
            (_, None) => {}
        }
    }

    /// Other hosts go on being asked what the first query needs, so a later one may only narrow it.
    pub fn look(&mut self, query: &Query) -> Look {
        let Some(hosts) = &query.hosts else { return self.look_here(query) };
        let is_following = self.past.is_some();
        // They come first, so that this machine's rows don't grow old while a slow one is waited for.
        let report =
            self.fleet.get_or_insert_with(|| Fleet::ask(&self.context, hosts, query, is_following)).report();
        let mut look = if hosts.has_local() {
            self.look_here(query)
        } else {
            Look { filter: query.filter.clone(), now: (self.context.clock)(), ..Look::default() }
        };
        look.merge(report, query);
        look
    }

    fn look_here(&mut self, query: &Query) -> Look {
        if let Some(past) = self.past.as_mut().filter(|past| past.atlas_made.elapsed() > ATLAS_LIFETIME) {
            past.atlas_made = Instant::now();
            self.atlas = Atlas::default();
        }
        let (mut look, mut logs) = self.look_now(query);
        if !look.departed.is_empty() {
            std::thread::sleep(SECOND_LOOK);
            (look, logs) = self.look_now(query);
        }
        if let Some(past) = &mut self.past {
            let answered = |session: &Session| Answered {
                session: session.clone(),
                log: logs.remove(&session.key).flatten(),
            };
            past.answer =
                look.sessions.iter().map(answered).map(|answered| (answered.session.key, answered)).collect();
            past.pace.saw(&look.sessions);
            self.readers.logs.sweep();
        }
        look
    }

    /// Also gives each session's log, if there may be another look.
    fn look_now(&mut self, query: &Query) -> (Look, HashMap<Key, Option<PathBuf>>) {
        let mut survey = Survey::new(&self.context, &self.readers, query.needs());
        let mut gathered = if let Scope::Ended(period) = query.scope {
            history::gather(&mut survey, query, period)
        } else {
            let terminals = self.wolfpack.read(&survey);
            let remembered = self.past.as_mut().map(|past| &mut past.claims);
            gather::all(&mut survey, query, terminals, remembered)
        };
        let projects = gathered.projects.iter().map(|project| project.name.clone()).collect();
        self.atlas.set_projects(std::mem::take(&mut gathered.projects));
        let mut reading = gathered.reading;
        interface::infer_terminals(&survey, &mut reading.claims);
        let hosts = usage::hosts(&mut survey, query, &reading.claims);
        let mut tried = gathered.caller.as_ref().err().cloned().flatten();
        if let Scope::Above(pids) = &query.scope {
            tried = Some(caller::keep_above(&survey, pids, &mut reading));
        }
        if let Some(past) = &mut self.past {
            past.pace.follow(reading.directories);
        }
        let (mut rows, mut trails) =
            finish::all(&survey, &mut self.atlas, reading.claims, gathered.caller.as_ref().ok());

        if let Scope::Awaited { selectors, .. } = &query.scope {
            launcher::mark(&survey.table, selectors, &mut rows);
        }
        let mut logs = HashMap::new();
        if self.past.is_some() {
            logs.extend(rows.iter().zip(&trails).map(|(session, trail)| (session.key, trail.log.clone())));
        }

        let filter = self.atlas.resolve_filter(&query.filter);
        let members = query.scope.members(&rows);
        let is_pinned = |session: &Session| members.pinned.contains(&session.key);
        let is_accepted = |session: &Session| filter.accepts(session) || is_pinned(session);
        let here: Vec<_> = match &query.scope {
            Scope::Peers(directories, _) => directories.iter().map(|path| self.atlas.place(path)).collect(),
            _ => Vec::new(),
        };
        let is_in_scope = |session: &Session| is_in_scope(&query.scope, &members, &here, session);
        // A session that has just left the answer is reported once more, and needs its activity for that.
        let is_described = |session: &Session| {
            is_in_scope(session) && (filter.may_accept(session) || is_pinned(session))
                || self.past.as_ref().is_some_and(|past| past.answer.contains_key(&session.key))
        };
        let mut described: Vec<(&mut Session, Trail)> =
            rows.iter_mut().zip(trails.drain(..)).filter(|(session, _)| is_described(session)).collect();
        if survey.needs.contains(Needs::RESUME) {
            for (session, trail) in &mut described {
                session.resume_command = resume::line(&survey, session, trail);
            }
        }
        if survey.needs.contains(Needs::USAGE) {
            let sessions = described.iter_mut().map(|(session, _)| &mut **session);
            self.meter.measure(survey.needs, sessions, &hosts);
        }
        describe::all(&survey, &mut self.atlas, described, &mut reading.warnings);

        let beyond = rows.extract_if(.., |session| !is_in_scope(session)).collect();
        let filtered = rows.extract_if(.., |session| !is_accepted(session)).collect();
        if let Some(order) = &query.order {
            order.sort(&mut rows, default_order);
        }
        let gone = self.past.iter().flat_map(|past| &past.answer).filter(|(key, _)| !logs.contains_key(key));
        let departed = gone.map(|(_, answered)| departure::last_row(&survey, answered)).collect();
        let mut warned = HashSet::new();
        reading.warnings.retain(|warning| warned.insert(warning.path.clone()));
        let look = Look {
            sessions: rows,
            departed,
            filtered,
            beyond,
            filter,
            sources: reading.sources,
            warnings: reading.warnings,
            failed_hosts: Vec::new(),
            now: survey.now,
            here,
            projects,
            tried,
        };
        (look, logs)
    }
}

fn is_in_scope(scope: &Scope, members: &Members, here: &[Arc<Place>], session: &Session) -> bool {
    match scope {
        Scope::All | Scope::Above(_) | Scope::Ended(_) => true,
        Scope::Caller => session.is_self,
        Scope::Peers(_, reach) => here.iter().any(|place| peers::is_peer(session, place, *reach)),
        Scope::Selected(_) | Scope::Awaited { .. } => {
            members.selected.contains(&session.key) || members.pinned.contains(&session.key)
        }
    }
}
