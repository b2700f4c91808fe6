//! Finds the working tree and the project of a directory.

use std::ffi::OsString;
use std::fs;
use std::io::ErrorKind;
use std::path::{Component, Path, PathBuf};
use std::sync::Arc;
use std::time::{Duration, Instant};

use foldhash::{HashMap, HashSet};

use crate::base::{parallel, text};
use crate::input::file;
use crate::input::git::{self, Discovery, Worktree};
use crate::input::script::target::Target;
use crate::input::script::word::is_known;
use crate::os;
use crate::session::{Filter, Place, ProjectFilter, Scope};
use crate::supervisors::orchestrator::Project;

/// No real path is longer.
const MAX_PATH: usize = 4096;
/// Links and working trees seldom change, so they are looked up again only this often.
const LIFETIME: Duration = Duration::from_secs(5);

/// Remembers every directory that it has looked at, since sessions share most of their paths.
#[derive(Default)]
pub struct PathResolver {
    /// The name of the configured project at each path.
    projects: HashMap<PathBuf, String>,
    /// Where each entry of a real directory leads. `None` if there is no such entry.
    entries: HashMap<OsString, Option<PathBuf>>,
    worktrees: HashMap<OsString, Option<Arc<Worktree>>>,
    places: HashMap<OsString, Arc<Place>>,
    filled_since: Option<Instant>,
}

impl PathResolver {
    /// Prepares for a listing with these configured projects.
    pub(super) fn refresh(&mut self, projects: &[Project]) {
        if self
            .filled_since
            .is_none_or(|since| since.elapsed() > LIFETIME)
        {
            *self = Self {
                filled_since: Some(Instant::now()),
                ..Self::default()
            };
        }
        let projects = projects
            .iter()
            .map(|project| (self.resolve(&project.path), project.name.clone()))
            .collect();
        if projects != self.projects {
            self.projects = projects;
            self.places.clear();
        }
    }

    /// The places that peers are looked for in.
    pub(super) fn places_of(&mut self, scope: &Scope) -> Vec<Arc<Place>> {
        let Scope::Peers(directories, _) = scope else {
            return Vec::new();
        };
        directories
            .iter()
            .map(|directory| self.place(directory))
            .collect()
    }

    /// The filter with its paths as sessions' places have them.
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

