//! Plays the steps of a call on the uncommitted files, to see what happens to each.

use std::collections::{BTreeMap, BTreeSet};
use std::path::{Path, PathBuf};

use crate::copies::record::Intent;
use crate::input::git_status::{FileState, StatusEntry};
use crate::shell::effect::{Files, Verb};

/// The mildest first.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord)]
pub enum Harm {
    /// Changes a part of the file, or renames it within its tree.
    Edit,
    /// Stages or commits the file.
    Take,
    Stash,
    /// Overwrites or removes the file.
    Replace,
    /// Has git throw the file's changes away.
    Discard,
}

impl Harm {
    pub fn destroys(self) -> bool {
        self >= Self::Replace
    }

    pub fn verb(self) -> &'static str {
        match self {
            Self::Edit => "edit",
            Self::Take => "stage or commit",
            Self::Stash => "stash",
            Self::Replace => "overwrite or remove",
            Self::Discard => "discard",
        }
    }
}

/// All paths are absolute, and have no links.
pub enum Step {
    Write {
        path: PathBuf,
        harm: Harm,
        intent: Intent,
        is_recursive: bool,
        /// The directory that is copied there. Only the files that it has are overwritten.
        source: Option<PathBuf>,
    },
    /// A move within one working tree.
    Rename { from: PathBuf, to: PathBuf },
    Git {
        verb: Verb,
        files: Files,
        /// The files that the pathspecs match, or directories that hold them.
        paths: Vec<PathBuf>,
    },
}

/// What a call does to one file.
#[derive(Default)]
pub struct Harms {
    pub all: BTreeSet<Harm>,
    /// The most far-reaching way in which the call writes the file.
    pub intent: Option<Intent>,
    /// The call takes more of the file than is staged already.
    pub takes_unstaged: bool,
}

impl Harms {
    pub fn destroy(&self) -> bool {
        self.all.iter().any(|harm| harm.destroys())
    }
}

/// A file as the earlier steps have left it.
struct SimulatedFile<'a> {
    /// The path before the call.
    path: &'a Path,
    is_directory: bool,
    is_deleted: bool,
    is_tracked: bool,
    is_staged: bool,
    is_unstaged: bool,
    is_stashed: bool,
    is_committed: bool,
    harms: Harms,
}

/// The harms to those of the `files` that have any. `exists` says whether a path does.
pub fn play<'a>(
    steps: &[Step],
    files: impl Iterator<Item = (&'a Path, &'a StatusEntry)>,
    exists: impl Fn(&Path) -> bool,
) -> BTreeMap<PathBuf, Harms> {
    let mut files: Vec<_> = files
        .map(|(path, status)| SimulatedFile::new(path, status))
        .collect();
    let mut places: BTreeMap<_, _> = files
        .iter()
        .enumerate()
        .map(|(index, file)| (file.path.to_owned(), index))
        .collect();
    for step in steps {
        match step {
            Step::Write {
                path,
                harm,
                intent,
                is_recursive,
                source,
            } => {
                for (below, index) in under(&places, path) {
                    let is_copied_over = || {
                        source
                            .as_ref()
                            .is_none_or(|source| exists(&source.join(&below)))
                    };
                    if below.as_os_str().is_empty() || *is_recursive && is_copied_over() {
                        files[index].write(*harm, *intent);
                    }
                }
            }
            Step::Rename { from, to } => {
                for (below, index) in under(&places, from) {
                    files[index].rename();
                    places.remove(&from.join(&below));
                    places.insert(to.join(below), index);
                }
            }
            Step::Git {
                verb,
                files: meant,
                paths,
            } => {
                for (_, index) in paths.iter().flat_map(|path| under(&places, path)) {
                    files[index].undergo(verb, *meant);
                }
            }
        }
    }
    let harmed = files.into_iter().filter(|file| !file.harms.all.is_empty());
    harmed
        .map(|file| (file.path.to_owned(), file.harms))
        .collect()
}

/// The files at or under a path, each with the rest of its path.
fn under(places: &BTreeMap<PathBuf, usize>, top: &Path) -> Vec<(PathBuf, usize)> {
    let below =
        |(path, index): (&PathBuf, &usize)| Some((path.strip_prefix(top).ok()?.to_owned(), *index));
    places.range(top.to_owned()..).map_while(below).collect()
}

impl<'a> SimulatedFile<'a> {
    fn new(path: &'a Path, status: &StatusEntry) -> Self {
        Self {
            path,
            is_directory: status.is_directory,
            is_deleted: status.state == FileState::Deleted && !status.is_staged,
            is_tracked: status.state != FileState::Untracked,
            // Whatever resets the index also takes a conflict's resolution away.
            is_staged: status.is_staged || status.state == FileState::Conflicted,
            is_unstaged: status.is_unstaged,
            is_stashed: false,
            is_committed: false,
            harms: Harms::default(),
        }
    }

    fn suffer(&mut self, harm: Harm, intent: Option<Intent>) {
        self.harms.all.insert(harm);
        self.harms.intent = self.harms.intent.max(intent);
    }

    fn is_at_risk(&self) -> bool {
        !self.is_stashed && !self.is_committed
    }

    fn write(&mut self, harm: Harm, intent: Intent) {
        if self.is_at_risk() && !self.is_deleted {
            self.suffer(harm, Some(intent));
        }
    }

    fn rename(&mut self) {
        if self.is_at_risk() && !self.is_deleted {
            self.suffer(Harm::Edit, None);
        }
    }

    fn undergo(&mut self, verb: &Verb, files: Files) {
        let is_meant = match files {
            Files::Unstaged => self.is_tracked && self.is_unstaged,
            Files::Staged => self.is_staged,
            Files::Tracked => self.is_tracked,
            Files::All | Files::AllAndIgnored => true,
        };
        match verb {
            Verb::Unstash => self.is_stashed = false,
            Verb::DropStash(_) if self.is_stashed => {
                self.suffer(Harm::Discard, Some(Intent::Remove))
            }
            _ if !is_meant || !self.is_at_risk() => {}
            Verb::Add if self.is_unstaged => {
                self.take(true);
                self.is_tracked = true;
                self.is_staged = true;
                self.is_unstaged = false;
            }
            Verb::Commit => {
                self.take(files != Files::Staged);
                // Git can't have committed a directory's files that it doesn't know of.
                self.is_committed =
                    !self.is_directory && (files != Files::Staged || !self.is_unstaged);
                self.is_staged = false;
            }
            Verb::Unstage => {
                self.is_staged = false;
                self.is_unstaged = true;
            }
            Verb::Stash => {
                self.suffer(Harm::Stash, None);
                self.is_stashed = true;
            }
            Verb::Autostash(_) => self.suffer(Harm::Stash, None),
            Verb::Discard | Verb::Abort(_) => self.suffer(Harm::Discard, Some(Intent::Remove)),
            Verb::Add | Verb::DropStash(_) | Verb::Clean(_) | Verb::RemoveTree { .. } => {}
        }
    }

    fn take(&mut self, takes_unstaged: bool) {
        self.suffer(Harm::Take, None);
        self.harms.takes_unstaged |= takes_unstaged;
    }
}
