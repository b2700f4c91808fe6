//! Chooses the files that are copied before a call, and has them copied.

use std::collections::{BTreeMap, HashMap, HashSet};
use std::fs;
use std::path::{Path, PathBuf};
use std::sync::Arc;
use std::time::{Duration, Instant};

use super::harm::Harms;
use super::inventory::{self, Inventory};
use super::workspace::{Status, Workspace};
use super::worth;
use crate::copies::copy::{self, MAX_FILES, Request, Wanted};
use crate::copies::record::{Call, Intent, StoredPath, Tree};
use crate::copies::{KEEP_VARIABLE, Store};
use crate::input::git::{self, Worktree};
use crate::input::git_status::FileState;
use crate::recover::draft::Timelines;
use crate::recover::saved;
use crate::shell::effect::Effect;
use crate::shell::value::Location;

/// The files that the call is not seen to destroy are copied for this long. A later call goes on.
const PRECAUTION_TIME: Duration = Duration::from_secs(1);
/// A script may start programs in any number of trees.
const MAX_TREES: usize = 32;

/// The harmed files of which no copy is kept, each with the cause.
pub type Missed = HashMap<PathBuf, String>;

pub struct Backup<'a> {
    pub store: Option<&'a Store>,
    /// The call that follows the copy. With none, nothing is copied, and misses are only foreseen.
    pub call: Option<Call>,
    /// The working trees that the call may write in.
    pub trees: Vec<Arc<Worktree>>,
    /// The drafts that the trees' last copies had, and that these copies don't.
    pub ended: Timelines,
    pub has_unseen_program: bool,
}

/// The working trees in which some effects may write.
pub fn trees_of(effects: &[Effect], workspace: &mut Workspace<'_>) -> Vec<Arc<Worktree>> {
    let mut directories = Vec::new();
    for effect in effects {
        for target in effect.targets() {
            let path = workspace.resolve(&target.path);
            directories.push(if path.is_dir() {
                path.clone()
            } else {
                path.parent().unwrap_or(&path).to_owned()
            });
        }
        match effect {
            // Wherever a program starts, it most likely works on the session's own tree.
            Effect::Unseen { directory, .. } => {
                directories.push(workspace.here.directory.clone());
                if let Location::Known(path) | Location::Submodules(path) = directory {
                    directories.push(workspace.absolute(path));
                }
            }
            Effect::Git(command) if !effect.only_reads() => {
                directories.push(workspace.absolute(&command.directory))
            }
            _ => {}
        }
    }
    directories.dedup();
    let mut trees = Vec::new();
    for directory in directories {
        if let Some(tree) = workspace.tree(&directory) {
            add_tree(&mut trees, tree);
        }
    }
    trees
}

fn add_tree(trees: &mut Vec<Arc<Worktree>>, tree: Arc<Worktree>) {
    if trees.len() < MAX_TREES && trees.iter().all(|known| known.root != tree.root) {
        trees.push(tree);
    }
}

