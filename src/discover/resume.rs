//! How an agent is told to take a session up again.

use std::path::{Path, PathBuf};

use crate::os::context::Context;
use crate::session::{Session, ShellLine};

#[derive(Clone)]
pub struct Resume {
    /// The agent's command, in which `{id}` stands for the session.
    command: &'static str,
    /// Those that choose its profile. `None` unsets one.
    variables: Vec<(&'static str, Option<PathBuf>)>,
    needs_its_directory: bool,
}

impl Resume {
    pub fn new(command: &'static str) -> Self {
        Self {
            command,
            variables: Vec::new(),
            needs_its_directory: true,
        }
    }

    /// For an agent that finds a session by its id from any directory.
    pub fn from_anywhere(command: &'static str) -> Self {
        Self {
            needs_its_directory: false,
            ..Self::new(command)
        }
    }

    /// `None` unless the session has a directory, and an id that no program could take for an option or a path.
    pub fn line(&self, session: &Session) -> Option<ShellLine> {
        let id = session.id.as_deref().filter(|id| is_plain_id(id))?;
        let directory = session
            .cwd
            .as_deref()
            .filter(|directory| directory.is_absolute())?;
        // A worktree that has been removed leaves the session to be resumed from above it.
        let above = directory
            .ancestors()
            .find(|above| self.needs_its_directory || above.is_dir());
        let directory = above
            .filter(|above| above.parent().is_some())
            .unwrap_or(directory);
        ShellLine::new(
            directory,
            &self.variables,
            &self.command.replace("{id}", id),
        )
    }

    pub fn setting(mut self, variable: &'static str, path: &Path) -> Self {
        self.variables.push((variable, Some(path.to_owned())));
        self
    }

    /// Keeps a variable of the caller's by which the session was found, if it is set.
    pub fn with(mut self, context: &Context, variable: &'static str) -> Self {
        if let Some(path) = context.path_var(variable) {
            self.variables.push((variable, Some(path)));
        }
        self
    }

    /// For an agent of which several profiles are read. Without `variable`, it uses `default` in the home directory.
    pub fn in_profile(
        mut self,
        context: &Context,
        variable: &'static str,
        profile: &Path,
        default: &str,
    ) -> Self {
        let chosen = context.path_var(variable);
        if chosen.as_deref() == Some(profile)
            || context.in_home(default).as_deref() != Some(profile)
        {
            self.variables.push((variable, Some(profile.to_owned())));
        } else if chosen.is_some() {
            // To some agents, naming the default profile is not the same as naming none.
            self.variables.push((variable, None));
        }
        self
    }
}

fn is_plain_id(id: &str) -> bool {
    id.starts_with(|c: char| c.is_ascii_alphanumeric())
        && id
            .chars()
            .all(|c| c.is_ascii_alphanumeric() || "-_".contains(c))
}
