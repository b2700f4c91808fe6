//! Builds the shell line that resumes a session.

use std::path::{Path, PathBuf};

use crate::base::path::is_of_windows;
use crate::os::context::Context;
use crate::session::{Dialect, Session, ShellLine};

/// How an agent is told to resume a session.
#[derive(Clone)]
pub struct ResumeCommand {
    /// The agent's command, in which `{id}` stands for the session's id.
    command: &'static str,
    /// The environment variables that choose the agent's profile. `None` unsets a variable.
    variables: Vec<(&'static str, Option<PathBuf>)>,
    works_from_anywhere: bool,
}

impl ResumeCommand {
    /// For an agent that finds a session only from the session's own directory.
    /// In `command`, `{id}` stands for the session's id.
    pub fn new(command: &'static str) -> Self {
        Self {
            command,
            variables: Vec::new(),
            works_from_anywhere: false,
        }
    }

    /// For an agent that finds a session by its id from any directory.
    pub fn from_anywhere(command: &'static str) -> Self {
        Self {
            works_from_anywhere: true,
            ..Self::new(command)
        }
    }

    /// Sets `variable` to `path` in the line.
    pub fn set_variable(mut self, variable: &'static str, path: &Path) -> Self {
        self.variables.push((variable, Some(path.to_owned())));
        self
    }

    /// Passes on the caller's value of `variable`, if it has one, since that led to the session.
    pub fn inherit_variable(mut self, context: &Context, variable: &'static str) -> Self {
        if let Some(path) = context.path_var(variable) {
            self.variables.push((variable, Some(path)));
        }
        self
    }

    /// Sets or unsets `variable` so that the agent uses `profile`. Without the variable, the agent
    /// uses the directory `default` in the home directory.
    pub fn in_profile(
        mut self,
        context: &Context,
        variable: &'static str,
        profile: &Path,
        default: &str,
    ) -> Self {
        let callers_profile = context.path_var(variable);
        let is_callers = callers_profile.as_deref() == Some(profile);
        if is_callers || context.in_home(default).as_deref() != Some(profile) {
            self.variables.push((variable, Some(profile.to_owned())));
        } else if callers_profile.is_some() {
            // To some agents, naming the default profile is not the same as naming none.
            self.variables.push((variable, None));
        }
        self
    }

    /// The line that resumes `session`. `None` unless it has an absolute directory and a plain id.
    pub fn shell_line(&self, session: &Session) -> Option<ShellLine> {
        let id = session.id.as_deref()?;
        let cwd = session.cwd.as_deref()?;
        if !is_plain_id(id) {
            return None;
        }
        let command = self.command.replace("{id}", id);
        if !cwd.is_absolute() {
            // From WSL, the line is one for Windows, where our paths of the profile mean nothing.
            if is_of_windows(cwd) {
                return ShellLine::new(Dialect::PowerShell, cwd, &[], &command);
            }
            return None;
        }
        let directory = if self.works_from_anywhere {
            // The session's directory may be a worktree that has been removed.
            nearest_existing_directory(cwd).unwrap_or(cwd)
        } else {
            cwd
        };
        ShellLine::new(Dialect::NATIVE, directory, &self.variables, &command)
    }
}

/// `path` itself or the nearest directory above it that exists, unless that is the root.
fn nearest_existing_directory(path: &Path) -> Option<&Path> {
    let existing = path.ancestors().find(|ancestor| ancestor.is_dir())?;
    let is_root = existing.parent().is_none();
    if is_root { None } else { Some(existing) }
}

/// Whether no program could take this id for an option or a path.
fn is_plain_id(id: &str) -> bool {
    let is_allowed = |c: char| c.is_ascii_alphanumeric() || c == '-' || c == '_';
    id.starts_with(|c: char| c.is_ascii_alphanumeric()) && id.chars().all(is_allowed)
}
