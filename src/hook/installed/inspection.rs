//! What the check of one agent's settings is given, and how it fails.

use std::path::{Path, PathBuf};

use crate::base::text;
use crate::input::Fault;
use crate::input::file::{self, MIB};
use crate::os::context::Context;

/// The most bytes that are read of a file of settings.
pub const SETTINGS_LIMIT: u64 = 16 * MIB;

/// Parses the arguments after `guard`, and gives the agent that they name. The error says why a
/// hook with these arguments would stop nothing. The function is passed in, since only `cli/` knows
/// the flags.
pub type ReadHookArguments = fn(&[String], &Context) -> Result<&'static str, String>;

#[derive(Clone)]
pub struct Inspection<'a> {
    pub context: &'a Context,
    pub agent: &'static str,
    /// The folder of the user's settings.
    pub folder: PathBuf,
    pub read_arguments: ReadHookArguments,
}

/// Why a hook is not known to work. No text here names a project or the user, or quotes a file.
#[derive(Clone, Debug, PartialEq, Eq)]
pub enum Problem {
    Absent,
    /// The hook is installed, but stops no call, for this reason.
    Broken(String),
    /// The hook is installed, but can't be checked, for this reason.
    Unchecked(String),
}

impl Problem {
    pub fn broken(cause: impl Into<String>) -> Self {
        Self::Broken(cause.into())
    }

    pub fn unchecked(cause: impl Into<String>) -> Self {
        Self::Unchecked(cause.into())
    }
}

impl Inspection<'_> {
    /// The first of the files that mentions the hook and passes `check`, or else the first problem.
    pub fn find_working(
        &self,
        files: Vec<PathBuf>,
        check: impl Fn(&Self, &Path) -> Result<(), Problem>,
    ) -> Result<PathBuf, Problem> {
        let mut first_problem = None;
        for path in files {
            let checked = match file::read(&path, SETTINGS_LIMIT) {
                Ok(contents) if mentions_hook(&contents.text) => check(self, &path),
                Ok(_) | Err(Fault::Absent | Fault::NotRegular) => continue,
                Err(fault) => Err(Problem::Unchecked(unreadable(&path, &fault))),
            };
            match checked {
                Ok(()) => return Ok(path),
                Err(problem) => first_problem = first_problem.or(Some(problem)),
            }
        }
        Err(first_problem.unwrap_or(Problem::Absent))
    }

    /// These relative paths, in the current directory and at the top of its repository.
    pub fn project_files(&self, relative_paths: &[&str]) -> Vec<PathBuf> {
        let Ok(cwd) = self.context.cwd() else {
            return Vec::new();
        };
        let mut directories = vec![cwd];
        directories.extend(cwd.ancestors().find(|above| above.join(".git").exists()));
        let mut files = Vec::new();
        for directory in directories {
            files.extend(relative_paths.iter().map(|path| directory.join(path)));
        }
        files
    }
}

/// Whether a text has a `guard --hook` command, other than one that only prints the settings.
pub fn mentions_hook(text: &str) -> bool {
    let mut after_each_flag = text.split("--hook").skip(1);
    text.contains("guard") && after_each_flag.any(|rest| !prints_config(rest))
}

/// Whether `--print-config` follows `--hook`, at once or after the agent's name.
fn prints_config(after_flag: &str) -> bool {
    let mut next_words = after_flag.split_whitespace().take(2);
    next_words.any(|word| word.starts_with("--print-config"))
}

/// The name by which a problem refers to a file. The whole path might name a project.
pub fn file_name(path: &Path) -> String {
    text::clean_file_name(path).unwrap_or_default()
}

pub fn unreadable(path: &Path, fault: &Fault) -> String {
    format!("{} can't be read: {fault}", file_name(path))
}
