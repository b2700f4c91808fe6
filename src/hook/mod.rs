//! What the agents' hooks have in common. Each agent's own protocol is in its folder.
//!
//! No reply allows a call, since that would skip the user's own permission prompt.

mod call;
mod input;
mod installation;
pub mod installed;
mod protocol;
pub mod reply;
pub mod runner;
pub mod settings;

pub use call::{EventName, HookCall, HookEvent, POST_TOOL_USE, PRE_TOOL_USE, SESSION_START};
pub use input::read_input;
pub use installation::Installation;
pub use protocol::{HookProtocol, PluginSupport};
pub use reply::{Decision, Notice};

/// The variable that sets how much the guard checks.
pub const TIER_VARIABLE: &str = "SQUADRANT_AWARENESS";
