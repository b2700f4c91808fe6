//! Finds the git working tree of a directory, and searches each directory only once.

use std::ffi::OsString;
use std::path::{Path, PathBuf};
use std::sync::Arc;

use foldhash::HashMap;

use crate::base::parallel;
use crate::input::git::{self, Discovery, Worktree};

/// Every directory that is given to this cache must exist, and have its links resolved.
#[derive(Default)]
pub struct WorktreeCache {
    /// `None` for a directory that is in no working tree.
    by_directory: HashMap<OsString, Option<Arc<Worktree>>>,
}

impl WorktreeCache {
    pub fn find(&mut self, directory: &Path) -> Option<Arc<Worktree>> {
        match self.by_directory.get(directory.as_os_str()) {
            Some(known) => known.clone(),
            None => self.insert(directory, git::discover(directory)),
        }
    }

    /// Searches those of the directories that are new, on all cores.
    pub fn preload(&mut self, mut directories: Vec<PathBuf>) {
        directories.retain(|directory| !self.by_directory.contains_key(directory.as_os_str()));
        let discoveries =
            parallel::filter_map(&directories, 4, |directory| Some(git::discover(directory)));
        for (directory, discovery) in directories.iter().zip(discoveries) {
            self.insert(directory, discovery);
        }
    }

    fn insert(&mut self, directory: &Path, discovery: Discovery) -> Option<Arc<Worktree>> {
        let worktree = match discovery {
            Discovery::Found(worktree) => Some(Arc::new(worktree)),
            Discovery::Broken => None,
            Discovery::Nothing => directory.parent().and_then(|parent| self.find(parent)),
        };
        self.by_directory.insert(directory.into(), worktree.clone());
        worktree
    }
}
