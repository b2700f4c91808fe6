//! A version that an uncommitted file once had, from a copy or rebuilt from the logs.

use std::collections::BTreeMap;
use std::fs;
use std::path::{Path, PathBuf};
use std::sync::Arc;

use jiff::Timestamp;

use super::rule::Change;
use crate::base::vocabulary::vocabulary;
use crate::copies::record::{Call, Intent};
use crate::copies::{Store, contents};
use crate::input::Fault;
use crate::input::file;
use crate::input::git_patch::{self, LINK_MODE};

vocabulary! {
    pub enum Source {
        Copy = "copy", "the hook has copied the file";
        Log = "log", "the sessions' logged edits rebuild the file";
    }
}

/// The drafts of each file, oldest first, by the file's absolute path.
pub type Timelines = BTreeMap<PathBuf, Vec<Draft>>;

/// The working tree that a file is or was in.
#[derive(Debug, PartialEq, Eq)]
pub struct Site {
    /// `None` outside git.
    pub root: Option<PathBuf>,
    /// Where git can be asked about the tree's commits. The tree itself may be gone.
    pub git_directory: Option<PathBuf>,
}

impl Site {
    pub fn relative<'p>(&self, path: &'p Path) -> &'p Path {
        let below = self
            .root
            .as_ref()
            .and_then(|root| path.strip_prefix(root).ok());
        below.unwrap_or(path)
    }
}

#[derive(Clone)]
pub enum Body {
    /// The file had been deleted.
    Absent,
    /// The name of the contents among the copies.
    Saved(String),
    Rebuilt(Arc<[u8]>),
}

/// What came after a draft.
#[derive(Clone, PartialEq, Eq)]
pub enum Sequel {
    /// The next draft, or else the file as it is now.
    Next,
    /// By this time the file was as in this commit.
    Clean(Timestamp, Option<String>),
}

#[derive(Clone)]
pub struct Draft {
    pub site: Arc<Site>,
    pub source: Source,
    pub body: Body,
    pub mode: u32,
    /// The commit that the tree was at.
    pub base: Option<String>,
    /// When the file got these contents.
    pub written_at: Timestamp,
    /// The last time that the file is known to have had them.
    pub seen_at: Timestamp,
    pub sequel: Sequel,
    /// The call that followed the copy, and what it was seen to do to the file.
    pub call: Option<Call>,
    pub intent: Option<Intent>,
    /// How a rebuilt draft came of the one before it.
    pub made_by: Option<Change>,
    /// A rebuilt draft lacks some write of which the logs have no usable text.
    pub is_incomplete: bool,
}

/// A file's contents at one moment.
#[derive(Clone, PartialEq, Eq)]
pub struct Snapshot {
    pub mode: u32,
    pub bytes: Arc<[u8]>,
}

impl Draft {
    /// `None` if the file had been deleted.
    pub fn load(&self, store: Option<&Store>) -> Result<Option<Snapshot>, Fault> {
        let bytes = match &self.body {
            Body::Absent => return Ok(None),
            Body::Saved(sha256) => contents::load(store.ok_or(Fault::Absent)?, sha256)?.into(),
            Body::Rebuilt(bytes) => Arc::clone(bytes),
        };
        let mode = self.mode;
        Ok(Some(Snapshot { mode, bytes }))
    }
}

impl Snapshot {
    /// The file as it is now. `None` if there is none.
    pub fn of_file(path: &Path) -> Result<Option<Self>, Fault> {
        match fs::symlink_metadata(path) {
            Ok(found) if found.is_dir() => Ok(None),
            Ok(found) => Ok(Some(Self {
                mode: contents::stamp(&found).mode,
                bytes: contents::read(path)?.into(),
            })),
            Err(error) if file::is_missing(&error) => Ok(None),
            Err(error) => Err(error.into()),
        }
    }

    pub fn is_text(&self) -> bool {
        self.mode != LINK_MODE && git_patch::is_text(&self.bytes)
    }
}

pub fn bytes(snapshot: Option<&Snapshot>) -> Option<&[u8]> {
    snapshot.map(|snapshot| &*snapshot.bytes)
}

/// When a file was last written, if it is there.
pub fn write_time(path: &Path) -> Option<Timestamp> {
    let [_, changed] = file::change_times(&fs::symlink_metadata(path).ok()?);
    Some(changed)
}
