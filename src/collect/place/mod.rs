//! Resolves paths, and finds the working tree and the project of a directory.

mod links;
mod project;
mod worktrees;

use std::ffi::OsString;
use std::fs;
use std::path::{Path, PathBuf, is_separator};
use std::sync::Arc;
use std::time::{Duration, Instant};

use foldhash::{HashMap, HashSet};

use self::links::LinkCache;
use self::project::ConfiguredProjects;
use self::worktrees::WorktreeCache;
use crate::os::normal_form;
use crate::os::{self, System, files};
use crate::session::{Filter, Place, ProjectFilter, Scope};
use crate::shell::target::{Inside, Target};
use crate::supervisors::orchestrator::Project;

/// Links and working trees seldom change, so they are looked up again only this often.
const CACHE_LIFETIME: Duration = Duration::from_secs(5);

/// Remembers every directory that it has looked at, since sessions share most of their paths.
#[derive(Default)]
pub struct PathResolver {
    projects: ConfiguredProjects,
    links: LinkCache,
    worktrees: WorktreeCache,
    /// The place of each directory, by its path before it was resolved.
    places: HashMap<OsString, Arc<Place>>,
    cleared_at: Option<Instant>,
}

impl PathResolver {
    /// Prepares for a listing with these configured projects, and forgets what may be out of date.
    pub(super) fn refresh(&mut self, projects: &[Project]) {
        let age = self.cleared_at.map(|time| time.elapsed());
        if age.is_none_or(|age| age > CACHE_LIFETIME) {
            *self = Self {
                cleared_at: Some(Instant::now()),
                ..Self::default()
            };
        }
        let projects: ConfiguredProjects = projects
            .iter()
            .map(|project| (self.resolve(&project.path), project.name.clone()))
            .collect();
        if projects != self.projects {
            self.projects = projects;
            self.places.clear();
        }
    }

    /// Looks at many directories on all cores, so that [`Self::place`] then costs almost nothing.
    pub(super) fn preload<'a>(&mut self, directories: impl Iterator<Item = &'a Path>) {
        let distinct: HashSet<_> = directories.map(Path::as_os_str).collect();
        let mut existing = Vec::new();
        for directory in distinct {
            let resolved = self.links.resolve(Path::new(directory));
            if resolved.missing_components == 0 && links::may_look_up(&resolved.path) {
                existing.push(resolved.path);
            }
        }
        self.worktrees.preload(existing);
    }

    /// A directory that has been deleted is in the working tree of its nearest existing ancestor.
    pub fn place(&mut self, directory: &Path) -> Arc<Place> {
        if let Some(known) = self.places.get(directory.as_os_str()) {
            return Arc::clone(known);
        }
        let resolved = self.links.resolve(directory);
        let worktree = match resolved.existing_part() {
            Some(existing) if links::may_look_up(existing) => self.worktrees.find(existing),
            _ => None,
        };
        let place = Arc::new(project::make_place(resolved.path, worktree, &self.projects));
        self.places.insert(directory.into(), Arc::clone(&place));
        place
    }

    /// The places in which a scope looks for peers.
    pub(super) fn peer_places(&mut self, scope: &Scope) -> Vec<Arc<Place>> {
        let Scope::Peers(directories, _) = scope else {
            return Vec::new();
        };
        directories
            .iter()
            .map(|directory| self.place(directory))
            .collect()
    }

    /// A copy of the filter whose paths can be compared with those of a [`Place`].
    pub fn resolve_filter(&mut self, filter: &Filter) -> Filter {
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

    /// The path without links or `..`. The path's last components need not exist.
    pub fn resolve(&mut self, path: &Path) -> PathBuf {
        self.links.resolve(path).path
    }

    /// Like [`Self::resolve`], but a link to a file stands for itself, as it does to git.
    pub fn resolve_keeping_file_link(&mut self, path: &Path) -> PathBuf {
        if path.is_dir() {
            self.resolve(path)
        } else {
            self.resolve_parent(path)
        }
    }

    /// The resolved path that a command is about to write. The target's path must be absolute.
    /// `None` for a file in a directory, whose name is not known.
    pub fn resolve_target(&mut self, target: &Target) -> Option<PathBuf> {
        let path = self.resolve_named_path(target);
        let goes_inside = || ends_with_slash(&target.path) || is_real_directory(&path);
        match &target.inside {
            Inside::Named(name) if goes_inside() => Some(normal_form(path.join(name))),
            Inside::Unknown if goes_inside() => None,
            _ => Some(path),
        }
    }

    /// Like [`Self::resolve_target`], for a command that has already run.
    pub fn resolve_written(&mut self, target: &Target) -> Option<PathBuf> {
        let Inside::Named(name) = &target.inside else {
            return self.resolve_target(target);
        };
        let path = self.resolve_named_path(target);
        let inside = normal_form(path.join(name));
        // After `mv old new`, `new` may be a directory without having been one. So the better
        // proof that `old` went inside it is that `new/old` exists.
        if ends_with_slash(&target.path) || fs::symlink_metadata(&inside).is_ok() {
            Some(inside)
        } else {
            Some(path)
        }
    }

    /// Resolves the path that a command names, such as `b` in `cp a b`.
    fn resolve_named_path(&mut self, target: &Target) -> PathBuf {
        if target.unlinks {
            self.resolve_parent(&target.path)
        } else {
            self.resolve(&target.path)
        }
    }

    /// Resolves all of a path but its last component.
    fn resolve_parent(&mut self, path: &Path) -> PathBuf {
        match (path.parent(), path.file_name()) {
            (Some(parent), Some(name)) => {
                normal_form(with_name_as_on_disk(self.resolve(parent).join(name)))
            }
            _ => self.resolve(path),
        }
    }
}

/// Where the disk ignores letter case, git still knows a file by only one spelling.
fn with_name_as_on_disk(path: PathBuf) -> PathBuf {
    if System::CURRENT != System::Linux && files::is_link(&path).is_ok_and(|is_link| !is_link) {
        return os::as_on_disk(path);
    }
    path
}

fn ends_with_slash(path: &Path) -> bool {
    path.to_string_lossy().ends_with(is_separator)
}

/// A link to a directory does not count.
fn is_real_directory(path: &Path) -> bool {
    fs::symlink_metadata(path).is_ok_and(|metadata| metadata.is_dir())
}
