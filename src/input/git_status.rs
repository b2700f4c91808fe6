//! What `git status` and `git log` print.

use std::collections::HashMap;
use std::path::PathBuf;

use jiff::Timestamp;

use crate::base::vocabulary::vocabulary;
use crate::os::files;

vocabulary! {
    pub enum FileState {
        Modified = "modified", "it differs from the last commit";
        Added = "added", "it is new, and git knows of it";
        Deleted = "deleted", "it is gone";
        Renamed = "renamed", "it is staged under a new name";
        Untracked = "untracked", "it is new, and git doesn't know of it";
        Conflicted = "conflicted", "a merge has left it unresolved";
    }
}

/// One uncommitted file. Its paths are relative to the top of the working tree.
#[derive(Clone, Debug, PartialEq, Eq)]
pub struct StatusEntry {
    pub path: PathBuf,
    pub old_path: Option<PathBuf>,
    pub state: FileState,
    pub is_staged: bool,
    /// The file differs from the index.
    pub is_unstaged: bool,
    pub is_ignored: bool,
    /// A submodule, a nested repository or an ignored directory, whose files git doesn't list.
    pub is_directory: bool,
}

impl StatusEntry {
    pub fn untracked(path: PathBuf) -> Self {
        Self {
            path,
            old_path: None,
            state: FileState::Untracked,
            is_staged: false,
            is_unstaged: true,
            is_ignored: false,
            is_directory: false,
        }
    }
}

/// Parses `status --porcelain=v2 -z`. `None` if it is something else.
pub fn entries(output: &[u8]) -> Option<Vec<StatusEntry>> {
    let (mut records, mut entries) = (records(output), Vec::new());
    while let Some(record) = records.next() {
        let count = match record[0] {
            b'#' => continue,
            b'?' | b'!' => 2,
            b'1' => 9,
            b'2' => 10,
            b'u' => 11,
            _ => return None,
        };
        let fields: Vec<_> = record.splitn(count, |byte| *byte == b' ').collect();
        let name = *fields.get(count - 1)?;
        let mut entry = StatusEntry::untracked(files::path_from_bytes(
            name.strip_suffix(b"/").unwrap_or(name),
        ));
        if let [kind, &[index, tree], submodule, ..] = fields[..] {
            entry.old_path = if kind == b"2" {
                Some(files::path_from_bytes(records.next()?))
            } else {
                None
            };
            entry.state = match (index, tree) {
                _ if kind == b"u" => FileState::Conflicted,
                (b'D', _) | (_, b'D') => FileState::Deleted,
                (b'R', _) | (_, b'R') => FileState::Renamed,
                (b'A' | b'C', _) | (_, b'A' | b'C') => FileState::Added,
                _ => FileState::Modified,
            };
            entry.old_path.take_if(|_| index == b'C' || tree == b'C');
            (entry.is_staged, entry.is_unstaged) = (index != b'.' && kind != b"u", tree != b'.');
            entry.is_directory = submodule.starts_with(b"S");
        } else {
            (entry.is_ignored, entry.is_directory) = (record[0] == b'!', name.ends_with(b"/"));
        }
        entries.push(entry);
    }
    Some(entries)
}

/// The format of `log -z --name-only` that [`last_commits`] reads. No path begins with a slash.
pub const LOG_FORMAT: &str = "--format=/%ct";

/// When each path was last committed.
pub fn last_commits(output: &[u8]) -> HashMap<PathBuf, Timestamp> {
    let (mut commits, mut time) = (HashMap::new(), None);
    for record in records(output).map(|record| record.strip_prefix(b"\n").unwrap_or(record)) {
        if let Some(digits) = record.strip_prefix(b"/") {
            time = seconds(digits);
        } else if let Some(time) = time {
            let last = commits
                .entry(files::path_from_bytes(record))
                .or_insert(time);
            *last = time.max(*last);
        }
    }
    commits
}

pub fn seconds(digits: &[u8]) -> Option<Timestamp> {
    Timestamp::from_second(str::from_utf8(digits).ok()?.trim().parse().ok()?).ok()
}

pub(super) fn records(output: &[u8]) -> impl Iterator<Item = &[u8]> {
    output
        .split(|byte| *byte == 0)
        .filter(|record| !record.is_empty())
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn a_name_may_look_like_a_record() {
        let output =
            b"2 R. N... 1 1 1 a a R100 new name\0? old\0? ? x\0! target/\0u UU N... 1 1 1 1 a b c both\0";
        let found = entries(output).unwrap();
        let paths: Vec<_> = found
            .iter()
            .map(|entry| entry.path.to_str().unwrap())
            .collect();
        assert_eq!(paths, ["new name", "? x", "target", "both"]);
        assert_eq!(found[0].old_path, Some("? old".into()));
        assert!(
            found[2].is_ignored && found[2].is_directory && found[3].state == FileState::Conflicted
        );
        assert_eq!(entries(b"1 .M\0"), None);
    }
}
