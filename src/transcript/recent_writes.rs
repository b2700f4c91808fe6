//! The newest write of each file, for a summary.

use foldhash::HashSet;

use super::access::{AccessSource, FileAccess};
use super::join::{Digest, digest};
use super::summary::ShellWrite;
use crate::session::WrittenFile;
use crate::shell::target::Action;

/// How many files count at the most. A loop can name thousands in one command.
pub const MAX_WRITES: usize = 20_000;

/// Takes accesses newest first.
#[derive(Default)]
pub struct RecentWrites {
    pub by_tools: Vec<WrittenFile>,
    pub by_commands: Vec<ShellWrite>,
    /// A write was left out, since there are more than [`MAX_WRITES`].
    pub is_full: bool,
    seen: HashSet<Digest>,
}

impl RecentWrites {
    pub fn take(&mut self, access: FileAccess<'_>) {
        if access.target.action == Action::Read {
            return;
        }
        match access.source {
            AccessSource::Tool if self.is_new(digest(access.target.path.as_os_str())) => {
                self.by_tools.push(WrittenFile {
                    path: access.target.into_owned().path,
                    time: access.period.ended,
                });
            }
            AccessSource::Command { succeeded }
                if self.is_new(digest((&access.target, succeeded))) =>
            {
                self.by_commands.push(ShellWrite {
                    target: access.target.into_owned(),
                    period: access.period,
                    succeeded,
                });
            }
            _ => {}
        }
    }

    fn is_new(&mut self, write: Digest) -> bool {
        if self.seen.len() == MAX_WRITES {
            self.is_full = true;
            return false;
        }
        self.seen.insert(write)
    }
}
