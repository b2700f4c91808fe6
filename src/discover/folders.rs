//! Finds the recent logs in a folder that may hold thousands of old ones.

use std::ffi::OsString;
use std::path::{Path, PathBuf};

use jiff::{SignedDuration, Timestamp};

use crate::base::cache::Cache;
use crate::base::rescan::RescanSchedule;
use crate::input::Fault;
use crate::input::file::{self, Stamp};

/// A folder that changed more recently than this may change again within the same tick of the
/// file system's clock, and its stamp would not show that.
const SETTLING_TIME: SignedDuration = SignedDuration::from_secs(1);

/// The names in each folder of logs, kept from one listing to the next.
#[derive(Default)]
pub struct LogFolders(Cache<PathBuf, LogFolder>);

#[derive(Default)]
struct LogFolder {
    /// The folder's stamp when its names were listed. `None` if they must be listed again.
    listed_stamp: Option<Stamp>,
    names: RescanSchedule<OsString>,
}

impl LogFolders {
    /// The `.jsonl` files in `directory` that were written at or after `since`, sorted by name.
    pub fn logs_since(&self, directory: &Path, since: Timestamp) -> Result<Vec<PathBuf>, Fault> {
        let key = directory.to_owned();
        self.0.with_entry(key, LogFolder::default, |folder| {
            folder.refresh_names(directory)?;
            Ok(folder.recent_logs(directory, since))
        })
    }
}

impl LogFolder {
    /// Lists the folder, unless it is known not to have changed.
    fn refresh_names(&mut self, directory: &Path) -> Result<(), Fault> {
        let stamp = Stamp::at(directory)?;
        if self.listed_stamp == Some(stamp) {
            return Ok(());
        }
        let has_settled = stamp
            .modified
            .is_some_and(|time| Timestamp::now().duration_since(time) > SETTLING_TIME);
        let mut names = file::names(directory)?;
        names.retain(|name| name.as_encoded_bytes().ends_with(b".jsonl"));
        self.names.set_keys(names);
        self.listed_stamp = has_settled.then_some(stamp);
        Ok(())
    }

    fn recent_logs(&mut self, directory: &Path, since: Timestamp) -> Vec<PathBuf> {
        self.names.run(|name| {
            let path = directory.join(name);
            file::is_recent(path.metadata(), since).then_some(path)
        })
    }
}
