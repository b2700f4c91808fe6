//! Finds the working tree and the project of a directory.

use std::ffi::OsString;
use std::fs;
use std::path::{Path, PathBuf};
use std::sync::Arc;

use foldhash::{HashMap, HashSet};

use crate::base::{parallel, text};
use crate::collect::supervisor::orchestrator::Project;
use crate::input::file;
use crate::input::git::{self, Discovery, Worktree};
use crate::input::script::word::is_known;
use crate::input::script::writes::Target;
use crate::os;
use crate::session::{Filter, Place, ProjectFilter};

/// No real path is longer, and the bound keeps the recursion shallow.
const MAX_PATH: usize = 4096;

/// Remembers every directory that it has looked at, since sessions share most of their paths.
#[derive(Default)]
pub struct Atlas {
    projects: Vec<Project>,
    real: HashMap<OsString, PathBuf>,
    worktrees: HashMap<OsString, Option<Arc<Worktree>>>,
    places: HashMap<OsString, Arc<Place>>,
}

impl Atlas {
    pub(super) fn set_projects(&mut self, mut projects: Vec<Project>) {
        for project in &mut projects {
            project.path = self.resolve(&project.path);
        }
        if projects != self.projects {
            self.projects = projects;
            self.places.clear();
        }
    }

    /// The filter with its paths as sessions' places have them.
    pub(super) fn resolve_filter(&mut self, filter: &Filter) -> Filter {
        let mut resolved = filter.clone();
        for directory in &mut resolved.directories {
            *directory = self.resolve(directory);
        }
        for project in &mut resolved.projects {
            if let ProjectFilter::Path(path) = project {
                *path = self.place(path).project_root.clone();
            }
        }
        resolved
    }

    /// Looks at many directories on all cores, so that their places then cost next to nothing.
    pub(super) fn explore<'a>(&mut self, directories: impl Iterator<Item = &'a Path>) {
        let distinct: HashSet<_> = directories.map(Path::as_os_str).collect();
        let mut unseen: Vec<_> =
            distinct.into_iter().map(|directory| self.resolve(directory.as_ref())).collect();
        unseen.retain(|real| is_usable(real) && !self.worktrees.contains_key(real.as_os_str()));
        let discoveries = parallel::filter_map(&unseen, 4, |real| Some(git::discover(real)));
        for (real, discovery) in unseen.iter().zip(discoveries) {
            self.remember(real, discovery);
        }
    }

    pub fn place(&mut self, directory: &Path) -> Arc<Place> {
        if let Some(known) = self.places.get(directory.as_os_str()) {
            return Arc::clone(known);
        }
        let real = self.resolve(directory);
        let worktree = is_usable(&real).then(|| self.worktree(&real)).flatten();
        let place = Arc::new(locate(real, worktree, &self.projects));
        self.places.insert(directory.into(), Arc::clone(&place));
        place
    }

    /// The path without links or `..`. Its last parts need not exist.
    pub fn resolve(&mut self, path: &Path) -> PathBuf {
        if let Some(known) = self.real.get(path.as_os_str()) {
            return known.clone();
        }
        let (Some(parent), Some(last), true) =
            (path.parent(), path.components().next_back(), is_usable(path))
        else {
            return path.components().collect();
        };
        let mut real = self.resolve(parent).join(last);
        if path.file_name().is_none() || fs::read_link(&real).is_ok() {
            real = file::resolve(&real);
        }
        let real = os::as_on_disk(real);
        self.real.insert(path.into(), real.clone());
        real
    }

    /// The resolved path that a command is about to write. The target's own path must be absolute.
    pub fn resolve_target(&mut self, target: &Target) -> PathBuf {
        self.destination(target, |path, _| fs::symlink_metadata(path).is_ok_and(|found| found.is_dir()))
    }

    /// The same for one that has run. After `mv old new`, `new` may be a directory without having been one.
    pub(super) fn resolve_written(&mut self, target: &Target) -> PathBuf {
        self.destination(target, |path, entry| {
            if is_known(entry) { fs::symlink_metadata(entry).is_ok() } else { path.is_dir() }
        })
    }

    fn destination(&mut self, target: &Target, goes_inside: fn(&Path, &Path) -> bool) -> PathBuf {
        let path = match (target.path.parent(), target.path.file_name()) {
            (Some(parent), Some(name)) if target.unlinks => self.resolve(parent).join(name),
            _ => self.resolve(&target.path),
        };
        let Some(entry) = target.entry.as_ref().map(|entry| path.join(entry)) else { return path };
        let has_slash = target.path.as_os_str().as_encoded_bytes().ends_with(b"/");
        if has_slash || goes_inside(&path, &entry) { entry } else { path }
    }

    fn worktree(&mut self, directory: &Path) -> Option<Arc<Worktree>> {
        match self.worktrees.get(directory.as_os_str()) {
            Some(known) => known.clone(),
            None => self.remember(directory, git::discover(directory)),
        }
    }

    fn remember(&mut self, directory: &Path, discovery: Discovery) -> Option<Arc<Worktree>> {
        let worktree = match discovery {
            Discovery::Found(worktree) => Some(Arc::new(worktree)),
            Discovery::Broken => None,
            Discovery::Nothing => directory.parent().and_then(|parent| self.worktree(parent)),
        };
        self.worktrees.insert(directory.into(), worktree.clone());
        worktree
    }
}

/// A relative path in an agent's file is not relative to anything here.
fn is_usable(path: &Path) -> bool {
    path.is_absolute() && path.as_os_str().len() <= MAX_PATH
}

fn locate(directory: PathBuf, worktree: Option<Arc<Worktree>>, projects: &[Project]) -> Place {
    // A linked worktree may be anywhere, and belongs where the same directory of its repository does.
    let in_repository = worktree
        .as_ref()
        .filter(|_| !projects.is_empty())
        .and_then(|worktree| Some(worktree.repository.join(directory.strip_prefix(&worktree.root).ok()?)));
    let holds = |project: &&Project| {
        in_repository.iter().chain([&directory]).any(|path| path.starts_with(&project.path))
    };
    let (project, project_root) =
        match (projects.iter().filter(holds).max_by_key(|project| project.path.as_os_str().len()), &worktree)
        {
            (Some(project), _) => (Some(project.name.clone()), project.path.clone()),
            (None, Some(worktree)) => (repository_name(worktree), worktree.repository.clone()),
            (None, None) => (text::last_part(&directory), directory.clone()),
        };
    Place { directory, worktree, project, project_root }
}

fn repository_name(worktree: &Worktree) -> Option<String> {
    let name = text::last_part(&worktree.repository)?;
    let bare_name = name.strip_suffix(".git").filter(|_| worktree.repository == worktree.common_dir);
    Some(bare_name.map(String::from).unwrap_or(name))
}
