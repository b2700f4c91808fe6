//! What every agent's reader is given and gives back, and the parts that several of them share.
//!
//! A reader gets a [`Scan`] of the machine and a [`ReadRequest`], and returns [`Findings`]: a
//! [`SessionReport`] for each session. Nothing here knows any agent.

pub mod background;
pub mod clients;
pub mod ended;
pub mod evidence;
mod findings;
mod folders;
pub mod pairing;
pub mod processes;
pub mod recognition;
mod report;
mod request;
mod resume;
mod scan;
mod spec;
pub mod status;
pub mod unrecognised;
mod variable;
pub mod waiting;

pub use evidence::Evidence;
pub use findings::Findings;
pub use report::SessionReport;
pub use request::ReadRequest;
pub use resume::ResumeCommand;
pub use scan::{Caches, Scan};
pub use spec::{AgentSpec, RequestLog};
pub use variable::{SessionVariable, VariableKind, VariableSet};
