//! A line of a journal: the files that one call's copy has found changed.

use std::collections::BTreeMap;
use std::path::{Path, PathBuf};

use jiff::Timestamp;
use percent_encoding::{AsciiSet, CONTROLS, percent_decode_str, percent_encode};
use serde::{Deserialize, Serialize};

use crate::base::path::spelled;
use crate::os::files::path_from_bytes;

#[derive(Clone, Debug, Default, Serialize, Deserialize)]
pub struct Record {
    /// Milliseconds since 1970.
    pub at: i64,
    /// The first record of each part names the tree, and lists all its files.
    #[serde(skip_serializing_if = "Option::is_none")]
    pub tree: Option<Tree>,
    /// The commit that the tree was at.
    pub head: Option<String>,
    /// The call that followed the copy.
    pub call: Call,
    /// What that call is seen to do to the files.
    #[serde(default, skip_serializing_if = "BTreeMap::is_empty")]
    pub intents: BTreeMap<StoredPath, Intent>,
    #[serde(default, skip_serializing_if = "Vec::is_empty")]
    pub files: Vec<SavedFile>,
    /// The files of the last record that this copy doesn't have.
    #[serde(default, skip_serializing_if = "Vec::is_empty")]
    pub gone: Vec<StoredPath>,
}

#[derive(Clone, Debug, PartialEq, Eq, Serialize, Deserialize)]
pub struct Tree {
    /// The top of the working tree. Files outside git are in the tree `/`.
    pub root: StoredPath,
    /// The repository's main working tree.
    pub repository: Option<StoredPath>,
}

#[derive(Clone, Debug, Default, Serialize, Deserialize)]
pub struct Call {
    pub agent: String,
    pub session: Option<String>,
    /// Short, and with its secrets masked.
    pub text: Option<String>,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord, Serialize, Deserialize)]
#[serde(rename_all = "lowercase")]
pub enum Intent {
    /// Changes a part that the model has seen, or appends.
    Edit,
    /// Changes parts that the model may not have seen, as `sed -i` does.
    Rewrite,
    Overwrite,
    /// Removes the file, or has git discard its changes.
    Remove,
}

#[derive(Clone, Debug, PartialEq, Eq, Serialize, Deserialize)]
pub struct SavedFile {
    /// Relative to the tree's root.
    pub path: StoredPath,
    /// `None` for a tracked file that had been deleted.
    pub sha256: Option<String>,
    #[serde(flatten)]
    pub stamp: FileStamp,
    /// The file was copied only since a call was seen to destroy it: it is ignored, or outside git.
    #[serde(default, skip_serializing_if = "is_false")]
    pub named: bool,
    /// The file had only just changed, and may change again without a new stamp.
    #[serde(default, skip_serializing_if = "is_false")]
    pub recheck: bool,
}

/// What shows that a file is unchanged, without reading it.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, Serialize, Deserialize)]
pub struct FileStamp {
    /// As git has it.
    pub mode: u32,
    pub size: u64,
    /// Microseconds since 1970.
    pub modified: i64,
    /// The same for any change of the file, as by a rename.
    pub changed: i64,
}

fn is_false(value: &bool) -> bool {
    !value
}

impl Record {
    pub fn time(&self) -> Timestamp {
        Timestamp::from_millisecond(self.at).unwrap_or_default()
    }

    /// The line break comes first, so that a record that was cut short spoils no other.
    pub fn to_line(&self) -> Vec<u8> {
        let mut line = vec![b'\n'];
        line.extend(serde_json::to_vec(self).unwrap_or_default());
        line
    }

    /// The whole records in a part of a journal.
    pub fn parse_all(bytes: &[u8]) -> impl Iterator<Item = Self> {
        let lines = bytes.split(|byte| *byte == b'\n');
        lines.filter_map(|line| serde_json::from_slice(line).ok())
    }
}

/// A path as JSON can hold it: percent-encoded, since a file's name need not be UTF-8.
#[derive(Clone, Debug, PartialEq, Eq, PartialOrd, Ord, Hash, Serialize, Deserialize)]
pub struct StoredPath(String);

impl StoredPath {
    pub fn new(path: &Path) -> Self {
        const ENCODED: &AsciiSet = &CONTROLS.add(b'%');
        let path = spelled(path);
        Self(percent_encode(path.as_os_str().as_encoded_bytes(), ENCODED).to_string())
    }

    pub fn to_path(&self) -> PathBuf {
        path_from_bytes(&Vec::from_iter(percent_decode_str(&self.0)))
    }
}
