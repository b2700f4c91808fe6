//! Resolves the links in paths, and reads each directory entry only once.

use std::ffi::OsString;
use std::path::{Component, Path, PathBuf};

use foldhash::HashMap;

use crate::input::file;
use crate::os::{self, drives, files};

/// No real path is longer.
const MAX_PATH: usize = 4096;

/// A path without links or `..`, in the normal Unicode form.
#[derive(Clone, Default)]
pub struct ResolvedPath {
    pub path: PathBuf,
    /// How many components at the end of the path do not exist.
    pub missing_components: usize,
}

impl ResolvedPath {
    /// The path without its missing components.
    pub fn existing_part(&self) -> Option<&Path> {
        self.path.ancestors().nth(self.missing_components)
    }
}

#[derive(Default)]
pub struct LinkCache {
    /// The real path of each entry that has been read. `None` if there is no such entry.
    entries: HashMap<OsString, Option<PathBuf>>,
    /// The directory of each path so far, as it was given. Most paths share theirs with others.
    directories: HashMap<OsString, ResolvedPath>,
}

impl LinkCache {
    /// The components after one that is missing are not looked up.
    pub fn resolve(&mut self, path: &Path) -> ResolvedPath {
        let path = &*drives::locate(path);
        if !may_look_up(path) {
            return ResolvedPath {
                path: path.components().collect(),
                missing_components: 0,
            };
        }
        let mut components = path.components();
        let last = components.next_back();
        let mut resolved = self.resolve_directory(components.as_path());
        if let Some(last) = last {
            self.step(&mut resolved, last);
        }
        resolved.path = os::normal_form(resolved.path);
        resolved
    }

    fn resolve_directory(&mut self, directory: &Path) -> ResolvedPath {
        if let Some(known) = self.directories.get(directory.as_os_str()) {
            return known.clone();
        }
        let mut resolved = ResolvedPath::default();
        for component in directory.components() {
            self.step(&mut resolved, component);
        }
        self.directories.insert(directory.into(), resolved.clone());
        resolved
    }

    fn step(&mut self, resolved: &mut ResolvedPath, component: Component<'_>) {
        if component == Component::ParentDir {
            resolved.path.pop();
            resolved.missing_components = resolved.missing_components.saturating_sub(1);
            return;
        }
        resolved.path.push(component);
        if resolved.missing_components > 0 {
            resolved.missing_components += 1;
        } else if matches!(component, Component::Normal(_)) {
            match self.real_path(&resolved.path) {
                Some(real) => resolved.path.clone_from(real),
                None => resolved.missing_components = 1,
            }
        }
    }

    /// The directory of `entry` must be resolved already.
    fn real_path(&mut self, entry: &Path) -> Option<&PathBuf> {
        if !self.entries.contains_key(entry.as_os_str()) {
            self.entries.insert(entry.into(), read_real_path(entry));
        }
        self.entries[entry.as_os_str()].as_ref()
    }
}

fn read_real_path(entry: &Path) -> Option<PathBuf> {
    let real = if files::is_link(entry).ok()? {
        file::resolve(entry)
    } else {
        entry.to_owned()
    };
    Some(os::as_on_disk(real))
}

/// Whether the file system can say anything true about a path. A relative path in an agent's file
/// is not relative to anything here. Under `/proc`, a container's root reads as a link to ours.
pub fn may_look_up(path: &Path) -> bool {
    path.is_absolute()
        && path.as_os_str().len() <= MAX_PATH
        && !path.starts_with("/proc")
        && !files::is_device(path)
}
