//! Finds the recent logs in a folder that may hold thousands of old ones.

use std::ffi::OsString;
use std::path::{Path, PathBuf};

use jiff::{SignedDuration, Timestamp};

use crate::base::cache::Cache;
use crate::base::rescan::RescanSchedule;
use crate::input::Fault;
use crate::input::file::{self, Stamp};

/// A folder that changed this recently may change again within the same tick of the file system's clock.
const SETTLED: SignedDuration = SignedDuration::from_secs(1);

#[derive(Default)]
pub struct Folders(Cache<PathBuf, Folder>);

#[derive(Default)]
struct Folder {
    /// The folder as it was when its names were listed, if it had settled by then.
    listed: Option<Stamp>,
    schedule: RescanSchedule<OsString>,
}

impl Folders {
    /// The `.jsonl` files in `directory` that were written at or after `since`, in the order of their names.
    pub fn logs_since(&self, directory: &Path, since: Timestamp) -> Result<Vec<PathBuf>, Fault> {
        self.0
            .with(directory.to_owned(), Folder::default, |folder| {
                folder.logs_since(directory, since)
            })
    }
}

impl Folder {
    fn logs_since(&mut self, directory: &Path, since: Timestamp) -> Result<Vec<PathBuf>, Fault> {
        let stamp = Stamp::at(directory)?;
        if self.listed != Some(stamp) {
            let is_settled = stamp
                .modified
                .is_some_and(|time| Timestamp::now().duration_since(time) > SETTLED);
            let mut names = file::names(directory)?;
            names.retain(|name| name.as_encoded_bytes().ends_with(b".jsonl"));
            self.schedule.fill(names);
            self.listed = is_settled.then_some(stamp);
        }
        Ok(self.schedule.run(|name| {
            let path = directory.join(name);
            file::is_recent(path.metadata(), since).then_some(path)
        }))
    }
}
