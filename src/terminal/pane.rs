//! A pane, and what the code for each terminal program needs to find one.

use super::command::{ControlCommand, JumpError};
use crate::os::Pid;

/// Runs a control command and returns what it printed. Tests pass a fake one.
pub type CommandRunner<'a> = &'a mut dyn FnMut(&ControlCommand) -> Result<String, JumpError>;

/// A pane of a terminal program.
#[derive(Clone, Debug)]
pub struct Pane {
    /// The command that brings the pane to the front.
    pub command: ControlCommand,
    /// Whether the command shows the pane in the caller's own terminal, until the user leaves it.
    pub attaches: bool,
    /// Whether the user is already looking at the pane.
    pub is_current: bool,
    pub title: Option<String>,
}

impl Pane {
    /// Returns a pane of which only the command that focuses it is known.
    pub fn focused_by(command: ControlCommand) -> Self {
        Self {
            command,
            attaches: false,
            is_current: false,
            title: None,
        }
    }
}

/// Where the user who asks for the jump is.
pub struct UserLocation {
    /// The calling process and its ancestors.
    pub lineage: Vec<Pid>,
    /// The value of `$TMUX`.
    pub tmux_variable: Option<String>,
    pub has_terminal: bool,
}

/// Returns the item, if there is exactly one.
pub fn exactly_one<T>(items: impl IntoIterator<Item = T>) -> Option<T> {
    let mut items = items.into_iter();
    let first = items.next()?;
    match items.next() {
        Some(_) => None,
        None => Some(first),
    }
}
