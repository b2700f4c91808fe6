//! Decides which project a directory belongs to.

use std::path::{Path, PathBuf};
use std::sync::Arc;

use foldhash::HashMap;

use crate::base::text;
use crate::input::git::Worktree;
use crate::session::Place;

/// The names of the orchestrator's projects, by their resolved paths.
pub type ConfiguredProjects = HashMap<PathBuf, String>;

/// A directory belongs to the configured project that contains it, or else to its repository.
/// Outside git it is a project of its own.
pub fn make_place(
    directory: PathBuf,
    worktree: Option<Arc<Worktree>>,
    projects: &ConfiguredProjects,
) -> Place {
    let configured = find_configured(&directory, worktree.as_deref(), projects);
    let (project, project_root) = match (configured, &worktree) {
        (Some((root, name)), _) => (Some(name.clone()), root.clone()),
        (None, Some(worktree)) => (repository_name(worktree), worktree.repository.clone()),
        (None, None) => (text::clean_file_name(&directory), directory.clone()),
    };
    Place {
        directory,
        worktree,
        project,
        project_root,
    }
}

/// The root and the name of the innermost configured project that contains a directory.
fn find_configured<'a>(
    directory: &Path,
    worktree: Option<&Worktree>,
    projects: &'a ConfiguredProjects,
) -> Option<(&'a PathBuf, &'a String)> {
    if projects.is_empty() {
        return None;
    }
    // A linked worktree may be anywhere, so its counterpart in the repository counts too.
    let counterpart = worktree.and_then(|worktree| counterpart_in_repository(directory, worktree));
    let above_counterpart = counterpart.iter().flat_map(|path| path.ancestors());
    above_counterpart
        .chain(directory.ancestors())
        .filter_map(|path| projects.get_key_value(path))
        .max_by_key(|(root, _)| root.as_os_str().len())
}

fn counterpart_in_repository(directory: &Path, worktree: &Worktree) -> Option<PathBuf> {
    let relative = directory.strip_prefix(&worktree.root).ok()?;
    Some(worktree.repository.join(relative))
}

fn repository_name(worktree: &Worktree) -> Option<String> {
    let name = text::clean_file_name(&worktree.repository)?;
    let is_bare = worktree.repository == worktree.common_dir;
    match name.strip_suffix(".git") {
        Some(stem) if is_bare => Some(stem.to_owned()),
        _ => Some(name),
    }
}
