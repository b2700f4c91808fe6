//! What git prints of the contents of commits and of the index.

use std::collections::BTreeSet;
use std::path::PathBuf;

use super::git_status::records;
use crate::base::text;
use crate::os::files::path_from_bytes;

/// A file with one mode and content. Those of a deleted file are zeros.
#[derive(Debug, PartialEq, Eq, PartialOrd, Ord)]
pub struct FileVersion {
    pub path: PathBuf,
    pub mode: String,
    pub id: String,
}

pub struct IndexEntry {
    pub version: FileVersion,
    /// It is marked `assume-unchanged` or `skip-worktree`, so `git status` doesn't look at the file.
    pub is_unwatched: bool,
}

impl FileVersion {
    pub fn is_submodule(&self) -> bool {
        self.mode == "160000"
    }
}

/// The new versions in the output of `--raw -z`, without renames. `None` if it is something else.
pub fn versions(output: &[u8]) -> Option<BTreeSet<FileVersion>> {
    let mut records = records(output);
    let mut versions = BTreeSet::new();
    while let Some(record) = records.next() {
        let record = text::lossy(record);
        let fields: Vec<_> = record.trim_start().strip_prefix(':')?.split(' ').collect();
        let [_old_mode, mode, _old_id, id, _status] = fields[..] else {
            return None;
        };
        versions.insert(FileVersion {
            path: path_from_bytes(records.next()?),
            mode: mode.to_owned(),
            id: id.to_owned(),
        });
    }
    Some(versions)
}

/// The lines of each file's hunks in a patch, without the line numbers, and its change of mode.
pub fn hunks(patch: &[u8]) -> Vec<Vec<u8>> {
    let mut files: Vec<Vec<u8>> = Vec::new();
    let mut is_in_hunk = false;
    for line in patch.split_inclusive(|byte| *byte == b'\n') {
        if line.starts_with(b"diff ") {
            files.push(Vec::new());
            is_in_hunk = false;
        } else if line.starts_with(b"@@") {
            is_in_hunk = true;
        } else if (is_in_hunk && line != b"\n" || line.starts_with(b"new mode "))
            && let Some(file) = files.last_mut()
        {
            file.extend(line);
        }
    }
    files
}

/// Parses `ls-files --stage -v -z`. `None` if it is something else.
pub fn index_entries(output: &[u8]) -> Option<Vec<IndexEntry>> {
    let entry = |record: &[u8]| {
        let tab = memchr::memchr(b'\t', record)?;
        let fields: Vec<_> = str::from_utf8(&record[..tab]).ok()?.split(' ').collect();
        let [tag, mode, id, _stage] = fields[..] else {
            return None;
        };
        let version = FileVersion {
            path: path_from_bytes(&record[tab + 1..]),
            mode: mode.to_owned(),
            id: id.to_owned(),
        };
        Some(IndexEntry {
            version,
            is_unwatched: matches!(tag, "h" | "s" | "S"),
        })
    };
    records(output).map(entry).collect()
}
