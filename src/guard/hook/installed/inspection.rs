//! What the check of one agent's settings is given, and how it fails.

use std::path::{Path, PathBuf};

use crate::base::text;
use crate::input::Fault;
use crate::input::file::{self, MIB};
use crate::os::context::Context;

/// The plugin's name, at its marketplace's.
pub const PLUGIN: &str = "squadrant@squadrant";
pub const LIMIT: u64 = 16 * MIB;

/// Reads the arguments after `guard`, and gives the agent that they name. The error says why they would stop nothing.
pub type HookArguments = fn(&[String], &Context) -> Result<&'static str, String>;

#[derive(Clone)]
pub struct Inspection<'a> {
    pub context: &'a Context,
    pub agent: &'static str,
    /// The folder of the user's settings.
    pub folder: PathBuf,
    pub read_arguments: HookArguments,
}

/// No text names a project or the user, or quotes a file.
#[derive(Clone, Debug, PartialEq, Eq)]
pub enum Problem {
    Absent,
    /// The hook is there, and this keeps it from stopping a call.
    Broken(String),
    /// The hook is there, and this keeps it from being checked.
    Unchecked(String),
}

impl Problem {
    pub fn broken(cause: impl Into<String>) -> Self {
        Self::Broken(cause.into())
    }
}

impl Inspection<'_> {
    /// The first of the files that mentions the hook and passes `check`.
    pub fn find(
        &self,
        files: Vec<PathBuf>,
        check: impl Fn(&Path) -> Result<(), Problem>,
    ) -> Result<PathBuf, Problem> {
        let mut problems = Vec::new();
        for path in files {
            let checked = match file::read(&path, LIMIT) {
                Ok(contents) if mentions_hook(&contents.text) => check(&path),
                Ok(_) | Err(Fault::Absent | Fault::NotRegular) => continue,
                Err(fault) => Err(Problem::Unchecked(format!(
                    "{} can't be read: {fault}",
                    name(&path)
                ))),
            };
            match checked {
                Ok(()) => return Ok(path),
                Err(problem) => problems.push(problem),
            }
        }
        Err(problems.into_iter().next().unwrap_or(Problem::Absent))
    }

    /// The files at these paths in the current directory, and at the top of its repository.
    pub fn project_files(&self, relative: &[&str]) -> Vec<PathBuf> {
        let Ok(cwd) = self.context.cwd() else {
            return Vec::new();
        };
        let top = cwd
            .ancestors()
            .find(|directory| directory.join(".git").exists());
        let directories = [Some(cwd), top].into_iter().flatten();
        directories
            .flat_map(|directory| relative.iter().map(|path| directory.join(path)))
            .collect()
    }
}

/// A command that only prints the settings is no hook.
pub fn mentions_hook(text: &str) -> bool {
    let mut uses = text.split("--hook").skip(1);
    text.contains("guard")
        && uses.any(|rest| {
            !rest
                .split_whitespace()
                .take(2)
                .any(|word| word.starts_with("--print-config"))
        })
}

/// A file's own name, since its path may name a project.
pub fn name(path: &Path) -> String {
    text::last_part(path).unwrap_or_default()
}

/// For an agent that loads only the files with one of these extensions.
pub fn require_extension(path: &Path, extensions: &[&str]) -> Result<(), Problem> {
    if path
        .extension()
        .is_some_and(|own| extensions.iter().any(|extension| own == *extension))
    {
        return Ok(());
    }
    Err(Problem::broken(format!(
        "{} is not loaded, since its name doesn't end in .{}",
        name(path),
        extensions[0]
    )))
}
