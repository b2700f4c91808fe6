//! Picks out one of zellij's panes by its directory and its command.

use std::path::PathBuf;

use crate::terminal::command::JumpError;
use crate::terminal::pane::exactly_one;

/// The facts about a pane that both zellij and the process table give.
#[derive(Debug, PartialEq)]
pub struct Fingerprint {
    pub directory: Option<PathBuf>,
    pub command: Option<String>,
}

/// A pane as zellij describes it, with the `details` that are needed to focus it.
#[derive(Debug, PartialEq)]
pub struct ZellijPane<T> {
    pub fingerprint: Fingerprint,
    pub details: T,
}

/// Returns the details of the pane that matches `wanted`, if no other pane could match.
pub fn choose_matching<T>(
    mut panes: Vec<ZellijPane<T>>,
    wanted: &Fingerprint,
) -> Result<T, JumpError> {
    // A pane whose directory is unknown can't be ruled out, but it is never chosen.
    panes.retain(|pane| {
        let directory = &pane.fingerprint.directory;
        directory.is_none() || *directory == wanted.directory
    });
    if panes.len() > 1 {
        panes.retain(|pane| wanted.command.is_some() && pane.fingerprint.command == wanted.command);
    }
    match exactly_one(panes) {
        Some(pane) if pane.fingerprint.directory.is_some() => Ok(pane.details),
        _ => Err("no single pane has its directory and command".into()),
    }
}
