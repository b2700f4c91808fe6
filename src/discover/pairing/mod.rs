//! Pairs the processes in one directory with the sessions that were logged there, for agents that
//! record no pid. A process gets a session only if no other pairing fits.
//!
//! A reader finds the [`recent_logs`], and describes them and the processes as plain facts. Then
//! [`follow`], or the simpler [`pair`], gives each process a [`Pairing`], and [`adopt`] puts that
//! in the process's report.

mod by_start;
mod candidates;
mod facts;
mod succession;

pub use by_start::{Pairing, pair};
pub use candidates::{LogCandidate, adopt, doubt_switch, process_facts, recent_logs};
pub use facts::{Opening, ProcessFacts, SessionFacts, StartMode};
pub use succession::follow;
