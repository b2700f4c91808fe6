//! Runs the user's own git, so that it takes no lock, writes nothing and fetches nothing.

use std::ffi::OsStr;
use std::io::ErrorKind;
use std::path::Path;
use std::time::{Duration, Instant};

use crate::base::error::{self, Error};
use crate::base::text;
use crate::os::child_guard::ChildGuard;
use crate::os::context::Context;

/// Inside a git hook the first ones name one repository. The others change what a pathspec means, or what is printed.
#[rustfmt::skip]
const UNWANTED: &[&str] = &[
    "GIT_DIR", "GIT_WORK_TREE", "GIT_INDEX_FILE", "GIT_COMMON_DIR", "GIT_PREFIX",
    "GIT_LITERAL_PATHSPECS", "GIT_GLOB_PATHSPECS", "GIT_NOGLOB_PATHSPECS", "GIT_ICASE_PATHSPECS",
    "GIT_DIFF_OPTS", "GIT_TRACE", "GIT_TRACE2",
];
const VARIABLES: [(&str, &str); 3] = [
    ("GIT_OPTIONAL_LOCKS", "0"),
    ("GIT_NO_LAZY_FETCH", "1"),
    ("LC_ALL", "C"),
];
/// The first two would start programs that the repository names. The others would change what is printed.
const SETTINGS: &[&str] = &[
    "core.fsmonitor=false",
    "log.showSignature=false",
    "log.follow=false",
    "log.showRoot=true",
    "status.renames=true",
    "core.quotePath=false",
];

#[derive(Clone, Copy)]
pub struct Git<'a> {
    context: &'a Context,
    /// For all its commands together.
    timeout: Duration,
    deadline: Instant,
}

impl<'a> Git<'a> {
    /// For a person who can interrupt it.
    pub fn new(context: &'a Context) -> Self {
        Self::within(context, Duration::from_secs(600))
    }

    pub fn within(context: &'a Context, timeout: Duration) -> Self {
        Self {
            context,
            timeout,
            deadline: Instant::now() + timeout,
        }
    }

    /// What `git WORDS OPERANDS` prints in `directory`. The `words` are separated by spaces.
    pub fn run(
        &self,
        directory: &Path,
        words: &str,
        operands: &[impl AsRef<OsStr>],
    ) -> Result<Vec<u8>, Error> {
        Ok(self.run_with_warning(directory, words, operands)?.0)
    }

    /// The id of the commit that `name` means, if it means one.
    pub fn commit(&self, directory: &Path, name: &str) -> Option<String> {
        let words = "rev-parse --verify --quiet --end-of-options";
        let id = self
            .run(directory, words, &[format!("{name}^{{commit}}")])
            .ok()?;
        Some(text::lossy(id.trim_ascii()).into_owned())
    }

    /// Like [`Self::run`], with git's warning. It succeeds with one where it could not read a directory.
    pub fn run_with_warning(
        &self,
        directory: &Path,
        words: &str,
        operands: &[impl AsRef<OsStr>],
    ) -> Result<(Vec<u8>, Option<String>), Error> {
        let mut command = self.context.command("git");
        UNWANTED
            .iter()
            .for_each(|name| _ = command.env_remove(name));
        command
            .envs(VARIABLES)
            .args(SETTINGS.iter().flat_map(|setting| ["-c", setting]));
        command
            .arg("-C")
            .arg(directory)
            .args(words.split(' '))
            .args(operands);
        let mut git = ChildGuard::spawn(&mut command).map_err(|cause| match cause.kind() {
            ErrorKind::NotFound => {
                Error::failure("git is not on the PATH, and only git can tell what is uncommitted")
            }
            _ => Error::failure(format!("can't start git: {}", error::describe(&cause))),
        })?;
        let succeeded = git.finish(self.deadline);
        let place = text::show_path(directory);
        let said = text::clean(&text::lossy(&git.errors));
        let cause = match succeeded {
            Some(true) => {
                let warning = said.map(|said| format!("git could not read all of {place}: {said}"));
                return Ok((std::mem::take(&mut git.output), warning));
            }
            Some(false) => said.unwrap_or_else(|| "it gave no reason".to_owned()),
            None => format!("it took over {} s", self.timeout.as_secs()),
        };
        Err(Error::failure(format!("git failed in {place}: {cause}")))
    }
}

/// The pathspec for just this path.
pub fn literal(path: &Path) -> std::ffi::OsString {
    [":(literal)".as_ref(), path.as_os_str()]
        .into_iter()
        .collect()
}
