//! Runs the user's own git, so that it takes no lock, writes nothing and fetches nothing.

use std::ffi::{OsStr, OsString};
use std::io::{self, ErrorKind};
use std::mem;
use std::path::Path;
use std::process::Command;
use std::time::{Duration, Instant};

use jiff::Timestamp;

use crate::base::error::{self, Error};
use crate::base::path::spelled;
use crate::base::text;
use crate::input::git_status;
use crate::os::child_guard::ChildGuard;
use crate::os::context::Context;

/// The caller's variables that git must not inherit.
#[rustfmt::skip]
const REMOVED_VARIABLES: &[&str] = &[
    // Inside a git hook, these tie every command to the hook's repository.
    "GIT_DIR", "GIT_WORK_TREE", "GIT_INDEX_FILE", "GIT_COMMON_DIR", "GIT_PREFIX",
    // These change what a pathspec means.
    "GIT_LITERAL_PATHSPECS", "GIT_GLOB_PATHSPECS", "GIT_NOGLOB_PATHSPECS", "GIT_ICASE_PATHSPECS",
    // These change what is printed.
    "GIT_DIFF_OPTS", "GIT_TRACE", "GIT_TRACE2",
];

const FORCED_VARIABLES: [(&str, &str); 3] = [
    // Otherwise `git status` locks the index to refresh it.
    ("GIT_OPTIONAL_LOCKS", "0"),
    // Otherwise a partial clone fetches the objects that it lacks.
    ("GIT_NO_LAZY_FETCH", "1"),
    // Git's messages are not translated.
    ("LC_ALL", "C"),
];

/// Settings that override the user's and the repository's own.
const FORCED_SETTINGS: &[&str] = &[
    // When on, these two start programs that the repository names.
    "core.fsmonitor=false",
    "log.showSignature=false",
    // With other values, these change what is printed.
    "log.follow=false",
    "log.showRoot=true",
    "status.renames=true",
    "core.quotePath=false",
    "diff.suppressBlankEmpty=false",
    // Without this, Git for Windows skips a path of over 260 characters.
    "core.longpaths=true",
    // A larger file is not read as text, so git need not print it.
    "core.bigFileThreshold=8m",
];

/// The timeout is long, since a person who runs a command can interrupt it.
const INTERACTIVE_TIMEOUT: Duration = Duration::from_secs(600);

#[derive(Clone, Debug)]
pub struct Commit {
    pub id: String,
    /// When it was committed.
    pub time: Timestamp,
}

/// Runs git commands, which all share one deadline.
#[derive(Clone, Copy)]
pub struct Git<'a> {
    context: &'a Context,
    /// The time that all the commands have together, kept for the error message.
    timeout: Duration,
    pub(super) deadline: Instant,
    /// The index that git reads in place of the tree's own.
    index: Option<&'a OsStr>,
}

impl<'a> Git<'a> {
    /// Makes a runner for a command that a person has started.
    pub fn new(context: &'a Context) -> Self {
        Self::within(context, INTERACTIVE_TIMEOUT)
    }

    /// Makes a runner whose commands must all have ended within `timeout` from now.
    pub fn within(context: &'a Context, timeout: Duration) -> Self {
        Self {
            context,
            timeout,
            deadline: Instant::now() + timeout,
            index: None,
        }
    }

    /// Makes a runner whose commands must all have ended by a time.
    pub fn until(context: &'a Context, deadline: Instant) -> Self {
        Self::within(context, deadline.saturating_duration_since(Instant::now()))
    }

    /// The same runner, with the index that the caller's own git would use.
    pub fn with_callers_index(self) -> Self {
        let index = self.context.var("GIT_INDEX_FILE");
        Self { index, ..self }
    }

    pub fn has_other_index(&self) -> bool {
        self.index.is_some()
    }

    /// Runs git in `directory`, and returns its output. `words` holds the subcommand and its
    /// options, and is split at spaces. Each of the `operands` follows as one argument, so paths
    /// and names belong there.
    pub fn run(
        &self,
        directory: &Path,
        words: &str,
        operands: &[impl AsRef<OsStr>],
    ) -> Result<Vec<u8>, Error> {
        let (output, _warning) = self.run_with_warning(directory, words, operands)?;
        Ok(output)
    }

    /// Looks up the id of the commit that `name` means. `None` if there is none, or if git fails.
    pub fn commit_id(&self, directory: &Path, name: &str) -> Option<String> {
        let words = "rev-parse --verify --quiet --end-of-options";
        let id = self
            .run(directory, words, &[format!("{name}^{{commit}}")])
            .ok()?;
        Some(text::lossy(id.trim_ascii()).into_owned())
    }

    /// Like [`Self::run`], for `diff --no-index`, which exits with 1 when it has printed a patch.
    pub fn run_diff(
        &self,
        directory: &Path,
        words: &str,
        operands: &[impl AsRef<OsStr>],
    ) -> Result<Vec<u8>, Error> {
        let mut child = self.spawn(directory, words, operands)?;
        let finished = self.finish(&mut child, directory);
        match finished {
            Err(error) if child.output.is_empty() || !child.has_closed_output() => Err(error),
            _ => Ok(mem::take(&mut child.output)),
        }
    }

