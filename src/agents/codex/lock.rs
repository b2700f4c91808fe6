//! The lock that a process holds for each thread that it runs.

use std::path::Path;

use crate::base::text;

pub const LOCKS_FOLDER: &str = "thread-writer-locks";

/// A thread's lock file, `<home>/thread-writer-locks/<id>.lock`.
pub struct ThreadLock<'a> {
    pub path: &'a Path,
    pub home: &'a Path,
    pub id: String,
}

impl<'a> ThreadLock<'a> {
    /// Takes the path of a thread's lock apart. The file is not read.
    pub fn parse(path: &'a Path) -> Option<Self> {
        if !is_in_locks_folder(path) {
            return None;
        }
        let id = path.file_name()?.to_str()?.strip_suffix(".lock")?;
        // `.coordination.lock` belongs to no thread.
        if id.starts_with('.') {
            return None;
        }
        Some(Self {
            path,
            home: path.parent()?.parent()?,
            id: text::clean(id)?,
        })
    }
}

pub fn is_in_locks_folder(path: &Path) -> bool {
    path.parent()
        .is_some_and(|folder| folder.ends_with(LOCKS_FOLDER))
}
