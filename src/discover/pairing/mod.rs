//! Pairs the processes in one directory with the sessions that were logged there, for agents that
//! record no pid. A process gets a session only if no other pairing fits.
//!
//! A reader finds logs with [`read_recent_logs`], and describes them and the processes as plain
//! facts. Then [`pair_with_switches`], or the simpler [`pair_by_start`], gives each process a
//! [`Pairing`], and [`apply_pairing`] puts that in the process's report.

mod by_start;
mod candidates;
mod facts;
mod succession;

pub use by_start::{Pairing, pair_by_start};
pub use candidates::{
    LogCandidate, apply_pairing, note_possible_switch, process_facts, read_recent_logs,
};
pub use facts::{OrderInProcess, ProcessFacts, SessionFacts, StartMode};
pub use succession::pair_with_switches;
