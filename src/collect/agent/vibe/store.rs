//! A session's folder. After each turn its journal is folded into a snapshot, whose history is kept in chunks.

use std::path::{Path, PathBuf};
use std::sync::Arc;

use jiff::Timestamp;

use super::journal;
use crate::collect::log::{LIMIT, Part, Story};
use crate::collect::survey::Survey;
use crate::input::file::{self, MIB, Stamp};
use crate::input::{Fault, json};
use crate::session::Needs;

pub const META: &str = "meta.json";
const RUNTIME: &str = "runtime-state.json";
/// Only the entries of the history answer these.
const OF_HISTORY: Needs = Needs::PROMPT.union(Needs::REPLY).union(Needs::WRITES);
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
        cwd: fields.get("environment").object().get("working_directory").path(),
        began: fields.get("start_time").time(),
        model: config.get("model_name").text().or_else(|| config.get("active_model").text()),
    })
}

fn generation(session: &Path) -> Result<Generation, Fault> {
    let contents = file::read(&session.join("CURRENT"), MIB)?;
    let sequence = json::object(&contents.text)?.get("snapshot_sequence").count();
    let sequence = sequence.ok_or(Fault::Shape("its CURRENT names no snapshot"))?.unsigned_abs();
    Ok(Generation {
        folder: session.join(format!("generations/{sequence:016}")),
        journal: session.join(format!("journal/{:016}.jsonl", sequence + 1)),
    })
}

/// The session whose sub-agent this is. `meta.json` would name a parent for a fork too.
pub fn parent(session: &Path) -> Option<String> {
    let contents = file::read(&generation(session).ok()?.folder.join(RUNTIME), 16 * MIB).ok()?;
    let identity = json::object(&contents.text).ok()?.get("identity").object();
    identity.get("parent_session_id").text().filter(|_| identity.get("kind").is("subagent"))
}

pub fn last_write(session: &Path) -> Option<Timestamp> {
    Stamp::at(&generation(session).ok()?.journal).ok()?.modified
}

/// Each part is read only for what the newer ones have left open.
pub fn story(survey: &Survey, session: &Path, needs: Needs) -> Result<Arc<Story>, Fault> {
    let Generation { folder, journal } = generation(session)?;
    let read = |path: &Path, format, needs| survey.readers.logs.story(Part::whole(path), format, needs);
    let mut story = match read(&journal, &journal::FORMAT, needs) {
        Err(Fault::Absent) => Story { unanswered: needs & journal::FORMAT.tells, ..Story::default() },
        other => Story::clone(&*other?),
    };
    let mut open = story.unanswered;
    if open.intersects(Needs::STATUS | Needs::CONTEXT | Needs::TOTAL) {
        let snapshot = read(&folder.join("projection-state.json"), &journal::SNAPSHOT, open)?;
        let newer = std::mem::replace(&mut story, Story::clone(&snapshot));
        story = if open.contains(Needs::STATUS) { merged(story, &newer) } else { merged(newer, &snapshot) };
    }
    open &= OF_HISTORY;
    for chunk in if open.is_empty() { Vec::new() } else { chunks(session, &folder)? } {
        let older = read(&chunk, &journal::CHUNK, open)?;
        story.fill_from(&older);
        open = older.unanswered;
        if open.is_empty() || story.bytes_read > LIMIT {
            break;
        }
    }
    if needs.contains(Needs::WINDOW) {
        let limits = read(&folder.join(RUNTIME), &journal::LIMITS, needs);
        story.context_window = limits.ok().and_then(|limits| limits.context_window);
    }
    if needs.contains(Needs::MODEL) {
        story.model = meta(&session.join(META)).ok().and_then(|meta| meta.model);
    }
    Ok(Arc::new(story))
}

fn merged(mut story: Story, other: &Story) -> Story {
    story.fill_from(other);
    story
}

/// Newest first.
fn chunks(session: &Path, generation: &Path) -> Result<Vec<PathBuf>, Fault> {
    let contents = file::read(&generation.join("manifest.json"), MIB)?;
    let listed = json::object(&contents.text)?
        .get("projection_state")
        .object()
        .get("chunks")
        .items()
        .unwrap_or_default();
    let names =
        listed.into_iter().rev().filter_map(|name| name.exact()).filter(|name| file::is_file_name(name));
    Ok(names.take(RECENT_CHUNKS).map(|name| session.join(format!("chunks/{name}.json"))).collect())
}
