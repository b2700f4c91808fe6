//! Why a working tree is not clean.

use std::fmt;
use std::path::PathBuf;

use crate::base::text;
use crate::os::Pid;

/// More names would bury the table.
const MAX_NAMES: usize = 3;

/// The variants are in the order in which they are shown.
#[derive(Clone, Debug, PartialEq, Eq, PartialOrd, Ord)]
pub enum Reason {
    Session,
    Missing,
    /// A check failed, with this message.
    Unreadable(String),
    /// Git has stopped in the middle of this command.
    Paused(&'static str),
    Uncommitted(usize),
    /// The base lacks its changes to this many files.
    Unmerged(usize),
    /// It has commits that the base lacks, and no branch that would keep them.
    DetachedCommits,
    NoBase,
    /// Files that git has no copy of, and doesn't list as uncommitted.
    OnlyCopy(Vec<PathBuf>),
    /// This submodule has commits that no remote has.
    Unpushed(PathBuf),
    /// This other working tree is inside it.
    Contains(PathBuf),
    /// A program that is no session's has its working directory or a file there.
    InUse {
        program: String,
        pid: Pid,
    },
    ProcessesHidden,
    Locked,
}

impl fmt::Display for Reason {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        match self {
            Self::Session => write!(f, "a session works there"),
            Self::Missing => write!(
                f,
                "its directory is missing; run `git worktree repair` where it has moved to, or `git worktree prune`"
            ),
            Self::Unreadable(message) => write!(f, "{message}"),
            Self::Paused(command) => write!(f, "git {command} is in progress"),
            Self::Uncommitted(count) => write!(f, "{} uncommitted", files(*count)),
            Self::Unmerged(count) => write!(f, "{} not merged", files(*count)),
            Self::DetachedCommits => write!(f, "it has commits on a detached HEAD"),
            Self::NoBase => write!(
                f,
                "the base has no commit to compare with; name one with --base"
            ),
            Self::OnlyCopy(paths) => write!(f, "it has the only copy of {}", names(paths)),
            Self::Unpushed(path) => write!(
                f,
                "the submodule {} has unpushed commits",
                text::show_path(path)
            ),
            Self::Contains(path) => write!(f, "it contains the worktree {}", text::show_path(path)),
            Self::InUse { program, pid } => write!(f, "{program} (pid {pid}) uses it"),
            Self::ProcessesHidden => write!(f, "a sandbox hides the processes that may run there"),
            Self::Locked => write!(f, "it is locked"),
        }
    }
}

fn files(count: usize) -> String {
    if count == 1 {
        "1 file is".to_owned()
    } else {
        format!("{count} files are")
    }
}

fn names(paths: &[PathBuf]) -> String {
    let shown: Vec<_> = paths
        .iter()
        .take(MAX_NAMES)
        .map(|path| text::show_path(path))
        .collect();
    match paths.len() - shown.len() {
        0 => shown.join(", "),
        more => format!("{} and {more} more", shown.join(", ")),
    }
}
