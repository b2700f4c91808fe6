//! Tells a log that is not understood from one that just has nothing to say.

use std::ops::ControlFlow;
use std::path::{Path, PathBuf};

use memchr::memmem;

use super::spec::AgentSpec;
use crate::input::file::{self, MIB};
use crate::input::{json, lines};

/// How many of a log's first rows are looked at.
const SAMPLE: usize = 64;
/// A row or two of a new kind are no cause for a warning.
const LEAST: usize = 4;

#[derive(Clone)]
pub struct Unrecognised {
    pub agent: &'static str,
    pub path: PathBuf,
    /// Of the agent that wrote it.
    pub version: Option<String>,
}

/// For a log that gave no conversation.
pub fn check(spec: &AgentSpec, path: &Path) -> Option<Unrecognised> {
    let is_log = !spec.row_marks.is_empty()
        && path
            .extension()
            .is_some_and(|extension| extension == "jsonl");
    let (mut known, mut unknown, mut version) = (0, 0, None);
    let read = lines::forwards(
        &is_log.then(|| file::open(path).ok())??.0,
        16 * MIB,
        |line| {
            let is_known = spec
                .row_marks
                .iter()
                .any(|mark| memmem::find(line, mark.as_bytes()).is_some());
            *(if is_known { &mut known } else { &mut unknown }) +=
                usize::from(!line.trim_ascii().is_empty());
            version = version
                .take()
                .or_else(|| json::with_line(line, version_in)?);
            if known + unknown < SAMPLE {
                ControlFlow::Continue(())
            } else {
                ControlFlow::Break(())
            }
        },
    );
    (read.is_ok() && unknown >= LEAST && unknown > known).then(|| Unrecognised {
        agent: spec.name,
        path: path.to_owned(),
        version,
    })
}

/// Agents name it in many ways, in the row itself or one level down.
fn version_in(row: &json::Object<'_>) -> Option<String> {
    let own = |object: &json::Object<'_>| {
        object.fields().find_map(|(name, value)| {
            name.to_lowercase()
                .ends_with("version")
                .then(|| value.text())?
        })
    };
    own(row).or_else(|| row.fields().find_map(|(_, value)| own(&value.object())))
}
