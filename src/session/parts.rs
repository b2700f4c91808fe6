//! The groups of columns that most listings leave empty, or that sessions share.

use std::path::PathBuf;
use std::sync::Arc;

use super::{Bytes, Seconds};
use super::{Key, Role, Supervisor};
use crate::os::Pid;

/// The session that started another.
#[derive(Clone, Debug, Default)]
pub struct Parent {
    pub id: Option<String>,
    pub name: Option<String>,
    /// Its row, if it has one.
    pub key: Option<Key>,
}

impl Parent {
    /// A parent as a source names it.
    pub fn named(id: Option<String>, name: Option<String>) -> Option<Arc<Self>> {
        (id.is_some() || name.is_some()).then(|| {
            Arc::new(Self {
                id,
                name,
                key: None,
            })
        })
    }
}

/// What git says of a working tree. The sessions in one share it.
#[derive(Clone, Debug, Default)]
pub struct Checkout {
    pub repo: Option<PathBuf>,
    pub worktree: Option<PathBuf>,
    pub branch: Option<String>,
}

/// What a session's processes hold.
#[derive(Clone, Debug, Default)]
pub struct Usage {
    pub memory: Option<Bytes>,
    pub cpu_time: Option<Seconds>,
    /// Of one core, between the last two measurements. It is no column.
    pub cpu_percent: Option<f64>,
    pub ports: Option<Vec<u16>>,
}

#[derive(Clone, Debug, Default)]
pub struct Supervision {
    pub supervisor: Option<Supervisor>,
    pub role: Option<Role>,
    pub id: Option<String>,
    pub name: Option<String>,
    /// Already redacted.
    pub external_id: Option<String>,
    pub project: Option<String>,
    /// The shell that the supervisor started, in which the agent runs.
    pub wrapper: Option<Pid>,
}
