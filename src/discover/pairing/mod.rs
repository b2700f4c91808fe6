//! Pairs the processes in one directory with the sessions that were logged there, for agents that record no pid.
//! A process gets a session only if no other pairing fits.

mod by_start;
mod candidates;
mod succession;

pub use by_start::{Pairing, pair};
pub use candidates::{LogCandidate, adopt, doubt_switch, process_facts, recent_logs};
pub use succession::{Opening, ProcessFacts, SessionFacts, StartMode, follow};
