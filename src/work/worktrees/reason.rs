//! Why a working tree is not clean.

use std::fmt;
use std::path::PathBuf;

use crate::base::text;
use crate::os::Pid;

/// How many files a reason names. More would bury the table.
const MAX_NAMES: usize = 3;

/// A reason not to remove a tree. The variants are in the order in which they are shown.
#[derive(Clone, Debug, PartialEq, Eq, PartialOrd, Ord)]
pub enum KeepReason {
    /// A running session works in the tree.
    Session,
    /// The tree's directory is not where git lists it.
    Missing,
    /// A check failed, with this message.
    CheckFailed(String),
    /// Git has stopped in the middle of this command.
    Paused(&'static str),
    /// This many files are uncommitted.
    Uncommitted(usize),
    /// The base lacks the tree's changes to this many files.
    Unmerged(usize),
    /// The tree has commits that the base lacks, and no branch that would keep them.
    DetachedCommits,
    /// The main tree has no commit to compare with, and no base was named.
    NoBase,
    /// Git has no copy of these files, and doesn't list them as uncommitted.
    OnlyCopy(Vec<PathBuf>),
    /// This submodule has commits that no remote has.
    UnpushedSubmodule(PathBuf),
    /// This other working tree is inside the tree.
    Contains(PathBuf),
    /// A program that no session started has its working directory or a file in the tree.
    InUse { program: String, pid: Pid },
    /// The caller is in a sandbox, and can't see which programs use the tree.
    ProcessesHidden,
    /// The tree was locked with `git worktree lock`.
    Locked,
}

impl fmt::Display for KeepReason {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        match self {
            Self::Session => write!(f, "a session works there"),
            Self::Missing => write!(
                f,
                "its directory is missing; run `git worktree repair` where it has moved to, \
                 or `git worktree prune`"
            ),
            Self::CheckFailed(message) => write!(f, "{message}"),
            Self::Paused(command) => write!(f, "git {command} is in progress"),
            Self::Uncommitted(count) => write!(f, "{} uncommitted", files_are(*count)),
            Self::Unmerged(count) => write!(f, "{} not merged", files_are(*count)),
            Self::DetachedCommits => write!(f, "it has commits on a detached HEAD"),
            Self::NoBase => write!(
                f,
                "the base has no commit to compare with; name one with --base"
            ),
            Self::OnlyCopy(paths) => write!(f, "it has the only copy of {}", list_paths(paths)),
            Self::UnpushedSubmodule(path) => write!(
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

/// The start of a sentence about `count` files.
fn files_are(count: usize) -> String {
    if count == 1 {
        "1 file is".to_owned()
    } else {
        format!("{count} files are")
    }
}

fn list_paths(paths: &[PathBuf]) -> String {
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