    /// Looks up `HEAD`, or the commit with this id.
    pub fn commit(&self, directory: &Path, name: &str) -> Result<Commit, Error> {
        let output = self.run(directory, "log -1", &["--format=%H %ct", name, "--"])?;
        let commit = text::lossy(&output)
            .split_once(' ')
            .and_then(|(id, seconds)| {
                let time = git_status::parse_seconds(seconds.as_bytes())?;
                Some(Commit {
                    id: id.to_owned(),
                    time,
                })
            });
        commit.ok_or_else(|| Error::failure("git's log can't be understood"))
    }

    /// The id of a commit to compare with, or without one that of the empty tree.
    pub fn base_id(&self, directory: &Path, base: Option<&Commit>) -> Result<String, Error> {
        if let Some(commit) = base {
            return Ok(commit.id.clone());
        }
        let id = self.run(directory, "hash-object -t tree", &["--stdin"])?;
        Ok(text::lossy(id.trim_ascii()).into_owned())
    }

    /// Like [`Self::run`], but visits each line of the output as it comes, with its line break.
    pub fn for_each_line(
        &self,
        directory: &Path,
        words: &str,
        operands: &[impl AsRef<OsStr>],
        visit: &mut dyn FnMut(&[u8]),
    ) -> Result<(), Error> {
        let mut child = self.spawn(directory, words, operands)?;
        child.close_input();
        while Instant::now() < self.deadline && child.wait_for_output(self.deadline) {
            let complete = memchr::memrchr(b'\n', &child.output).map_or(0, |last| last + 1);
            for line in child.output[..complete].split_inclusive(|byte| *byte == b'\n') {
                visit(line);
            }
            child.output.drain(..complete);
        }
        self.finish(&mut child, directory).map(drop)
    }

    /// Like [`Self::run`], but also returns a warning if git succeeded and yet wrote to stderr. Git
    /// does so when it can't read a directory.
    pub fn run_with_warning(
        &self,
        directory: &Path,
        words: &str,
        operands: &[impl AsRef<OsStr>],
    ) -> Result<(Vec<u8>, Option<String>), Error> {
        let mut child = self.spawn(directory, words, operands)?;
        let warning = self.finish(&mut child, directory)?;
        Ok((mem::take(&mut child.output), warning))
    }

    pub(super) fn spawn(
        &self,
        directory: &Path,
        words: &str,
        operands: &[impl AsRef<OsStr>],
    ) -> Result<ChildGuard, Error> {
        let mut command = self.base_command(directory);
        command.args(words.split(' ')).args(operands);
        ChildGuard::spawn(&mut command).map_err(|cause| spawn_error(&cause))
    }

    /// Waits for git, and returns its warning.
    pub(super) fn finish(
        &self,
        child: &mut ChildGuard,
        directory: &Path,
    ) -> Result<Option<String>, Error> {
        let succeeded = child.finish(self.deadline);

        let place = text::show_path(directory);
        let stderr = text::clean(&text::lossy(&child.errors));
        let cause = match succeeded {
            Some(true) => {
                let warning =
                    stderr.map(|message| format!("git could not read all of {place}: {message}"));
                return Ok(warning);
            }
            Some(false) => stderr.unwrap_or_else(|| "it gave no reason".to_owned()),
            None => format!("it took over {:.1} s", self.timeout.as_secs_f64()),
        };
        Err(Error::failure(format!("git failed in {place}: {cause}")))
    }

    /// The command for git in `directory`, with all that comes before the subcommand.
    fn base_command(&self, directory: &Path) -> Command {
        let mut command = self.context.command("git");
        for name in REMOVED_VARIABLES {
            command.env_remove(name);
        }
        command.envs(FORCED_VARIABLES);
        command.envs(self.index.map(|index| ("GIT_INDEX_FILE", index)));
        for setting in FORCED_SETTINGS {
            command.arg("-c").arg(setting);
        }
        command.arg("-C").arg(directory);
        command
    }
}

fn spawn_error(cause: &io::Error) -> Error {
    if cause.kind() == ErrorKind::NotFound {
        Error::failure("git is not on the PATH, and only git can tell what is uncommitted")
    } else {
        Error::failure(format!("can't start git: {}", error::describe(cause)))
    }
}

/// The pathspec that matches just this path, even if the path holds `*` or the like.
pub fn literal(path: &Path) -> OsString {
    let mut pathspec = OsString::from(":(literal)");
    pathspec.push(&*spelled(path));
    pathspec
}

/// The operands that limit a command to these paths. With more than `most`, nothing limits it.
pub fn pathspecs<'p>(paths: impl ExactSizeIterator<Item = &'p Path>, most: usize) -> Vec<OsString> {
    let mut operands = vec![OsString::from("--")];
    if paths.len() <= most {
        operands.extend(paths.map(literal));
    }
    operands
}
