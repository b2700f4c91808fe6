//! A pane, and what each terminal program needs to find one.

use super::command::{Command, Obstacle};
use crate::os::Pid;

/// Runs a terminal's control program, and gives what it printed.
pub type Ask<'a> = &'a mut dyn FnMut(&Command) -> Result<String, Obstacle>;

/// A pane, and the way there.
#[derive(Clone, Debug)]
pub struct Pane {
    pub command: Command,
    /// The command shows the pane in the caller's own terminal, and runs until the user leaves it.
    pub attaches: bool,
    /// The user is looking at it already.
    pub is_current: bool,
    pub title: Option<String>,
}

impl Pane {
    pub fn behind(command: Command) -> Self {
        Self {
            command,
            attaches: false,
            is_current: false,
            title: None,
        }
    }
}

/// Where the user is.
#[derive(Default)]
pub struct Caller {
    pub lineage: Vec<Pid>,
    /// `$TMUX`.
    pub tmux: Option<String>,
    pub has_terminal: bool,
}

/// The item, if there is exactly one.
pub fn only<T>(items: impl IntoIterator<Item = T>) -> Option<T> {
    let mut items = items.into_iter();
    items.next().filter(|_| items.next().is_none())
}
