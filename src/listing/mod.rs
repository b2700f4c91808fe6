//! Takes one listing: readers, then probes, then relations, then places.

mod describe;
pub mod git;
mod lineage;
mod place;
pub mod probe;

use std::collections::{HashMap, HashSet};
use std::path::PathBuf;

use jiff::SignedDuration;

pub use describe::Memory;
pub use place::Atlas;

use crate::agent::{self, Survey};
use crate::context::Context;
use crate::error::Warning;
use crate::model::{Needs, Reading, Session, Source, SourceState};
use crate::supervisor::{orchestrator, wolfpack};
use crate::whoami::{self, Caller, Family, Identity};

pub const DEFAULT_STALE_AFTER: SignedDuration = SignedDuration::from_mins(30);

/// What a listing has to find out.
#[derive(Clone, Copy)]
pub struct Request {
    pub needs: Needs,
    pub stale_after: SignedDuration,
}

impl From<Needs> for Request {
    fn from(needs: Needs) -> Self {
        Self { needs, stale_after: DEFAULT_STALE_AFTER }
    }
}

/// The sessions at one moment. Narrow them first, then [`Listing::describe`] those that are left.
pub struct Listing<'a> {
    pub sessions: Vec<Session>,
    pub sources: Vec<Source>,
    pub warnings: Vec<Warning>,
    /// Directories in which a write may change a session.
    pub directories: Vec<PathBuf>,
    pub atlas: Atlas,
    pub survey: Survey<'a>,
    needs: Needs,
}

impl<'a> Listing<'a> {
    pub fn of_all(context: &'a Context, request: Request) -> Self {
        let survey = Survey::new(context);
        let mut reading = read(&survey, request, wolfpack::read(&survey));
        if request.needs.has(Needs::CALLER)
            && let Ok(identity) = identify(&survey, &reading)
        {
            reading.sessions[identity.index].is_self = true;
        }
        reading.sessions.retain(|session| !session.unlisted);
        let unsupported = agent::UNSUPPORTED.iter().map(|name| Source {
            state: SourceState::Unsupported,
            note: Some("no reader; listed only when Wolfpack runs it".to_owned()),
            ..Source::new(name, None, &[])
        });
        let mut listing = Self::place(survey, request.needs, reading);
        listing.sources.extend(unsupported);
        listing
    }

    /// Just the caller's session, found without probing the others; else no session and what was tried.
    pub fn of_caller(context: &'a Context, request: Request) -> (Self, Option<String>) {
        let request = Request { needs: request.needs | Needs::CALLER, ..request };
        let mut survey = Survey::new(context);
        let terminals = wolfpack::read(&survey);
        let mut focus: Vec<_> = survey.lineage(context.pid).collect();
        // A terminal's row, and its parent's, depend on agents that need not be above the caller.
        let in_terminal = terminals.sessions.iter().any(|terminal| {
            terminal.pid.is_some_and(|pid| focus.contains(&pid))
                || wolfpack::FAMILY.may_name(context, terminal)
        });
        survey.focus = (!in_terminal).then(|| focus.clone());
        let mut reading = read(&survey, request, terminals.clone());
        let mut identity = identify(&survey, &reading);

        let pid = identity.as_ref().ok().and_then(|identity| reading.sessions[identity.index].pid);
        if !in_terminal && request.needs.has(Needs::PARENTS) && pid.is_some_and(|pid| !focus.contains(&pid)) {
            // A variable led elsewhere, and that session's parent is among its own ancestors.
            focus.extend(survey.lineage(pid));
            survey.focus = Some(focus);
            reading = read(&survey, request, terminals);
            identity = identify(&survey, &reading);
        }

        let own = identity.as_ref().ok().map(|identity| {
            let session = &mut reading.sessions[identity.index];
            (session.is_self, session.via) = (true, Some(identity.via));
            session.notes.extend_from_slice(&identity.notes);
            session.key
        });
        reading.sessions.retain(|session| Some(session.key) == own || session.is_running());
        let mut listing = Self::place(survey, request.needs, reading);
        listing.sessions.retain(|session| session.is_self);
        (listing, identity.err())
    }

