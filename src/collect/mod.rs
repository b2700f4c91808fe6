//! Takes one listing: readers, then probes, then relations, then places.

pub mod agent;
mod caller;
mod describe;
pub mod health;
mod lineage;
pub mod monitor;
mod overlap;
mod place;
pub mod probe;
pub mod supervisor;
mod whoami;

use std::path::PathBuf;

use jiff::SignedDuration;

pub use describe::Memory;
pub use place::Atlas;

use crate::base::error::Warning;
use crate::collect::supervisor::{orchestrator, wolfpack};
use crate::os::context::Context;
use crate::session::{Needs, Reading, Session, Source, SourceState};
use agent::Survey;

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
        if request.needs.contains(Needs::CALLER)
            && let Ok(identity) = caller::identify(&survey, &reading)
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

    /// Gives each session its crew, its parent's name and its place.
    fn place(survey: Survey<'a>, needs: Needs, mut reading: Reading) -> Self {
        let mut projects = Vec::new();
        if needs.contains(Needs::CREWS) {
            projects = orchestrator::projects(survey.context, &mut reading);
            orchestrator::assign(survey.context, &projects, &mut reading);
        }
        let Reading { mut sessions, sources, warnings, directories, .. } = reading;
        lineage::name_parents(&mut sessions);
        let mut atlas = Atlas::new(projects);
        if needs.contains(Needs::PLACE) {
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
    if request.needs.contains(Needs::CALLER) && !survey.is_sandboxed() {
        let unrecorded: Vec<_> = survey
            .drivers
            .iter()
            .filter_map(|driver| driver.unrecorded_caller(survey, &reading.sessions))
            .collect();
        reading.sessions.extend(unrecorded);
    }
    caller::keep_in_focus(survey, &mut reading.sessions, &mut terminals.sessions);
    let has_terminals = !terminals.sessions.is_empty();
    reading.sessions.append(&mut terminals.sessions);
    reading.sources.append(&mut terminals.sources);
    reading.warnings.append(&mut terminals.warnings);
    reading.directories.append(&mut terminals.directories);

    overlap::drop_copies(&mut reading.sessions);
    probe::all(survey, request, &mut reading.sessions);
    if has_terminals || request.needs.contains(Needs::PARENTS) {
        lineage::link(survey, &mut reading);
    }
    overlap::note_shared_ids(&mut reading.sessions);
    reading
}
