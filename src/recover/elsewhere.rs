//! Looks for a draft's vanished work in later drafts, commits, stashes and renamed files.

use std::path::{Path, PathBuf};

use jiff::SignedDuration;

use super::draft::{self, Draft, Sequel, Snapshot, Source, bytes};
use super::repository::{Repository, SKEW};
use super::vanished::{self, Vanished, Work};
use crate::base::time;
use crate::copies::Store;

/// A file that is gone is looked for under this many new names in the tree, and as many in commits.
pub const MAX_NEW_NAMES: usize = 200;
/// The kernel stamps files by a clock that lags a little.
const STAMP_LAG: SignedDuration = SignedDuration::from_millis(12);

pub struct Elsewhere<'a, 'g> {
    pub path: &'a Path,
    pub draft: &'a Draft,
    /// The file in the draft's commit, and in the draft.
    pub texts: [Option<&'a [u8]>; 2],
    pub store: Option<&'a Store>,
    pub repository: &'a mut Repository<'g>,
}

impl Elsewhere<'_, '_> {
    /// Leaves only the work that is in neither the file, a `later` copy, a commit nor a stash.
    pub fn keep_only_missing(&mut self, vanished: &mut Vanished, later: &[Draft]) {
        let copies = later.iter().filter(|draft| draft.source == Source::Copy);
        let copies = copies.map(|draft| draft.load(self.store));
        for other in [Snapshot::of_file(self.path)]
            .into_iter()
            .chain(copies)
            .flatten()
        {
            for piece in self.found_in(bytes(other.as_ref()), vanished) {
                vanished.fates.remove(&piece);
            }
            if vanished.fates.is_empty() {
                return;
            }
        }
        self.set_aside_committed(vanished);
        self.set_aside_tips(vanished);
    }

    fn set_aside_committed(&mut self, vanished: &mut Vanished) {
        let relative = self.draft.site.relative(self.path);
        let since = time::before(self.draft.written_at, SKEW);
        let head = match &self.draft.sequel {
            Sequel::Clean(_, head) => head.as_deref(),
            Sequel::Next => None,
        };
        for file in self.repository.commits_of(relative, since) {
            let other = self.committed(&file.commit);
            let found = self.found_in(other.as_deref(), vanished);
            // One call may make a commit and throw it away, and nobody has then seen that commit.
            if !found.is_empty()
                && (self.draft.source == Source::Log
                    || self.repository.is_reachable(&file.commit, head))
            {
                for piece in found {
                    vanished.fates.remove(&piece);
                }
            }
            if vanished.fates.is_empty() {
                return;
            }
        }
    }

    fn set_aside_tips(&mut self, vanished: &mut Vanished) {
        if vanished.fates.is_empty() {
            return;
        }
        for tip in self.repository.tips() {
            let other = self.committed(&tip);
            // A stash's third parent has only its untracked files, and so shows no deletion.
            let is_stashed_deletion = self.texts[1].is_none() && !tip.ends_with("^3");
            if other.is_some() || is_stashed_deletion {
                for piece in self.found_in(other.as_deref(), vanished) {
                    vanished.fates.remove(&piece);
                }
            }
        }
    }

    fn committed(&mut self, commit: &str) -> Option<Vec<u8>> {
        let relative = self.draft.site.relative(self.path);
        self.repository
            .checked_out(Some(commit), relative, self.texts[1])
    }

    /// The pieces of vanished work that another text has.
    fn found_in(&self, other: Option<&[u8]>, vanished: &Vanished) -> Vec<Work> {
        let missing = vanished::between(self.texts[0], self.texts[1], other).fates;
        if missing.contains_key(&Work::Whole) {
            return Vec::new();
        }
        let pieces = vanished.fates.keys().copied();
        pieces
            .filter(|piece| !missing.contains_key(piece))
            .collect()
    }

    /// Whether a file that is gone lives on under another name.
    pub fn has_moved(&mut self) -> bool {
        let Some(text) = self.texts[1].filter(|text| !text.is_empty()) else {
            return false;
        };
        for other in self.likely_new_names().iter().take(MAX_NEW_NAMES) {
            if let Ok(Some(other)) = Snapshot::of_file(other)
                && vanished::has_most_lines(text, &other.bytes)
            {
                return true;
            }
        }
        let since = time::before(self.draft.seen_at, SKEW);
        for file in self.repository.added_since(since, MAX_NEW_NAMES) {
            if file.path != self.draft.site.relative(self.path)
                && let Some(other) = self.repository.file_in(Some(&file.commit), &file.path)
                && vanished::has_most_lines(text, &other)
            {
                return true;
            }
        }
        false
    }

    /// A rename gives a file a new time of change, so the nearest after the draft come first. One
    /// that has moved with its directory keeps its time, and its name.
    fn likely_new_names(&mut self) -> Vec<PathBuf> {
        let since = time::before(self.draft.seen_at, STAMP_LAG);
        let mut dated = Vec::new();
        for other in self.repository.new_files() {
            if let Some(time) = draft::write_time(other)
                && (time >= since || other.file_name() == self.path.file_name())
            {
                dated.push((time, other.clone()));
            }
        }
        dated.sort();
        dated.into_iter().map(|(_, other)| other).collect()
    }
}