    /// Gives each session its crew, its parent's name and its place.
    fn place(survey: Survey<'a>, needs: Needs, mut reading: Reading) -> Self {
        let mut projects = Vec::new();
        if needs.has(Needs::CREWS) {
            projects = orchestrator::projects(survey.context, &mut reading);
            orchestrator::assign(survey.context, &projects, &mut reading);
        }
        let Reading { mut sessions, sources, warnings, directories, .. } = reading;
        lineage::name_parents(&mut sessions);
        let mut atlas = Atlas::new(projects);
        if needs.has(Needs::PLACE) {
            for session in &mut sessions {
                session.place = session.cwd.as_deref().map(|cwd| atlas.place(cwd));
            }
        }
        Self { sessions, sources, warnings, directories, atlas, survey, needs }
    }
}

/// Every agent's sessions beside the supervisor's `terminals`: probed, and each linked to what started it.
fn read(survey: &Survey, request: Request, mut terminals: Reading) -> Reading {
    let mut reading = Reading::default();
    for driver in &survey.drivers {
        driver.read(survey, &mut reading);
    }
    if request.needs.has(Needs::CALLER) && !survey.is_sandboxed() {
        let unrecorded: Vec<_> = survey
            .drivers
            .iter()
            .filter_map(|driver| driver.unrecorded_caller(survey, &reading.sessions))
            .collect();
        reading.sessions.extend(unrecorded);
    }
    if let Some(focus) = &survey.focus {
        let families = families(survey);
        reading.sessions.retain(|session| {
            session.pid.is_none_or(|pid| focus.contains(&pid))
                || families.iter().any(|family| family.may_name(survey.context, session))
        });
        terminals.sessions.retain(|terminal| terminal.pid.is_some_and(|pid| focus.contains(&pid)));
    }
    let has_terminals = !terminals.sessions.is_empty();
    reading.sessions.append(&mut terminals.sessions);
    reading.sources.append(&mut terminals.sources);
    reading.warnings.append(&mut terminals.warnings);
    reading.directories.append(&mut terminals.directories);

    drop_copies(&mut reading.sessions);
    probe::all(survey, request, &mut reading.sessions);
    if has_terminals || request.needs.has(Needs::PARENTS) {
        lineage::link(survey, &mut reading);
    }
    note_shared_ids(&mut reading.sessions);
    reading
}

fn families(survey: &Survey) -> Vec<Family> {
    let agents = survey.drivers.iter().map(|driver| Family {
        name: driver.name(),
        variables: driver.variables(),
        is_supervisor: false,
    });
    agents.chain([wolfpack::FAMILY]).collect()
}

fn identify(survey: &Survey, reading: &Reading) -> Result<Identity, String> {
    let lineage: Vec<_> = survey.lineage(survey.context.pid).collect();
    let caller = Caller {
        context: survey.context,
        lineage: &lineage,
        daemons: &reading.daemons,
        families: &families(survey),
    };
    whoami::identify(&reading.sessions, &caller)
}

/// A copied profile or a repeated entry is still one session: the copy that was updated last.
fn drop_copies(sessions: &mut Vec<Session>) {
    let mut keys = HashSet::with_capacity(sessions.len());
    if !sessions.iter().all(|session| keys.insert(session.key)) {
        sessions.sort_by_key(|session| (session.key, std::cmp::Reverse(session.updated_at)));
        sessions.dedup_by_key(|session| session.key);
    }
}

fn note_shared_ids(sessions: &mut [Session]) {
    let mut first_with = HashMap::with_capacity(sessions.len());
    let mut shared = HashMap::new();
    for (index, session) in sessions.iter().enumerate().filter(|(_, session)| session.is_running()) {
        let first = session.id.as_deref().map_or(index, |id| *first_with.entry(id).or_insert(index));
        if first != index {
            shared.entry(first).or_insert(session.pid);
            shared.insert(index, sessions[first].pid);
        }
    }
    for (index, other) in shared {
        let other = other.map_or("another session".to_owned(), |pid| format!("pid {pid}"));
        sessions[index].add_note(format!("its id is shared with {other}"));
    }
}
