//! What a script would do to files, to git and to processes.

use std::path::{Path, PathBuf};

use super::target::Target;
use super::value::Location;
use crate::input::edit::Edit;
use crate::session::peers::Reach;

#[derive(Clone, Debug)]
pub enum Effect {
    File(Target),
    /// Removes one path, and writes its files to another.
    Move {
        from: Target,
        to: Target,
    },
    /// The text that a here-document puts into a file. Variables in it stay as typed.
    Text(Edit),
    /// A file's mode changes, and its contents stay.
    Chmod(Target),
    Git(GitCommand),
    Signal(Victims),
    /// A program in this directory may write files that it doesn't name.
    Unseen {
        directory: Location,
        is_git: bool,
    },
}

impl Effect {
    /// The effect of a command that starts in `directory`, and can't be followed.
    pub fn unseen_in(directory: &Path) -> Self {
        Self::Unseen {
            directory: Location::Known(directory.to_owned()),
            is_git: false,
        }
    }

    /// The files that the effect writes or removes by name.
    pub fn targets(&self) -> impl DoubleEndedIterator<Item = &Target> {
        let targets = match self {
            Self::File(target) => [Some(target), None],
            Self::Move { from, to } => [Some(from), Some(to)],
            _ => [None, None],
        };
        targets.into_iter().flatten()
    }

    pub fn only_reads(&self) -> bool {
        matches!(self, Self::Git(git) if git.steps.is_empty() && git.reach.is_none())
    }
}

#[derive(Clone, Debug, Default)]
pub struct Effects {
    /// In the order of the script.
    pub list: Vec<Effect>,
    /// The script was too large to follow to its end.
    pub is_cut: bool,
}

impl Effects {
    /// The files that the script writes or removes, by name or by pattern.
    pub fn writes(&self) -> impl DoubleEndedIterator<Item = &Target> {
        self.list.iter().flat_map(Effect::targets)
    }
}

/// The processes that a signal is sent to.
#[derive(Clone, Debug, PartialEq, Eq)]
pub enum Victims {
    /// As `kill` takes it: a negative number is a process group, and -1 every process.
    Number(String),
    /// As `pkill` and `pgrep` take it.
    Matching {
        pattern: String,
        in_command_line: bool,
    },
    Named(String),
    ListeningOn(std::ops::RangeInclusive<u16>),
}

/// A command line of git, or of a program that does git's work.
#[derive(Clone, Debug)]
pub struct GitCommand {
    /// Such as `git commit`.
    pub name: String,
    pub directory: PathBuf,
    /// What the command does to uncommitted files, in order.
    pub steps: Vec<GitStep>,
    /// Who would notice. `None` unless it moves a ref, or changes the index or the files.
    pub reach: Option<Reach>,
    pub head: HeadMove,
}

/// Whether a command takes the working tree to other commits than its own new ones.
#[derive(Clone, Debug, PartialEq, Eq)]
pub enum HeadMove {
    Stays,
    Moves,
    /// Moves, unless this word is the name of a file.
    UnlessFile(String),
}

#[derive(Clone, Debug)]
pub struct GitStep {
    pub verb: Verb,
    pub files: Files,
    /// With none, the step means the whole tree.
    pub pathspecs: Vec<String>,
    pub source: Source,
    pub depth: Depth,
}

#[derive(Clone, Debug, PartialEq, Eq)]
pub enum Verb {
    Add,
    Commit,
    Unstage,
    Stash,
    /// Stashes the files while a merge or a rebase runs.
    Autostash(Autostash),
    /// Brings a stash back.
    Unstash,
    /// Drops the stash with this name, or all of them.
    DropStash(Option<String>),
    Discard,
    /// Discards, if a merge or the like is under way. These files in the git directory show that.
    Abort(&'static [&'static str]),
    /// With the options that choose its files.
    Clean(Vec<String>),
    /// Removes the working trees that the pathspecs name. Unforced, git spares one with changes.
    RemoveTree {
        is_forced: bool,
    },
}

/// What decides whether git stashes by itself.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Autostash {
    /// The command line asks for it.
    Asked,
    /// The setting `rebase.autoStash`.
    ForRebase,
    /// The setting `merge.autoStash`.
    ForMerge,
    /// One of those two, by the setting `pull.rebase`.
    ForPull,
}

/// Which of the uncommitted files a step means.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Files {
    /// Those that differ from the index.
    Unstaged,
    Staged,
    Tracked,
    /// Untracked ones too.
    All,
    AllAndIgnored,
}

/// Where a step takes the files' contents from.
#[derive(Clone, Debug, PartialEq, Eq)]
pub enum Source {
    /// The index or the last commit.
    Usual,
    /// This commit, whose files also overwrite untracked ones.
    Commit(String),
    /// The first pathspec may be a commit instead, as in `git checkout main`.
    MaybeFirstPathspec,
}

/// The working trees that a step acts in.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Depth {
    Tree,
    /// The submodules that the pathspecs match.
    Submodules,
    TreeAndSubmodules,
}

impl GitStep {
    /// A step on the whole tree.
    pub fn new(verb: Verb, files: Files) -> Self {
        Self {
            verb,
            files,
            pathspecs: Vec::new(),
            source: Source::Usual,
            depth: Depth::Tree,
        }
    }
}
