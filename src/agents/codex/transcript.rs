//! A Codex thread's transcript, which is a chain of rollouts.
//!
//! A rewind or a fork starts a new rollout, which goes on from a point in an older one.

use std::path::{Path, PathBuf};
use std::sync::Arc;

use super::paths;
use super::rollout::{self, FORMAT};
use crate::discover::Scan;
use crate::input::Fault;
use crate::input::json::Object;
use crate::session::Fields;
use crate::transcript::{
    Direction, LineVisitor, LogFile, LogSummary, Transcript, first_row, read_chain_lines,
};

/// More rewinds in a row than anybody makes. The limit ends a loop of files that name each other.
const MAX_FILES: usize = 32;

pub struct RolloutChain {
    newest: LogFile,
    max_files: usize,
}

impl RolloutChain {
    pub fn new(scan: &Scan, newest: &Path) -> Self {
        Self {
            newest: scan.log_file(newest, &FORMAT),
            max_files: MAX_FILES,
        }
    }

    /// One rollout, without the older ones that it goes on from.
    pub fn of_one(scan: &Scan, rollout: &Path) -> Self {
        Self {
            max_files: 1,
            ..Self::new(scan, rollout)
        }
    }

    /// The rollouts, newest first. Each is looked for only when it is reached, which rules out
    /// `iter::successors`.
    fn files(&self) -> impl Iterator<Item = LogFile> {
        let mut current: Option<LogFile> = None;
        let advance = move || {
            current = match &current {
                None => Some(self.newest.clone()),
                Some(newer) => older_file(newer),
            };
            current.clone()
        };
        std::iter::from_fn(advance).take(self.max_files)
    }
}

impl Transcript for RolloutChain {
    fn path(&self) -> &Path {
        self.newest.path()
    }

    fn summary(&self, fields: Fields) -> Result<Arc<LogSummary>, Fault> {
        let mut summary = self.newest.summary(fields)?;
        let mut older_files = self.files().skip(1);
        while !summary.unanswered.is_empty()
            && !summary.is_cut
            && let Some(file) = older_files.next()
        {
            let earlier = file.after(&summary).summary(summary.unanswered)?;
            let summary = Arc::make_mut(&mut summary);
            summary.fill_from(&earlier);
            summary.unanswered = earlier.unanswered;
        }
        Ok(summary)
    }

    /// Newer sub-agents have a path that ends in their task's name, and get that task encrypted.
    fn task(&self) -> Option<String> {
        let read_path = |row: &Object<'_>| row.get("payload").object().get("agent_path").text();
        let agent_path = first_row(self.path(), read_path).ok()?;
        match agent_path {
            Some(path) => Some(path.rsplit('/').next()?.to_owned()),
            // A sub-agent that was forked begins with its parent's prompts.
            None => self.summary(Fields::PROMPT).ok()?.prompt.clone(),
        }
    }

    fn plain_files(&self) -> Option<Vec<PathBuf>> {
        Some(self.files().map(|file| file.path().to_owned()).collect())
    }

    fn read(
        &self,
        direction: Direction,
        fields: Fields,
        visit: LineVisitor<'_>,
    ) -> Result<(), Fault> {
        let mut parse = rollout::parser_for(fields);
        read_chain_lines(self.files().collect(), direction, |line, _| {
            visit(parse(line))
        })
    }
}

fn older_file(newer: &LogFile) -> Option<LogFile> {
    let base = find_history_base(newer.path())?;
    Some(newer.sibling(&base.path, &FORMAT).ending_at(base.end))
}

/// The point in an older rollout from which a newer one goes on.
pub struct HistoryBase {
    path: PathBuf,
    /// The offset in bytes from which the older rollout doesn't count.
    end: u64,
}

pub fn find_history_base(rollout: &Path) -> Option<HistoryBase> {
    let (id, end) = first_row(rollout, base_id_and_end).ok()??;
    // The id is that of a file, and so the last one in the file's name.
    let name_ending = format!("{id}.jsonl");
    let candidates = paths::find_rollouts(paths::home_of(rollout)?, &id).ok()?;
    let path = candidates
        .into_iter()
        .find(|path| path != rollout && path.to_string_lossy().ends_with(&name_ending))?;
    Some(HistoryBase { path, end })
}

fn base_id_and_end(row: &Object<'_>) -> Option<(String, u64)> {
    let base = row.get("payload").object().get("history_base").object();
    let id = base.get("thread_id").text()?;
    let end = base.get("end_byte_offset").count()?;
    Some((id, end.try_into().ok()?))
}
