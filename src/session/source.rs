//! The places that a listing looks in.

use std::path::{Path, PathBuf};

use super::Status;
use crate::base::vocabulary::vocabulary;

vocabulary! {
    pub enum SourceState {
        Ok = "ok", "it was read";
        Absent = "absent", "it is not there";
        Unreadable = "unreadable", "it is there, but can't be used";
        Unrecognised = "unrecognised", "its logs have a form that squadrant doesn't know";
        Unsupported = "unsupported", "squadrant has no reader for it";
    }
}

#[derive(Clone, Debug)]
pub struct Source {
    pub name: &'static str,
    pub path: Option<PathBuf>,
    pub state: SourceState,
    pub sessions: usize,
    /// The statuses that it can tell.
    pub statuses: &'static [Status],
    pub note: Option<String>,
}

impl Source {
    pub fn new(name: &'static str, path: Option<&Path>, statuses: &'static [Status]) -> Self {
        Self {
            name,
            path: path.map(Path::to_owned),
            state: SourceState::Absent,
            sessions: 0,
            statuses,
            note: None,
        }
    }
}
