//! Where a session has worked over its whole life, and with which calls it has committed.

use std::collections::{BTreeMap, BTreeSet};
use std::path::{Path, PathBuf};
use std::sync::Arc;

use jiff::Timestamp;

use super::calls::{self, LogPaths, Logged};
use super::made_commits::CommitCall;
use crate::base::error::Warning;
use crate::input::git::Worktree;
use crate::os::context::Context;
use crate::session::{Fields, Session};
use crate::shell::target::{Action, Target};
use crate::transcript::Transcript;

#[derive(Default)]
pub struct Footprint {
    /// Its own working tree, and each in which it has written a file, by their roots.
    pub trees: BTreeMap<PathBuf, Arc<Worktree>>,
    /// The calls, oldest first, each with its working tree if that is still there.
    pub commit_calls: Vec<(CommitCall, Option<Arc<Worktree>>)>,
    /// With any warning, the rest is not complete.
    pub warnings: Vec<Warning>,
}

impl Footprint {
    /// `logs` has the session with its transcript, and then each sub-agent that is a session.
    pub fn read(context: &Context, logs: &[(&Session, &dyn Transcript)]) -> Self {
        let mut footprint = Self::default();
        for (session, transcript) in logs {
            footprint.add(context, session, *transcript);
        }
        footprint
            .commit_calls
            .sort_by_key(|(call, _)| call.period.start());
        footprint
    }

    fn add(&mut self, context: &Context, session: &Session, transcript: &dyn Transcript) {
        let mut written = BTreeSet::new();
        let mut commit_calls = Vec::new();
        let mut take = |logged: Logged<'_>, period| match logged {
            Logged::Call(joined) => {
                written.extend(joined.call.writes().iter().cloned());
                written.extend(
                    joined
                        .call
                        .effects()
                        .writes()
                        .map(|target| target.path.clone()),
                );
                commit_calls.extend(CommitCall::of(joined, period));
            }
            Logged::Wrote(path) => {
                written.insert(path.to_owned());
            }
            Logged::Edited(_) => {}
        };
        let faults = calls::read(
            session,
            transcript,
            Timestamp::UNIX_EPOCH,
            Fields::COMMITS,
            &mut take,
        );
        for (path, fault) in faults {
            self.warnings.push(Warning::new(&path, fault));
        }

        let mut paths = LogPaths::new(context, session);
        let own_tree = tree_of(Path::new(""), &mut paths);
        let mut trees = Vec::from_iter(own_tree.clone());
        for path in written {
            if let Some(file) = paths.file(&Target::new(path, Action::Edit)) {
                let directory = file.parent().unwrap_or(&file);
                trees.extend(paths.resolver.place(directory).worktree.clone());
            }
        }
        self.trees
            .extend(trees.into_iter().map(|tree| (tree.root.clone(), tree)));
        for call in commit_calls.into_iter().rev() {
            // The commits of a worktree that has been removed are still in the repository.
            let tree = tree_of(&call.directory, &mut paths).or(own_tree.clone());
            self.commit_calls.push((call, tree));
        }
    }
}

fn tree_of(directory: &Path, paths: &mut LogPaths<'_>) -> Option<Arc<Worktree>> {
    let directory = paths.directory(directory);
    paths.resolver.place(&directory).worktree.clone()
}
