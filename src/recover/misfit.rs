//! Notices the loss of an edit that can't be played again, since it was made on text that no log has.

use std::path::{Path, PathBuf};
use std::sync::Arc;

use jiff::Timestamp;
use memchr::memmem;

use super::draft::{self, Site, Snapshot};
use super::replay;
use super::repository::{Repository, SKEW};
use crate::base::time;

/// The last edit of a file that fits neither its draft nor its commit.
pub struct Misfit {
    pub path: PathBuf,
    pub site: Arc<Site>,
    /// What the edit put in.
    pub text: String,
    pub time: Timestamp,
}

impl Misfit {
    /// A formatter may have changed the edit's text, so its absence proves little. The edit is lost
    /// only if the file is just as it was committed before, and no commit or stash has it.
    pub fn is_lost(&self, repository: &mut Repository<'_>) -> bool {
        let Ok(present) = Snapshot::of_file(&self.path) else {
            return false;
        };
        let present = draft::bytes(present.as_ref());
        let relative = self.site.relative(&self.path);
        let base = repository.head_at(self.time);
        if repository
            .checked_out(Some(&base), relative, present)
            .as_deref()
            != present
        {
            return false;
        }
        let since = time::before(self.time, SKEW);
        let commits = repository.commits_of(relative, since);
        commits.iter().all(|file| *file.commit == base) && !self.is_in_a_tip(repository, relative)
    }

    fn is_in_a_tip(&self, repository: &mut Repository<'_>, relative: &Path) -> bool {
        for tip in repository.tips() {
            if let Some(file) = repository.file_in(Some(&tip), relative) {
                let text = replay::with_line_breaks_of(&file, self.text.as_bytes());
                if memmem::find(&file, &text).is_some() {
                    return true;
                }
            }
        }
        false
    }
}
