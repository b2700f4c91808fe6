//! Answers a query with a listing. `pipeline.rs` has the stages in their order.

mod collector;
mod listing;
pub mod log;
mod pacer;
mod pipeline;
mod place;
pub mod processes;
pub mod remote;
mod stages;
pub mod subagents;

pub use collector::{Collector, agent_names, possible_statuses};
pub use listing::Listing;
pub use place::PathResolver;
pub use stages::describe::secrets::mask_activity;
pub use stages::whoami::VIA_ANCESTOR;
