//! The groups of columns that most listings leave empty, or that sessions share.

use std::path::PathBuf;
use std::sync::Arc;

use super::{Bytes, Seconds};
use super::{CrewRole, Key, Supervisor};
use crate::os::Pid;

/// The session that started another.
#[derive(Clone, Debug, Default)]
pub struct Parent {
    pub id: Option<String>,
    pub name: Option<String>,
    /// The key of the parent's row, if it has one.
    pub key: Option<Key>,
}

impl Parent {
    /// A parent as a source names it. `None` if the source gives neither an id nor a name.
    pub fn named(id: Option<String>, name: Option<String>) -> Option<Arc<Self>> {
        if id.is_none() && name.is_none() {
            return None;
        }
        Some(Arc::new(Self {
            id,
            name,
            key: None,
        }))
    }
}

/// The git columns of a working tree, which all sessions in that tree share.
#[derive(Clone, Debug, Default)]
pub struct Checkout {
    pub repo: Option<PathBuf>,
    pub worktree: Option<PathBuf>,
    pub branch: Option<String>,
}

/// The resources that a session's processes use.
#[derive(Clone, Debug, Default)]
pub struct Resources {
    pub memory: Option<Bytes>,
    pub cpu_time: Option<Seconds>,
    /// The share of one core that was used between the last two measurements. No column has it.
    pub cpu_percent: Option<f64>,
    pub ports: Option<Vec<u16>>,
}

/// The supervisor that has started a session, and what it calls that session.
#[derive(Clone, Debug, Default)]
pub struct Supervision {
    pub supervisor: Option<Supervisor>,
    pub role: Option<CrewRole>,
    pub id: Option<String>,
    pub name: Option<String>,
    /// This id has already been redacted.
    pub external_id: Option<String>,
    pub project: Option<String>,
    /// The shell that the supervisor started, in which the agent runs.
    pub wrapper: Option<Pid>,
}
