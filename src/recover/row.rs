//! The rows of `recover`: one for each lost draft and each owner of lost lines in it.

use std::path::PathBuf;
use std::sync::Arc;

use jiff::Timestamp;

use super::draft::Source;
use super::find::Findings;
use crate::base::text;
use crate::session::Session;
use crate::session::column::{Fit, Value, columns, computed, field};

pub struct LostWork {
    /// The index of the row's loss among the findings.
    pub loss: usize,
    pub path: PathBuf,
    pub session: Option<Arc<Session>>,
    pub saved_at: Option<Timestamp>,
    pub source: Source,
    pub call: Option<String>,
    pub worktree: Option<PathBuf>,
    pub lines: Option<usize>,
}

columns! {
    pub static LOST_COLUMNS for LostWork;

    PATH = field!(path, "the file, relative to its working tree if it has one").fit(Fit::PATH),
    NAME = field!(session?.name, "the session whose work it was, if one is known"),
    AGENT = field!(session?.agent, "that session's agent"),
    ID = field!(session?.id, "that session's id"),
    SAVED_AT = field!(saved_at, "the last time that the file is known to have had the work"),
    SOURCE = field!(source, "copy, or log if logged edits rebuild the file"),
    CALL = field!(call, "the call that followed the copy").fit(Fit::Prose("")),
    WORKTREE = field!(worktree, "the top of the file's working tree").fit(Fit::PATH),
    LINES = computed!(lines: Int, "how many lines of that owner are lost, if the file is text",
        |row| row.lines.map_or(Value::Null, |lines| Value::Int(lines as i64))).fit(Fit::Number),
}

pub fn rows(findings: &Findings) -> Vec<LostWork> {
    let mut rows = Vec::new();
    for (index, loss) in findings.losses.iter().enumerate() {
        let draft = &loss.draft;
        let call = draft
            .call
            .as_ref()
            .and_then(|call| text::clean(call.text.as_ref()?));
        for (owner, lines) in &loss.lines {
            rows.push(LostWork {
                loss: index,
                path: draft.site.relative(&loss.path).to_owned(),
                session: owner.map(|owner| Arc::new(findings.sessions[owner].clone())),
                saved_at: Some(draft.seen_at),
                source: draft.source,
                call: call.clone(),
                worktree: draft.site.root.clone(),
                lines: *lines,
            });
        }
    }
    rows
}
