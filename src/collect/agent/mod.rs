//! The readers: one driver for each agent, which says what sessions the agent claims to have.

mod autohand;
mod claude;
mod codex;
mod gemini;
mod inference;
mod opencode;
mod pi;
mod scanned;
mod survey;
mod transcript;

pub use survey::Survey;
pub use transcript::Transcript;

use crate::collect::whoami::Variable;
use crate::input::Fault;
use crate::session::{Details, Needs, Reading, Session, Status};

/// A fresh set for one listing, so that a driver may remember what it has looked up.
pub fn drivers() -> Vec<Box<dyn Driver>> {
    vec![
        Box::new(claude::Claude::default()),
        Box::new(codex::Codex),
        Box::new(opencode::Opencode),
        Box::new(gemini::Gemini),
        Box::new(pi::Pi),
        Box::new(autohand::Autohand),
    ]
}

/// Agents that have no reader, and are listed only as Wolfpack sessions.
pub const UNSUPPORTED: &[&str] = &["cursor"];

pub trait Driver: Sync {
    /// The value of the `agent` column.
    fn name(&self) -> &'static str;

    /// The statuses that it can tell.
    fn statuses(&self) -> &'static [Status];

    /// Adds the agent's sessions and sources. Whether those still run is checked later.
    fn read(&self, survey: &Survey, reading: &mut Reading);

    /// Whether a process running under this name may be the agent's. See [`Survey::programs`].
    fn runs_as(&self, _name: &str) -> bool {
        false
    }

    /// The variables by which the agent tells its children their session, most exact first.
    fn variables(&self) -> &'static [Variable] {
        &[]
    }

    /// The caller's session, where the variables show one that is not among the `recorded`.
    fn unrecorded_caller(&self, _survey: &Survey, _recorded: &[Session]) -> Option<Session> {
        None
    }

    /// The files in which a session logs its work.
    fn transcripts(&self, session: &Session) -> Vec<Transcript> {
        session.transcript.clone().and_then(Transcript::at).into_iter().collect()
    }

    /// Reads the `needs` from those files, of which there is at least one.
    fn details(&self, _transcripts: &[Transcript], _needs: Needs) -> Result<Details, Fault> {
        Ok(Details::default())
    }
}

#[cfg(fuzzing)]
pub mod fuzz {
    pub use super::claude::transcript::Tail as ClaudeTail;
    pub use super::codex::rollout::Tail as CodexTail;
    pub use super::opencode::log::Runs as OpencodeRuns;
}
