//! The programs that start agents and keep their own names for them.

pub mod orchestrator;
pub mod wolfpack;
