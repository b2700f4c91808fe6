//! Notices the loss of an edit that can't be played again, since it was made on text that no log has.

use std::path::{Path, PathBuf};
use std::sync::Arc;

use jiff::Timestamp;
use memchr::memmem;

use super::draft::{self, Site, Snapshot};
use super::elsewhere::MAX_NEW_NAMES;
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
        let committed = repository.checked_out(Some(&base), relative, present);
        if committed.as_deref() != present {
            return false;
        }
        let since = time::before(self.time, SKEW);
        let commits = repository.commits_of(relative, since);
        commits.iter().all(|file| *file.commit == base)
            && !self.is_in_a_tip(repository, relative)
            && (present.is_some() || !self.has_moved(repository))
    }

    fn is_in_a_tip(&self, repository: &mut Repository<'_>, relative: &Path) -> bool {
        repository.tips().iter().any(|tip| {
            let file = repository.file_in(Some(tip), relative);
            file.is_some_and(|file| self.is_in(&file))
        })
    }

    /// Whether a file that was never committed lives on under another name.
    fn has_moved(&self, repository: &mut Repository<'_>) -> bool {
        for path in repository.new_files().iter().take(MAX_NEW_NAMES) {
            if let Ok(Some(file)) = Snapshot::of_file(path)
                && self.is_in(&file.bytes)
            {
                return true;
            }
        }
        for added in repository.added_since(time::before(self.time, SKEW), MAX_NEW_NAMES) {
            let file = repository.file_in(Some(&added.commit), &added.path);
            if file.is_some_and(|file| self.is_in(&file)) {
                return true;
            }
        }
        false
    }

    fn is_in(&self, file: &[u8]) -> bool {
        let text = replay::with_line_breaks_of(file, self.text.as_bytes());
        memmem::find(file, &text).is_some()
    }
}
