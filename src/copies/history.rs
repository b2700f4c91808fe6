//! Folds a journal's records into the versions that its files have had.

use std::collections::BTreeMap;
use std::mem;
use std::sync::Arc;

use jiff::Timestamp;

use super::record::{Record, SavedFile, StoredPath};

/// The contents that a file had in one copy, or in several in a row.
#[derive(Clone, Debug)]
pub struct SavedVersion {
    pub file: SavedFile,
    /// When the file got these contents.
    pub written_at: Timestamp,
    /// The last record in which the file had these contents, without its lists of files.
    pub last: Arc<Record>,
    /// The record after that, if there is one.
    pub next: Option<Arc<Record>>,
    /// That record has the file with other contents.
    pub is_replaced: bool,
}

#[derive(Default)]
pub struct History {
    /// The files of the newest copy, each with the time at which it first had its contents.
    current: BTreeMap<StoredPath, (SavedFile, Timestamp)>,
    last: Arc<Record>,
}

impl History {
    pub fn file(&self, path: &StoredPath) -> Option<&SavedFile> {
        self.current.get(path).map(|(file, _)| file)
    }

    pub fn paths(&self) -> impl Iterator<Item = &StoredPath> {
        self.current.keys()
    }

    /// Takes the next record, and returns the versions that end with it.
    pub fn take(&mut self, mut record: Record) -> Vec<SavedVersion> {
        let files = mem::take(&mut record.files);
        let mut ended = Vec::new();
        for path in mem::take(&mut record.gone) {
            ended.extend(self.current.remove(&path));
        }
        let mut unlisted = BTreeMap::new();
        if record.tree.is_some() {
            mem::swap(&mut unlisted, &mut self.current);
        }
        for file in files {
            let mut written_at = write_time(&file, record.time());
            match unlisted
                .remove(&file.path)
                .or_else(|| self.current.remove(&file.path))
            {
                Some((earlier, time)) if is_same(&earlier, &file) => written_at = time,
                earlier => ended.extend(earlier),
            }
            self.current.insert(file.path.clone(), (file, written_at));
        }
        ended.extend(unlisted.into_values());

        let last = mem::replace(&mut self.last, Arc::new(record));
        let version = |(file, written_at): (SavedFile, _)| SavedVersion {
            is_replaced: self.current.contains_key(&file.path),
            file,
            written_at,
            last: Arc::clone(&last),
            next: Some(Arc::clone(&self.last)),
        };
        ended.into_iter().map(version).collect()
    }

    /// The versions in the newest copy.
    pub fn current_versions(&self) -> impl Iterator<Item = SavedVersion> {
        self.current
            .values()
            .map(|(file, written_at)| SavedVersion {
                file: file.clone(),
                written_at: *written_at,
                last: Arc::clone(&self.last),
                next: None,
                is_replaced: false,
            })
    }
}

fn is_same(one: &SavedFile, other: &SavedFile) -> bool {
    one.sha256 == other.sha256 && one.stamp.mode == other.stamp.mode
}

/// A deleted file has no time of its own, and another machine's clock may be ahead.
fn write_time(file: &SavedFile, seen_at: Timestamp) -> Timestamp {
    match Timestamp::from_microsecond(file.stamp.changed) {
        Ok(changed) if file.sha256.is_some() => changed.min(seen_at),
        _ => seen_at,
    }
}
