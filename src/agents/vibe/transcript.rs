//! A Vibe session's folder as a transcript.

use std::path::{Path, PathBuf};
use std::sync::Arc;

use jiff::Timestamp;

use super::journal::{CHUNK_FORMAT, JOURNAL_FORMAT, RUNTIME_FORMAT, SNAPSHOT_FORMAT};
use super::store::{self, Generation};
use crate::discover::Scan;
use crate::input::Fault;
use crate::input::file::{self, Stamp};
use crate::session::Fields;
use crate::transcript::{
    Direction, Entry, Line, LineVisitor, LogFile, LogSummary, MAX_SUMMARY_BYTES, Transcript,
    read_chain,
};

/// The fields for which the snapshot is read, if the journal lacks them.
const SNAPSHOT_FIELDS: Fields = Fields::STATUS.union(Fields::CONTEXT);
/// A summary reads no further back than this, which covers the recent turns.
const MAX_CHUNKS_IN_SUMMARY: usize = 64;

pub struct VibeTranscript {
    /// The folder itself is never read as a log, but lends its path and its cache to the files.
    folder: LogFile,
}

impl VibeTranscript {
    pub fn new(scan: &Scan, folder: &Path) -> Self {
        Self {
            folder: scan.log_file(folder, &JOURNAL_FORMAT),
        }
    }

    fn summarise_journal(
        &self,
        generation: &Generation<'_>,
        fields: Fields,
    ) -> Result<LogSummary, Fault> {
        let journal = self.folder.sibling(&generation.journal(), &JOURNAL_FORMAT);
        match journal.summary(fields) {
            Ok(summary) => Ok(Arc::unwrap_or_clone(summary)),
            Err(Fault::Absent) => Ok(LogSummary {
                unanswered: fields & JOURNAL_FORMAT.gives,
                ..LogSummary::default()
            }),
            Err(fault) => Err(fault),
        }
    }

    /// Completes the journal's summary from the snapshot.
    fn merge_with_snapshot(
        &self,
        generation: &Generation<'_>,
        mut journal: LogSummary,
    ) -> Result<LogSummary, Fault> {
        let file = self
            .folder
            .sibling(&generation.snapshot(), &SNAPSHOT_FORMAT);
        let snapshot = file.summary(journal.unanswered)?;
        // `fill_from` leaves the status alone, so the summary that has it must be the one to fill.
        if journal.unanswered.contains(Fields::STATUS) {
            let mut snapshot = Arc::unwrap_or_clone(snapshot);
            snapshot.fill_from(&journal);
            Ok(snapshot)
        } else {
            journal.fill_from(&snapshot);
            Ok(journal)
        }
    }

    /// Reads the chunks of the history, newest first, until the `wanted` fields are found.
    fn fill_from_chunks(
        &self,
        generation: &Generation<'_>,
        summary: &mut LogSummary,
        mut wanted: Fields,
    ) -> Result<(), Fault> {
        for path in generation.list_chunks(MAX_CHUNKS_IN_SUMMARY)? {
            let chunk = self.folder.sibling(&path, &CHUNK_FORMAT).summary(wanted)?;
            summary.fill_from(&chunk);
            wanted = chunk.unanswered;
            if wanted.is_empty() || summary.bytes_read > MAX_SUMMARY_BYTES {
                break;
            }
        }
        Ok(())
    }

    fn read_context_window(&self, generation: &Generation<'_>) -> Option<i64> {
        let file = self
            .folder
            .sibling(&generation.runtime_state(), &RUNTIME_FORMAT);
        file.summary(Fields::WINDOW).ok()?.context_window
    }

    fn read_model(&self) -> Option<String> {
        let meta_path = self.path().join(store::META_FILE);
        store::read_meta(&meta_path).ok()?.model
    }

    /// A sub-agent names no model, and as a rule has its parent's.
    fn read_parents_model(&self) -> Option<String> {
        let parent_id = store::read_parent_id(self.path()).filter(|id| file::is_file_name(id))?;
        let meta_path = self.path().with_file_name(parent_id).join(store::META_FILE);
        store::read_meta(&meta_path).ok()?.model
    }
}

impl Transcript for VibeTranscript {
    fn path(&self) -> &Path {
        self.folder.path()
    }

    /// Each file is read only for the fields that the newer ones lack.
    fn summary(&self, fields: Fields) -> Result<Arc<LogSummary>, Fault> {
        let generation = Generation::read_current(self.path())?;
        let mut summary = self.summarise_journal(&generation, fields)?;
        let wanted_from_chunks = summary.unanswered & CHUNK_FORMAT.gives;
        if summary.unanswered.intersects(SNAPSHOT_FIELDS) {
            summary = self.merge_with_snapshot(&generation, summary)?;
        }
        if !wanted_from_chunks.is_empty() {
            self.fill_from_chunks(&generation, &mut summary, wanted_from_chunks)?;
        }
        if fields.contains(Fields::WINDOW) {
            summary.context_window = self.read_context_window(&generation);
        }
        if fields.contains(Fields::MODEL) {
            summary.model = self.read_model();
        }
        Ok(Arc::new(summary))
    }

    fn read(
        &self,
        direction: Direction,
        fields: Fields,
        visit: LineVisitor<'_>,
    ) -> Result<(), Fault> {
        let generation = Generation::read_current(self.path())?;
        let mut files = vec![self.folder.sibling(&generation.journal(), &JOURNAL_FORMAT)];
        if fields == Fields::ACCOUNT {
            files.push(
                self.folder
                    .sibling(&generation.snapshot(), &SNAPSHOT_FORMAT),
            );
            let model = self.read_model().or_else(|| self.read_parents_model());
            let model = model.map(Arc::from);
            return read_chain(files, direction, fields, &mut |line| {
                visit(with_model_in_totals(line, &model))
            });
        }
        for chunk in generation.list_chunks(usize::MAX)? {
            files.push(self.folder.sibling(&chunk, &CHUNK_FORMAT));
        }
        read_chain(files, direction, fields, visit)
    }

    fn plain_files(&self) -> Option<Vec<PathBuf>> {
        None
    }

    fn last_write(&self) -> Option<Timestamp> {
        let generation = Generation::read_current(self.path()).ok()?;
        Stamp::at(&generation.journal()).ok()?.modified
    }
}

/// Vibe's totals name no model, so all is put down to the one that the session has now.
fn with_model_in_totals(mut line: Line, model: &Option<Arc<str>>) -> Line {
    for entry in &mut line.entries {
        if let Entry::Total(total) = entry {
            for sum in &mut total.sums {
                sum.model.clone_from(model);
            }
        }
    }
    line
}
