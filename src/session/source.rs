//! The places that a listing reads sessions from.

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

/// A row of `sources`: a place that sessions are read from, and how reading it went.
#[derive(Clone, Debug)]
pub struct Source {
    pub name: &'static str,
    pub path: Option<PathBuf>,
    pub state: SourceState,
    /// How many sessions were found there.
    pub sessions: usize,
    /// The statuses that the source can tell.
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