    /// Looks at many directories on all cores, so that their places then cost next to nothing.
    pub(super) fn explore<'a>(&mut self, directories: impl Iterator<Item = &'a Path>) {
        let distinct: HashSet<_> = directories.map(Path::as_os_str).collect();
        let followed = distinct
            .into_iter()
            .map(|directory| self.follow(directory.as_ref()));
        let mut unseen: Vec<_> = followed
            .filter(|(_, missing)| *missing == 0)
            .map(|(real, _)| real)
            .collect();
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
        let (real, missing) = self.follow(directory);
        let existing = real
            .ancestors()
            .nth(missing)
            .filter(|existing| is_usable(existing));
        let worktree = existing.and_then(|existing| self.worktree(existing));
        let place = Arc::new(locate(real, worktree, &self.projects));
        self.places.insert(directory.into(), Arc::clone(&place));
        place
    }

    /// The path without links or `..`. Its last parts need not exist.
    pub fn resolve(&mut self, path: &Path) -> PathBuf {
        self.follow(path).0
    }

    /// Like [`Self::resolve`], but a link to a file stands for itself, as it does to git.
    pub fn resolve_link(&mut self, path: &Path) -> PathBuf {
        self.resolve_target(&Target {
            path: path.to_owned(),
            unlinks: !path.is_dir(),
            ..Target::default()
        })
    }

    /// The resolved path, and how many of its last parts do not exist. Those are neither looked up nor remembered.
    fn follow(&mut self, path: &Path) -> (PathBuf, usize) {
        if !is_usable(path) {
            return (path.components().collect(), 0);
        }
        let (mut real, mut missing) = (PathBuf::with_capacity(path.as_os_str().len()), 0usize);
        for part in path.components() {
            if part == Component::ParentDir {
                real.pop();
                missing = missing.saturating_sub(1);
                continue;
            }
            real.push(part);
            if missing > 0 {
                missing += 1;
            } else if part != Component::RootDir {
                if !self.entries.contains_key(real.as_os_str()) {
                    self.entries.insert(real.clone().into(), look_up(&real));
                }
                match &self.entries[real.as_os_str()] {
                    Some(target) => real.clone_from(target),
                    None => missing = 1,
                }
            }
        }
        (real, missing)
    }

    /// The resolved path that a command is about to write. The target's own path must be absolute.
    pub fn resolve_target(&mut self, target: &Target) -> PathBuf {
        self.destination(target, |path, _| {
            fs::symlink_metadata(path).is_ok_and(|found| found.is_dir())
        })
    }

    /// The resolved path that a command has written. After `mv old new`, `new` may be a directory without having been one.
    pub fn resolve_written(&mut self, target: &Target) -> PathBuf {
        self.destination(target, |path, entry| {
            if is_known(entry) {
                fs::symlink_metadata(entry).is_ok()
            } else {
                path.is_dir()
            }
        })
    }

    fn destination(&mut self, target: &Target, goes_inside: fn(&Path, &Path) -> bool) -> PathBuf {
        let path = match (target.path.parent(), target.path.file_name()) {
            (Some(parent), Some(name)) if target.unlinks => self.resolve(parent).join(name),
            _ => self.resolve(&target.path),
        };
        let Some(entry) = target.entry.as_ref().map(|entry| path.join(entry)) else {
            return path;
        };
        let has_slash = target.path.as_os_str().as_encoded_bytes().ends_with(b"/");
        if has_slash || goes_inside(&path, &entry) {
            entry
        } else {
            path
        }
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

/// Where an entry of a real directory leads, if it is there.
fn look_up(entry: &Path) -> Option<PathBuf> {
    match fs::read_link(entry) {
        Ok(_) => Some(os::as_on_disk(file::resolve(entry))),
        Err(error) if error.kind() == ErrorKind::InvalidInput => {
            Some(os::as_on_disk(entry.to_owned()))
        }
        Err(_) => None,
    }
}

/// A relative path in an agent's file is not relative to anything here, and a container's root reads as a link to ours.
fn is_usable(path: &Path) -> bool {
    path.is_absolute() && path.as_os_str().len() <= MAX_PATH && !path.starts_with("/proc")
}

fn locate(
    directory: PathBuf,
    worktree: Option<Arc<Worktree>>,
    projects: &HashMap<PathBuf, String>,
) -> Place {
    // A linked worktree may be anywhere, and belongs where the same directory of its repository does.
    let in_repository = worktree
        .as_ref()
        .filter(|_| !projects.is_empty())
        .and_then(|worktree| {
            Some(
                worktree
                    .repository
                    .join(directory.strip_prefix(&worktree.root).ok()?),
            )
        });
    let above = in_repository
        .iter()
        .chain([&directory])
        .filter(|_| !projects.is_empty())
        .flat_map(|path| path.ancestors());
    let configured = above
        .filter_map(|path| projects.get_key_value(path))
        .max_by_key(|(path, _)| path.as_os_str().len());
    let (project, project_root) = match (configured, &worktree) {
        (Some((path, name)), _) => (Some(name.clone()), path.clone()),
        (None, Some(worktree)) => (repository_name(worktree), worktree.repository.clone()),
        (None, None) => (text::last_part(&directory), directory.clone()),
    };
    Place {
        directory,
        worktree,
        project,
        project_root,
    }
}

fn repository_name(worktree: &Worktree) -> Option<String> {
    let name = text::last_part(&worktree.repository)?;
    let bare_name = name
        .strip_suffix(".git")
        .filter(|_| worktree.repository == worktree.common_dir);
    Some(bare_name.map(String::from).unwrap_or(name))
}
