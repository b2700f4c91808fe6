//! Whether an agent would run the guard, by its settings as that agent reads them.
//!
//! A hook counts only once it has been found in a form that is known to work. The end-to-end suite holds these rules
//! against the real agents.

pub mod claude;
pub mod codex;
mod command;
pub mod copilot;
mod document;
pub mod gemini;
pub mod grok;
mod handler;
mod inspection;
pub mod kimi;
pub mod script;
pub mod vibe;

pub use inspection::{HookArguments, Inspection, Problem};
