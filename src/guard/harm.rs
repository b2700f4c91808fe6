//! Plays the steps of a call on the uncommitted files, to see what happens to each.

use std::collections::BTreeSet;
use std::path::{Path, PathBuf};

use crate::shell::git::{Files, Verb};
use crate::work::files::ChangedFile;

/// The mildest first.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord)]
pub enum Harm {
    Edit,
    /// Changes it unseen, as `sed -i` does.
    Blind,
    /// Stages or commits it without naming it.
    Take,
    Stash,
    /// Overwrites or removes it.
    Replace,
    /// Has git throw it away.
    Discard,
}

/// Its paths are absolute, and have no links.
pub enum FileStep {
    Write {
        path: PathBuf,
        harm: Harm,
        is_recursive: bool,
        /// The directory that is copied there. Only the files that it has are overwritten.
        source: Option<PathBuf>,
    },
    Git {
        verb: Verb,
        files: Files,
        /// What its pathspecs match.
        paths: Vec<PathBuf>,
        /// The paths that the command spells out.
        named: Vec<PathBuf>,
    },
}

/// A file as the earlier steps have left it.
struct SimulatedFile {
    is_tracked: bool,
    is_staged: bool,
    is_unstaged: bool,
    /// This call has staged it, and that step has been judged.
    is_added: bool,
    is_staged_by_caller: bool,
    is_stashed: bool,
    is_committed: bool,
    harms: BTreeSet<Harm>,
}

/// The harms to each of the `files`, which are sorted by path. `exists` says whether a path does.
/// `staged_by_caller` are the files in which the index has only the caller's own lines.
pub fn play(
    steps: &[FileStep],
    files: &[&ChangedFile],
    staged_by_caller: &[PathBuf],
    exists: impl Fn(&Path) -> bool,
) -> Vec<BTreeSet<Harm>> {
    let mut states: Vec<_> = files
        .iter()
        .map(|file| SimulatedFile::of(file, staged_by_caller.contains(&file.path)))
        .collect();
    let under = |path: &Path| {
        let start = files.partition_point(|file| file.path.as_path() < path);
        start..start + files[start..].partition_point(|file| file.path.starts_with(path))
    };
    for step in steps {
        match step {
            FileStep::Write {
                path,
                harm,
                is_recursive,
                source,
            } => {
                for index in under(path) {
                    let (file, state) = (files[index], &mut states[index]);
                    let below = file.path.strip_prefix(path).unwrap_or(path);
                    let is_reached = below.as_os_str().is_empty()
                        || *is_recursive
                            && source
                                .as_ref()
                                .is_none_or(|source| exists(&source.join(below)));
                    if is_reached && !file.is_deleted() && !state.is_stashed && !state.is_committed
                    {
                        state.harms.insert(*harm);
                    }
                }
            }
            FileStep::Git {
                verb,
                files: meant,
                paths,
                named,
            } => {
                for index in paths.iter().flat_map(|path| under(path)) {
                    states[index].take(verb, *meant, named.contains(&files[index].path));
                }
            }
        }
    }
    states.into_iter().map(|state| state.harms).collect()
}

impl SimulatedFile {
    fn of(file: &ChangedFile, is_staged_by_caller: bool) -> Self {
        Self {
            is_tracked: file.is_tracked(),
            is_staged: file.status.is_staged,
            is_unstaged: file.status.is_unstaged,
            is_added: false,
            is_staged_by_caller,
            is_stashed: false,
            is_committed: false,
            harms: BTreeSet::new(),
        }
    }

    fn take(&mut self, verb: &Verb, files: Files, is_named: bool) {
        let is_meant = match files {
            Files::Unstaged => self.is_tracked && self.is_unstaged,
            Files::Staged => self.is_staged,
            Files::Tracked => self.is_tracked,
            Files::All | Files::AllAndIgnored => true,
        };
        let mut harm = |harm| _ = self.harms.insert(harm);
        match verb {
            Verb::Unstash => self.is_stashed = false,
            Verb::DropStash if self.is_stashed => harm(Harm::Discard),
            _ if !is_meant || self.is_stashed || self.is_committed => {}
            Verb::Add if self.is_unstaged => {
                if !is_named {
                    harm(Harm::Take);
                }
                (
                    self.is_tracked,
                    self.is_staged,
                    self.is_unstaged,
                    self.is_added,
                ) = (true, true, false, true);
            }
            Verb::Commit => {
                let is_own = files == Files::Staged && self.is_staged_by_caller;
                if !is_named && !self.is_added && !is_own {
                    harm(Harm::Take);
                }
                self.is_committed = files != Files::Staged || !self.is_unstaged;
                self.is_staged = false;
            }
            Verb::Unstage => (self.is_staged, self.is_unstaged) = (false, true),
            Verb::Stash => {
                harm(Harm::Stash);
                self.is_stashed = true;
            }
            Verb::Discard => harm(Harm::Discard),
            Verb::Add | Verb::DropStash | Verb::Clean(_) | Verb::RemoveTree => {}
        }
    }
}
