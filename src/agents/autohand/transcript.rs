//! An Autohand record as a transcript. The record's `activity` is all that is known of the
//! conversation.

use std::path::{Path, PathBuf};
use std::sync::Arc;

use crate::input::Fault;
use crate::session::Fields;
use crate::transcript::{Direction, Entry, Line, LineVisitor, LogSummary, Transcript};

pub struct AutohandTranscript {
    pub record: PathBuf,
    pub summary: Arc<LogSummary>,
}

impl Transcript for AutohandTranscript {
    fn path(&self) -> &Path {
        &self.record
    }

    fn summary(&self, _: Fields) -> Result<Arc<LogSummary>, Fault> {
        Ok(Arc::clone(&self.summary))
    }

    /// Gives a single line, with the last prompt and the files that were written.
    fn read(&self, _: Direction, _: Fields, visit: LineVisitor<'_>) -> Result<(), Fault> {
        let writes = self.summary.writes.as_ref().ok_or(Fault::Absent)?;
        let mut line = Line::default();
        if let Some(prompt) = &self.summary.prompt {
            line.entries.extend(Entry::prompt(prompt));
        }
        for write in writes {
            line.entries.push(Entry::Wrote(write.path.clone()));
        }
        let _ = visit(line);
        Ok(())
    }
}
