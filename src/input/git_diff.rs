//! Parses git's output about the contents of commits and of the index.

use std::collections::BTreeSet;
use std::path::PathBuf;

use super::git_patch::{SUBMODULE_MODE, parse_mode};
use super::git_status::{FileState, StatusEntry, records, state_from_letters};
use crate::base::text;
use crate::os::files::path_from_bytes;

/// A path with its mode and the id of its content. For a deleted file, both are all zeros.
#[derive(Debug, PartialEq, Eq, PartialOrd, Ord)]
pub struct FileVersion {
    pub path: PathBuf,
    pub mode: u32,
    pub id: String,
}

pub struct IndexEntry {
    pub version: FileVersion,
    /// The entry is marked `assume-unchanged` or `skip-worktree`, so `git status` ignores the file.
    pub is_unwatched: bool,
}

impl FileVersion {
    pub fn is_submodule(&self) -> bool {
        self.mode == SUBMODULE_MODE
    }
}

/// The record that comes before each file's path in the output of `--raw -z`.
struct RawSummary {
    old_mode: u32,
    mode: u32,
    id: String,
    state: FileState,
}

impl RawSummary {
    /// Parses `:OLD_MODE MODE OLD_ID ID STATUS`.
    fn parse(record: &[u8]) -> Option<Self> {
        let summary = text::lossy(record);
        let fields: Vec<_> = summary.strip_prefix(':')?.split(' ').collect();
        let [old_mode, mode, _old_id, id, status] = fields[..] else {
            return None;
        };
        Some(Self {
            old_mode: parse_mode(old_mode)?,
            mode: parse_mode(mode)?,
            id: id.to_owned(),
            state: state_from_letters(*status.as_bytes().first()?, b'.'),
        })
    }
}

/// The new version of each file in the output of `--raw -z`, which must have no renames. `None` if
/// the output is malformed.
pub fn parse_versions(output: &[u8]) -> Option<BTreeSet<FileVersion>> {
    let mut records = records(output);
    let mut versions = BTreeSet::new();
    while let Some(record) = records.next() {
        let RawSummary { mode, id, .. } = RawSummary::parse(record.trim_ascii_start())?;
        let path = path_from_bytes(records.next()?);
        versions.insert(FileVersion { path, mode, id });
    }
    Some(versions)
}

/// Each file in the output of `--raw -z`, which may have renames. `None` if that is malformed.
pub fn parse_changes(output: &[u8]) -> Option<Vec<StatusEntry>> {
    let mut records = records(output);
    let mut entries = Vec::new();
    while let Some(record) = records.next() {
        let summary = RawSummary::parse(record)?;
        let mut old_path = None;
        if summary.state == FileState::Renamed {
            old_path = Some(path_from_bytes(records.next()?));
        }
        entries.push(StatusEntry {
            old_path,
            state: summary.state,
            is_unstaged: false,
            is_directory: summary.old_mode == SUBMODULE_MODE || summary.mode == SUBMODULE_MODE,
            ..StatusEntry::untracked(path_from_bytes(records.next()?))
        });
    }
    Some(entries)
}

/// For each file in a patch, its change of mode and the lines of its hunks. The line numbers are
/// left out, so the same change at another place in the file compares equal.
pub fn hunks(patch: &[u8]) -> Vec<Vec<u8>> {
    let mut files: Vec<Vec<u8>> = Vec::new();
    let mut is_in_hunk = false;
    for line in patch.split_inclusive(|byte| *byte == b'\n') {
        if line.starts_with(b"diff ") {
            files.push(Vec::new());
            is_in_hunk = false;
        } else if line.starts_with(b"@@") {
            is_in_hunk = true;
        } else if let Some(file) = files.last_mut() {
            let is_hunk_line = is_in_hunk && line != b"\n";
            if is_hunk_line || line.starts_with(b"new mode ") {
                file.extend(line);
            }
        }
    }
    files
}

/// Parses the output of `ls-files --stage -v -z`. `None` if it is malformed.
pub fn parse_index_entries(output: &[u8]) -> Option<Vec<IndexEntry>> {
    records(output).map(parse_index_entry).collect()
}

/// Parses `TAG MODE ID STAGE<tab>PATH`.
fn parse_index_entry(record: &[u8]) -> Option<IndexEntry> {
    let tab = memchr::memchr(b'\t', record)?;
    let fields: Vec<_> = str::from_utf8(&record[..tab]).ok()?.split(' ').collect();
    let [tag, mode, id, _stage] = fields[..] else {
        return None;
    };
    Some(IndexEntry {
        version: FileVersion {
            path: path_from_bytes(&record[tab + 1..]),
            mode: parse_mode(mode)?,
            id: id.to_owned(),
        },
        // `S` stands for `skip-worktree`, and lower case for `assume-unchanged`.
        is_unwatched: matches!(tag, "h" | "s" | "S"),
    })
}
