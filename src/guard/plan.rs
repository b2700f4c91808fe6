//! What the caller is about to do, as it was written.

use std::path::{Path, PathBuf};

use super::git_command::{self, Mutation};
use crate::hook::TIER_VARIABLE;
use crate::shell::effect::{Effect, Effects};
use crate::shell::program::NoEnvironment;
use crate::shell::target::{Action, Target};
use crate::shell::walk;
use crate::transcript::tools::{ToolInput, ToolKind};

pub struct Plan {
    /// The caller's directory.
    pub cwd: PathBuf,
    /// What a tool writes, relative to `cwd`.
    pub targets: Vec<Target>,
    pub command: String,
    /// Where the command starts.
    pub directory: PathBuf,
    pub mutations: Vec<Mutation>,
    /// The command may write, discard or signal something. Only the real surroundings can tell what.
    pub may_harm: bool,
}

impl Plan {
    /// `directory` is relative to `cwd`.
    pub fn new(cwd: PathBuf, targets: Vec<Target>, command: &str, directory: &Path) -> Self {
        let effects = Effects::of(command, Path::new(""), walk::BUDGET, &mut NoEnvironment);
        let harms = |effect: &Effect| match effect {
            Effect::File(target) => target.action != Action::Read,
            Effect::Git(_) | Effect::Signal(_) => true,
            Effect::Chmod(_) | Effect::Opaque { .. } => false,
        };
        Self {
            targets,
            command: command.to_owned(),
            directory: cwd.join(directory),
            mutations: git_command::mutations(command),
            may_harm: effects.is_cut || effects.list.iter().any(harms),
            cwd,
        }
    }

    /// The plan for a call that a hook is told of.
    pub fn for_tool(cwd: PathBuf, tool: &ToolInput) -> Self {
        let here = Path::new("");
        match tool.kind {
            ToolKind::Write | ToolKind::Edit => Self::new(cwd, tool.files.clone(), "", here),
            ToolKind::Shell => {
                let command = tool.command.as_deref().unwrap_or_default();
                let directory = tool.directory.as_deref().unwrap_or(here);
                Self::new(cwd, Vec::new(), command, directory)
            }
            _ => Self::new(cwd, Vec::new(), "", here),
        }
    }

    pub fn changes_nothing(&self) -> bool {
        self.targets.is_empty() && self.mutations.is_empty() && !self.may_harm
    }

    /// The way through for a command that the user has agreed to.
    pub fn is_waved_through(&self) -> bool {
        let first = self.command.split_whitespace().next().unwrap_or_default();
        first.strip_prefix(TIER_VARIABLE).is_some_and(|rest| {
            rest.replace(['"', '\'', ';'], "")
                .eq_ignore_ascii_case("=passive")
        })
    }
}
