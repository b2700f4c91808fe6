//! Answers a query: readers make claims, probes check them, and what holds becomes finished sessions.

mod agent;
mod caller;
mod claim;
mod collector;
mod departure;
mod describe;
mod finish;
mod folders;
mod gather;
mod health;
mod history;
pub mod interface;
mod launcher;
mod lineage;
mod log;
mod overlap;
mod pace;
mod place;
mod probe;
mod reading;
mod remote;
mod resume;
mod supervisor;
mod survey;
mod usage;
mod waiting;
mod whoami;

pub use agent::{agent_names, driver_names};
pub use collector::{Collector, Look};
pub use place::Atlas;
pub use whoami::ANCESTOR;

#[cfg(fuzzing)]
pub mod fuzz {
    pub use super::agent::fuzz::*;
    pub use super::remote::reply::read as read_hosts_reply;
    pub use super::supervisor::wolfpack::read_reply;
}
