//! Reads a Kimi session's `state.json`.

use std::path::{Path, PathBuf};

use jiff::Timestamp;

use crate::input::file::{self, MIB};
use crate::input::{Fault, json};

pub const FILE_NAME: &str = "state.json";
const PLACEHOLDER_TITLE: &str = "New Session";

pub struct KimiState {
    pub title: Option<String>,
    pub cwd: Option<PathBuf>,
    pub created_at: Option<Timestamp>,
    /// Whether the session is that of a `kimi -p` which is over.
    pub is_finished_headless_run: bool,
}

pub fn read(path: &Path) -> Result<KimiState, Fault> {
    let contents = file::read(path, MIB)?;
    let fields = json::object(&contents.text)?;
    let title = fields.get("title").text();
    // Only the interactive interface notes the last prompt.
    let is_headless = fields.get("lastPrompt").is_null();
    let has_ended_a_turn = !fields.get("lastTurnReason").is_null();
    Ok(KimiState {
        title: title.filter(|title| title != PLACEHOLDER_TITLE),
        cwd: fields.get("cwd").path(),
        created_at: fields.get("createdAt").time(),
        is_finished_headless_run: is_headless && has_ended_a_turn,
    })
}
