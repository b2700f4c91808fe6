//! A tree's journal. Each of its parts begins with all files, so that old parts can go whole.

use std::fs;
use std::io::Read;
use std::path::{Path, PathBuf};

use jiff::Timestamp;

use super::history::{History, SavedVersion};
use super::record::{Record, Tree};
use super::store::{self, Store};
use crate::base::error::Warning;
use crate::base::path::spelled;
use crate::input::Fault;
use crate::input::file::{self, MIB};

const EXTENSION: &str = ".jsonl";
/// Each hook reads the newest part, so a part ends once this many bytes have been added to it.
const MAX_GROWTH: usize = 128 << 10;
/// No part that a hook has written is larger.
const MAX_PART: u64 = 64 * MIB;

pub struct Journal {
    directory: PathBuf,
}

/// The newest part of a journal.
#[derive(Default)]
pub(super) struct Newest {
    pub history: History,
    /// `None` if the next record must begin a new part.
    pub open_part: Option<PathBuf>,
}

impl Journal {
    pub(super) fn of(store: &Store, root: &Path) -> Self {
        let name = store::name_for(spelled(root).as_os_str().as_encoded_bytes());
        Self {
            directory: store.path("trees").join(name),
        }
    }

    /// The journals of all trees, each with its tree.
    pub fn all(store: &Store) -> Result<Vec<(Self, Tree)>, Warning> {
        let folder = store.path("trees");
        let directories =
            file::children(&folder, |_| true).map_err(|fault| Warning::new(&folder, fault))?;
        let mut all = Vec::new();
        for directory in directories {
            let journal = Self { directory };
            let first_record =
                |(_, path): &(_, PathBuf)| Record::parse_all(&read(path).ok()?).next();
            let parts = journal.parts();
            let tree = parts.iter().rev().find_map(|part| first_record(part)?.tree);
            all.extend(tree.map(|tree| (journal, tree)));
        }
        Ok(all)
    }

    /// Each part with the time at which it began, oldest first.
    fn parts(&self) -> Vec<(Timestamp, PathBuf)> {
        let paths = file::children(&self.directory, |name| name.ends_with(EXTENSION));
        let mut parts = Vec::new();
        for path in paths.unwrap_or_default() {
            parts.extend(start_of(&path).map(|start| (start, path)));
        }
        parts.sort();
        parts
    }

    pub(super) fn new_part(&self, now: Timestamp) -> PathBuf {
        // Hooks in different containers may have the same pid, and so the time is exact too.
        let unique = format!(
            "{}-{}",
            std::process::id(),
            Timestamp::now().subsec_nanosecond()
        );
        self.directory
            .join(format!("{}-{unique}{EXTENSION}", now.as_millisecond()))
    }

    pub(super) fn newest(&self, store: &Store) -> Newest {
        // A part from the future is left from before the clock was set back.
        let is_past =
            |(start, _): &(Timestamp, _)| start.duration_since(store.now) < store.period();
        let Some((start, path)) = self.parts().into_iter().rfind(is_past) else {
            return Newest::default();
        };
        let bytes = read(&path).unwrap_or_default();
        let mut newest = Newest::default();
        let mut is_whole = false;
        for record in Record::parse_all(&bytes) {
            is_whole |= record.tree.is_some();
            newest.history.take(record);
        }
        let added = bytes
            .splitn(3, |byte| *byte == b'\n')
            .nth(2)
            .unwrap_or_default();
        if is_whole && added.len() < MAX_GROWTH && store.now.duration_since(start) < store.period()
        {
            newest.open_part = Some(path);
        }
        newest
    }

    /// The versions that were last seen at or after `since`, or that are in the newest copy.
    pub fn versions(&self, since: Timestamp, warnings: &mut Vec<Warning>) -> Vec<SavedVersion> {
        let parts = self.parts();
        let mut history = History::default();
        let mut versions = Vec::new();
        for (index, (_, path)) in parts.iter().enumerate() {
            if index + 1 < parts.len() && !file::is_recent(fs::metadata(path), since) {
                continue;
            }
            match read(path) {
                Ok(bytes) => versions
                    .extend(Record::parse_all(&bytes).flat_map(|record| history.take(record))),
                Err(fault) => warnings.extend(fault.warning(path)),
            }
        }
        versions.retain(|version| version.last.time() >= since);
        versions.extend(history.current_versions());
        versions
    }
}

fn start_of(part: &Path) -> Option<Timestamp> {
    let (millis, _) = part.file_name()?.to_str()?.split_once('-')?;
    Timestamp::from_millisecond(millis.parse().ok()?).ok()
}

fn read(part: &Path) -> Result<Vec<u8>, Fault> {
    let (file, _) = file::open(part)?;
    let mut bytes = Vec::new();
    file.take(MAX_PART).read_to_end(&mut bytes)?;
    Ok(bytes)
}
