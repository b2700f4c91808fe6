//! The lock that a process holds for each thread that it hosts.

use std::path::Path;

use crate::base::text;

pub const LOCKS: &str = "thread-writer-locks";

/// One thread's lock file.
pub struct Lock<'a> {
    pub path: &'a Path,
    pub home: &'a Path,
    pub id: String,
}

impl<'a> Lock<'a> {
    pub fn at(path: &'a Path) -> Option<Self> {
        let directory = path
            .parent()
            .filter(|directory| directory.ends_with(LOCKS))?;
        // `.coordination.lock` is no thread.
        let id = path
            .file_name()?
            .to_str()?
            .strip_suffix(".lock")
            .filter(|id| !id.starts_with('.'))?;
        Some(Self {
            path,
            home: directory.parent()?,
            id: text::clean(id)?,
        })
    }
}

pub fn is_in_locks_folder(path: &Path) -> bool {
    path.parent()
        .is_some_and(|folder| folder.ends_with(LOCKS))
}
