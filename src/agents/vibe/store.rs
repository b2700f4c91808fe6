//! The files in a Vibe session's folder.
//!
//! Vibe appends to a journal during a turn. Afterwards it folds the journal into a snapshot, whose
//! history is kept in chunks. A snapshot and the journal that follows it are a generation.

use std::path::{Path, PathBuf};

use jiff::Timestamp;

use crate::input::file::{self, MIB};
use crate::input::{Fault, json};

pub const META_FILE: &str = "meta.json";
/// Names the generation that is in use.
pub const CURRENT_FILE: &str = "CURRENT";
const MAX_RUNTIME_STATE: u64 = 16 * MIB;

/// The contents of a session's `meta.json`.
#[derive(Default)]
pub struct VibeMeta {
    pub title: Option<String>,
    pub cwd: Option<PathBuf>,
    pub started_at: Option<Timestamp>,
    pub model: Option<String>,
}

pub fn read_meta(path: &Path) -> Result<VibeMeta, Fault> {
    let contents = file::read(path, MIB)?;
    let fields = json::object(&contents.text)?;
    let environment = fields.get("environment").object();
    let config = fields.get("config").object();
    let model_name = config.get("model_name").text();
    Ok(VibeMeta {
        title: fields.get("title").text(),
        cwd: environment.get("working_directory").path(),
        started_at: fields.get("start_time").time(),
        model: model_name.or_else(|| config.get("active_model").text()),
    })
}

/// Who started a sub-agent, and where.
pub struct SubagentOrigin {
    pub parent_id: String,
    pub cwd: Option<PathBuf>,
}

/// `None` for a session that is no sub-agent. `meta.json` would name a parent for a fork too.
pub fn read_subagent_origin(session: &Path) -> Option<SubagentOrigin> {
    let generation = Generation::read_current(session).ok()?;
    let contents = file::read(&generation.runtime_state(), MAX_RUNTIME_STATE).ok()?;
    let state = json::object(&contents.text).ok()?;
    let identity = state.get("identity").object();
    if !identity.get("kind").is("subagent") {
        return None;
    }
    Some(SubagentOrigin {
        parent_id: identity.get("parent_session_id").text()?,
        cwd: state.get("session_metadata").object().get("cwd").path(),
    })
}

pub fn read_parent_id(session: &Path) -> Option<String> {
    Some(read_subagent_origin(session)?.parent_id)
}

/// The paths of one generation's files.
pub struct Generation<'a> {
    session: &'a Path,
    sequence: u64,
}

impl<'a> Generation<'a> {
    pub fn read_current(session: &'a Path) -> Result<Self, Fault> {
        let contents = file::read(&session.join(CURRENT_FILE), MIB)?;
        let fields = json::object(&contents.text)?;
        let Some(sequence) = fields.get("snapshot_sequence").count() else {
            return Err(Fault::Shape("its CURRENT file has no snapshot_sequence"));
        };
        Ok(Self {
            session,
            sequence: sequence.unsigned_abs(),
        })
    }

    pub fn journal(&self) -> PathBuf {
        let first_record = self.sequence + 1;
        self.session
            .join(format!("journal/{first_record:016}.jsonl"))
    }

    pub fn snapshot(&self) -> PathBuf {
        self.file("projection-state.json")
    }

    pub fn runtime_state(&self) -> PathBuf {
        self.file("runtime-state.json")
    }

    /// The paths of at most `limit` chunks of the history, newest first.
    pub fn list_chunks(&self, limit: usize) -> Result<Vec<PathBuf>, Fault> {
        let contents = file::read(&self.file("manifest.json"), MIB)?;
        let manifest = json::object(&contents.text)?;
        let state = manifest.get("projection_state").object();
        let oldest_first = state.get("chunks").items().unwrap_or_default();
        let names = oldest_first
            .into_iter()
            .rev()
            .filter_map(|name| name.exact());
        Ok(names
            .filter(|name| file::is_file_name(name))
            .take(limit)
            .map(|name| self.session.join(format!("chunks/{name}.json")))
            .collect())
    }

    fn file(&self, name: &str) -> PathBuf {
        let sequence = self.sequence;
        self.session
            .join(format!("generations/{sequence:016}/{name}"))
    }
}