impl Backup<'_> {
    /// Copies the files that the call is seen to destroy, and then the rest of its trees.
    pub fn make(
        &mut self,
        harms: &BTreeMap<PathBuf, Harms>,
        inventory: &mut Inventory,
        workspace: &mut Workspace<'_>,
    ) -> Missed {
        let mut missed = Missed::new();
        let mut by_tree: BTreeMap<Option<PathBuf>, Vec<Wanted>> = BTreeMap::new();
        for (path, harms) in harms {
            if let Some(cause) = self.obstacle(path, inventory) {
                missed.insert(path.clone(), cause);
                continue;
            }
            let is_regenerated = inventory.is_regenerated(path);
            let item = &inventory.items[path];
            let is_named = item.tree.is_none() || item.status.is_ignored;
            if item.status.is_directory || is_regenerated || is_named && !harms.destroy() {
                continue;
            }
            if let Some(tree) = &item.tree {
                add_tree(&mut self.trees, Arc::clone(tree));
            }
            let root = item.tree.as_ref().map(|tree| tree.root.clone());
            let path = path
                .strip_prefix(root.as_deref().unwrap_or(Path::new("/")))
                .unwrap_or(path);
            by_tree.entry(root).or_default().push(Wanted {
                path: path.to_owned(),
                intent: self.recorded(harms.intent),
                is_named,
                deadline: workspace.deadlines.copying,
            });
        }
        if self.call.is_none() || !self.store.is_some_and(Store::is_on) {
            return missed;
        }

        if let Some(files) = by_tree.remove(&None) {
            self.copy(None, files, workspace, &mut missed);
        }
        // A submodule with changes joins the list as its superproject is copied.
        let mut index = 0;
        while let Some(tree) = self.trees.get(index).cloned() {
            index += 1;
            let mut files = by_tree.remove(&Some(tree.root.clone())).unwrap_or_default();
            if let Some(status) = workspace.status(&tree) {
                files.sort_by_key(|file| file.intent < Some(Intent::Overwrite));
                self.add_the_rest(&mut files, &tree, &status, inventory, workspace);
                self.copy(Some(&tree), files, workspace, &mut missed);
            }
        }
        for (root, files) in by_tree {
            let paths = files
                .into_iter()
                .map(|file| root.clone().unwrap_or_default().join(file.path));
            missed.extend(paths.map(|path| (path, "the call reaches too many trees".to_owned())));
        }
        missed
    }

    /// An edit loses nothing, but an unseen program in the same call may.
    fn recorded(&self, intent: Option<Intent>) -> Option<Intent> {
        match intent {
            Some(Intent::Edit) if self.has_unseen_program => Some(Intent::Rewrite),
            intent => intent,
        }
    }

    /// Why no copy of a file can be kept, as far as that is known before trying.
    fn obstacle(&self, path: &Path, inventory: &Inventory) -> Option<String> {
        let item = &inventory.items[path];
        match self.store {
            _ if item.is_cut => Some("there are too many files to copy".to_owned()),
            None => Some("there is no home directory".to_owned()),
            Some(store) if !store.is_on() => Some(format!("{KEEP_VARIABLE} is 0")),
            Some(store) if path.starts_with(&store.folder) => {
                Some("it is a copy itself".to_owned())
            }
            _ if inventory.worth.is_credential(path) => Some("it may hold keys".to_owned()),
            Some(store) if self.call.is_none() => copy::foresee_miss(
                store,
                fs::symlink_metadata(path).map_or(0, |found| found.len()),
            ),
            Some(_) => None,
        }
    }

    /// Adds a tree's other uncommitted files: the tracked ones, and then those in small directories.
    fn add_the_rest(
        &mut self,
        files: &mut Vec<Wanted>,
        tree: &Worktree,
        status: &Status,
        inventory: &mut Inventory,
        workspace: &mut Workspace<'_>,
    ) {
        let chosen: HashSet<_> = files.iter().map(|file| file.path.clone()).collect();
        let mut tracked = Vec::new();
        let mut untracked = Vec::new();
        for (path, entry) in status.iter().filter(|(_, entry)| !entry.is_ignored) {
            tracked.extend(entry.old_path.as_deref());
            let is_own = self
                .store
                .is_some_and(|store| path.starts_with(&store.folder));
            if is_own || inventory.worth.is_credential(path) {
                continue;
            }
            if entry.is_directory {
                if let Some(submodule) = workspace
                    .tree(path)
                    .filter(|_| entry.state != FileState::Untracked)
                {
                    add_tree(&mut self.trees, submodule);
                }
            } else if entry.state != FileState::Untracked {
                tracked.push(&entry.path);
            } else if !worth::is_editors_file(path)
                && !inventory::is_in_tools_directory(&mut inventory.worth, tree, entry)
            {
                untracked.push(entry.path.as_path());
            }
        }
        sort_by_crowding(&mut untracked);

        let deadline = workspace
            .deadlines
            .copying
            .min(Instant::now() + PRECAUTION_TIME);
        let rest = tracked
            .into_iter()
            .chain(untracked)
            .filter(|path| !chosen.contains(*path));
        files.extend(rest.take(MAX_FILES).map(|path| Wanted {
            path: path.to_owned(),
            intent: None,
            is_named: false,
            deadline,
        }));
    }

    fn copy(
        &mut self,
        tree: Option<&Worktree>,
        files: Vec<Wanted>,
        workspace: &mut Workspace<'_>,
        missed: &mut Missed,
    ) {
        let (Some(store), Some(call)) = (self.store, &self.call) else {
            return;
        };
        let root = tree.map_or(Path::new("/"), |tree| &tree.root);
        let request = Request {
            tree: Tree {
                root: StoredPath::new(root),
                repository: tree.map(|tree| StoredPath::new(&tree.repository)),
            },
            head: tree.and_then(|tree| head(tree, workspace)),
            call,
            files,
        };
        let outcome = copy::make(store, &request, workspace.deadlines.copying);
        missed.extend(
            outcome
                .missed
                .into_iter()
                .map(|(path, cause)| (root.join(path), cause)),
        );
        if tree.is_some() {
            let site = saved::site_of(&request.tree);
            for (path, draft) in outcome
                .ended
                .iter()
                .filter_map(|version| saved::draft_of(version, root, &site))
            {
                self.ended.entry(path).or_insert(vec![draft]);
            }
        }
    }
}

/// Git is asked only where its files can't be read, as in a reftable.
fn head(tree: &Worktree, workspace: &mut Workspace<'_>) -> Option<String> {
    git::head(tree)
        .unwrap_or_else(|_| workspace.ask(tree, |git| Ok(git.commit_id(&tree.root, "HEAD")))?)
}

/// Puts the files of a huge directory last, so that they can't crowd out anybody's work.
fn sort_by_crowding(paths: &mut [&Path]) {
    let mut counts: foldhash::HashMap<&Path, usize> = foldhash::HashMap::default();
    for directory in paths.iter().flat_map(|path| path.ancestors().skip(1)) {
        *counts.entry(directory).or_default() += 1;
    }
    paths.sort_by_cached_key(|path| {
        path.ancestors()
            .skip(1)
            .map(|directory| counts[directory])
            .sum::<usize>()
    });
}
