//! A session's folder. After each turn its journal is folded into a snapshot, whose history is kept in chunks.

use std::path::{Path, PathBuf};
use std::sync::Arc;

use jiff::Timestamp;

use super::journal;
use crate::discover::Scan;
use crate::input::file::{self, MIB, Stamp};
use crate::input::{Fault, json};
use crate::session::Fields;
use crate::transcript::{Direction, LIMIT, LogFile, LogSummary, Transcript, Visit, read_chain};

pub const META: &str = "meta.json";
const RUNTIME: &str = "runtime-state.json";
/// Only the entries of the history answer these.
const OF_HISTORY: Fields = Fields::PROMPT.union(Fields::REPLY).union(Fields::WRITES);
/// As far back as the recent turns reach.
const RECENT_CHUNKS: usize = 64;

#[derive(Default)]
pub struct Meta {
    pub title: Option<String>,
    pub cwd: Option<PathBuf>,
    pub began: Option<Timestamp>,
    model: Option<String>,
}

/// The newest snapshot, and the journal of what has happened since.
struct Generation {
    folder: PathBuf,
    journal: PathBuf,
}

pub fn meta(path: &Path) -> Result<Meta, Fault> {
    let contents = file::read(path, MIB)?;
    let fields = json::object(&contents.text)?;
    let config = fields.get("config").object();
    Ok(Meta {
        title: fields.get("title").text(),
        cwd: fields
            .get("environment")
            .object()
            .get("working_directory")
            .path(),
        began: fields.get("start_time").time(),
        model: config
            .get("model_name")
            .text()
            .or_else(|| config.get("active_model").text()),
    })
}

fn generation(session: &Path) -> Result<Generation, Fault> {
    let contents = file::read(&session.join("CURRENT"), MIB)?;
    let sequence = json::object(&contents.text)?
        .get("snapshot_sequence")
        .count();
    let sequence = sequence
        .ok_or(Fault::Shape("its CURRENT names no snapshot"))?
        .unsigned_abs();
    Ok(Generation {
        folder: session.join(format!("generations/{sequence:016}")),
        journal: session.join(format!("journal/{:016}.jsonl", sequence + 1)),
    })
}

/// The session whose sub-agent this is. `meta.json` would name a parent for a fork too.
pub fn parent(session: &Path) -> Option<String> {
    let contents = file::read(&generation(session).ok()?.folder.join(RUNTIME), 16 * MIB).ok()?;
    let identity = json::object(&contents.text).ok()?.get("identity").object();
    identity
        .get("parent_session_id")
        .text()
        .filter(|_| identity.get("kind").is("subagent"))
}

/// A session's transcript. The log that it holds is never read, and only lends its path and its cache.
pub struct Folder(LogFile);

impl Folder {
    pub fn new(scan: &Scan, session: &Path) -> Self {
        Self(scan.log(session, &journal::FORMAT))
    }
}

impl Transcript for Folder {
    fn path(&self) -> &Path {
        self.0.path()
    }

    /// Each part is read only for what the newer ones have left open.
    fn summary(&self, fields: Fields) -> Result<Arc<LogSummary>, Fault> {
        let session = self.path();
        let Generation { folder, journal } = generation(session)?;
        let read = |path: &Path, format, fields| self.0.sibling(path, format).summary(fields);
        let mut summary = match read(&journal, &journal::FORMAT, fields) {
            Err(Fault::Absent) => LogSummary {
                unanswered: fields & journal::FORMAT.gives,
                ..LogSummary::default()
            },
            other => LogSummary::clone(&*other?),
        };
        let mut wanted = summary.unanswered;
        if wanted.intersects(Fields::STATUS | Fields::CONTEXT | Fields::TOTAL) {
            let snapshot = read(
                &folder.join("projection-state.json"),
                &journal::SNAPSHOT,
                wanted,
            )?;
            let newer = std::mem::replace(&mut summary, LogSummary::clone(&snapshot));
            summary = if wanted.contains(Fields::STATUS) {
                merged(summary, &newer)
            } else {
                merged(newer, &snapshot)
            };
        }
        wanted &= OF_HISTORY;
        for chunk in if wanted.is_empty() {
            Vec::new()
        } else {
            chunks(session, &folder, RECENT_CHUNKS)?
        } {
            let older = read(&chunk, &journal::CHUNK, wanted)?;
            summary.fill_from(&older);
            wanted = older.unanswered;
            if wanted.is_empty() || summary.bytes_read > LIMIT {
                break;
            }
        }
        if fields.contains(Fields::WINDOW) {
            let limits = read(&folder.join(RUNTIME), &journal::LIMITS, fields);
            summary.context_window = limits.ok().and_then(|limits| limits.context_window);
        }
        if fields.contains(Fields::MODEL) {
            summary.model = meta(&session.join(META)).ok().and_then(|meta| meta.model);
        }
        Ok(Arc::new(summary))
    }

    fn plain_files(&self) -> Option<Vec<PathBuf>> {
        None
    }

    fn read(&self, direction: Direction, fields: Fields, visit: Visit<'_>) -> Result<(), Fault> {
        let Generation { folder, journal } = generation(self.path())?;
        let mut files = vec![self.0.sibling(&journal, &journal::FORMAT)];
        files.extend(
            chunks(self.path(), &folder, usize::MAX)?
                .iter()
                .map(|chunk| self.0.sibling(chunk, &journal::CHUNK)),
        );
        read_chain(files, direction, fields, visit)
    }

    fn last_write(&self) -> Option<Timestamp> {
        Stamp::at(&generation(self.path()).ok()?.journal)
            .ok()?
            .modified
    }
}

fn merged(mut summary: LogSummary, other: &LogSummary) -> LogSummary {
    summary.fill_from(other);
    summary
}

/// Newest first.
fn chunks(session: &Path, generation: &Path, most: usize) -> Result<Vec<PathBuf>, Fault> {
    let contents = file::read(&generation.join("manifest.json"), MIB)?;
    let listed = json::object(&contents.text)?
        .get("projection_state")
        .object()
        .get("chunks")
        .items()
        .unwrap_or_default();
    let names = listed
        .into_iter()
        .rev()
        .filter_map(|name| name.exact())
        .filter(|name| file::is_file_name(name));
    Ok(names
        .take(most)
        .map(|name| session.join(format!("chunks/{name}.json")))
        .collect())
}
