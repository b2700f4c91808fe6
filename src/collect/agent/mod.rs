//! The readers: one driver for each agent, which says what sessions the agent claims to have.

mod autohand;
mod claude;
mod codex;
mod copilot;
mod gemini;
mod inference;
mod kimi;
mod logged;
mod opencode;
mod pi;
mod process_only;
mod qwen;
pub mod recognition;
mod scanned;
mod vibe;

use std::path::Path;
use std::sync::Arc;

use jiff::Timestamp;

use super::claim::{Claim, Trail};
use super::log::{Format, Part, Story};
use super::reading::{Reading, or_warn};
use super::resume::Resume;
use super::supervisor::wolfpack;
use super::survey::Survey;
use super::whoami::Variable;
use crate::base::error::Warning;
use crate::input::Fault;
use crate::input::file::Stamp;
use crate::session::{Needs, Session, Status};

/// A fresh set for one collector, so that a driver may remember what it has looked up.
pub fn drivers() -> Vec<Box<dyn Driver>> {
    let mut drivers: Vec<Box<dyn Driver>> = vec![
        Box::new(claude::Claude::default()),
        Box::new(codex::Codex::default()),
        Box::new(opencode::Opencode::new(opencode::OPENCODE)),
        Box::new(gemini::Gemini::default()),
        Box::new(pi::Pi::default()),
        Box::new(autohand::Autohand),
        Box::new(copilot::Copilot),
        Box::new(qwen::Qwen),
        Box::new(vibe::Vibe),
        Box::new(kimi::Kimi),
        Box::new(opencode::Opencode::new(opencode::KILO)),
    ];
    drivers.extend(process_only::ALL.iter().map(|agent| Box::new(*agent) as Box<dyn Driver>));
    drivers
}

pub fn driver_names() -> Vec<&'static str> {
    drivers().iter().map(|driver| driver.name()).collect()
}

/// The values that `--agent` always takes. Wolfpack may have sessions of further kinds.
pub fn agent_names() -> Vec<&'static str> {
    [&driver_names(), wolfpack::OTHER_KINDS].concat()
}

pub trait Driver: Send + Sync {
    /// The value of the `agent` column.
    fn name(&self) -> &'static str;

    /// The statuses that it can tell.
    fn statuses(&self) -> &'static [Status];

    /// Adds the agent's sessions and sources. Whether those still run is checked later.
    fn read(&self, survey: &Survey, reading: &mut Reading);

    /// The variables by which the agent tells its children their session, most exact first.
    fn variables(&self) -> &'static [Variable] {
        &[]
    }

    /// The caller's session, where the variables show one that is not among the `recorded`.
    fn unrecorded_caller(&self, _survey: &Survey, _recorded: &[Claim]) -> Option<Claim> {
        None
    }

    /// Adds the sessions that were active at or after `since`, whether or not they still run, but no sub-agent.
    /// [`history`](super::history) has the parts for it.
    fn history(&self, _survey: &Survey, _since: Timestamp, _reading: &mut Reading) {}

    /// How to resume a session, running or ended.
    fn resume_command(&self, _survey: &Survey, _session: &Session, _trail: &Trail) -> Option<Resume> {
        None
    }

    /// The format of a session's log.
    fn format(&self) -> Option<&'static Format> {
        None
    }

    /// When a session last wrote anything down.
    fn last_write(&self, claim: &Claim) -> Option<Timestamp> {
        Stamp::at(claim.trail.log.as_ref()?).ok()?.modified
    }

    /// All that the survey needs of the activity of a session that is wanted.
    fn story(
        &self,
        survey: &Survey,
        _session: &Session,
        trail: &Trail,
        warnings: &mut Vec<Warning>,
    ) -> Option<Story> {
        with_details(survey, trail, warnings, |log, needs| {
            survey.readers.logs.story(Part::whole(log), self.format().ok_or(Fault::Absent)?, needs)
        })
    }
}

/// The story that gave a session its status, and what more its log says.
fn with_details(
    survey: &Survey,
    trail: &Trail,
    warnings: &mut Vec<Warning>,
    read: impl FnOnce(&Path, Needs) -> Result<Arc<Story>, Fault>,
) -> Option<Story> {
    let mut story = Story::clone(trail.story.as_ref()?);
    let needs = survey.needs & Needs::ACTIVITY.difference(Needs::TURN | Needs::RECORD);
    if let Some(log) = trail.log.as_ref().filter(|_| !needs.is_empty())
        && let Some(details) = or_warn(log, read(log, needs), warnings)
    {
        story.fill_from(&details);
    }
    Some(story)
}

#[cfg(fuzzing)]
pub mod fuzz {
    pub use super::opencode::log::Runs as OpencodeRuns;
    use super::{Format, claude, codex, copilot, gemini, kimi, pi, qwen, vibe};

    pub const FORMATS: &[Format] = &[
        claude::transcript::OWN,
        codex::rollout::FORMAT,
        gemini::chat::FORMAT,
        pi::FORMAT,
        copilot::events::FORMAT,
        copilot::PROCESS_LOG,
        qwen::chat::FORMAT,
        kimi::wire::FORMAT,
        vibe::journal::FORMAT,
        vibe::journal::SNAPSHOT,
        vibe::journal::CHUNK,
        vibe::journal::LIMITS,
    ];
}
