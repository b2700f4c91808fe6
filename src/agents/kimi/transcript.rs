//! A Kimi session's folder as a transcript. Each agent has a log, at `agents/<name>/wire.jsonl`.

use std::path::{Path, PathBuf};
use std::sync::Arc;

use jiff::{SignedDuration, Timestamp};

use super::wire;
use crate::base::time;
use crate::discover::Scan;
use crate::input::{Fault, file};
use crate::session::{Fields, Status};
use crate::transcript::{Direction, LineVisitor, LogFile, LogSummary, Subagents, Transcript};

const MAIN_AGENT: &str = "main";
/// The main agent's folder, within its session's.
pub const MAIN_AGENT_FOLDER: &str = "agents/main";

/// A sub-agent is taken to have been killed if it had been silent for longer than this when the
/// last turn began or ended.
const MAX_SUBAGENT_SILENCE: SignedDuration = SignedDuration::from_mins(10);

pub fn main_log_path(session: &Path) -> PathBuf {
    session.join(MAIN_AGENT_FOLDER).join(wire::FILE_NAME)
}

pub struct KimiTranscript {
    main_log: LogFile,
}

impl KimiTranscript {
    pub fn new(scan: &Scan, session: &Path) -> Self {
        Self {
            main_log: scan.log_file(&main_log_path(session), &wire::FORMAT),
        }
    }
}

impl Transcript for KimiTranscript {
    fn path(&self) -> &Path {
        self.main_log.path()
    }

    fn summary(&self, fields: Fields) -> Result<Arc<LogSummary>, Fault> {
        let mut summary = self.main_log.summary(fields)?;
        // A sub-agent in the background outlasts the turn, so an idle session may have some too.
        if fields.contains(Fields::CALLS)
            && let Some(last_change) = summary.since.or(summary.last_active)
        {
            let summary = Arc::make_mut(&mut summary);
            let subagents = self.subagents(time::before(last_change, MAX_SUBAGENT_SILENCE));
            for subagent in summary.or_warn(self.path(), subagents).unwrap_or_default() {
                add_subagent_if_busy(summary, &*subagent);
            }
        }
        Ok(summary)
    }

    fn read(
        &self,
        direction: Direction,
        fields: Fields,
        visit: LineVisitor<'_>,
    ) -> Result<(), Fault> {
        self.main_log.read(direction, fields, visit)
    }

    fn subagents(&self, since: Timestamp) -> Subagents {
        let agents_folder = self.path().parent().and_then(Path::parent);
        let agents_folder = agents_folder.ok_or(Fault::Absent)?;
        let logs = file::children(agents_folder, |name| name != MAIN_AGENT)?
            .iter()
            .map(|folder| folder.join(wire::FILE_NAME))
            .collect();
        Ok(self.main_log.siblings_since(logs, &wire::FORMAT, since))
    }
}

/// A sub-agent's work counts as the session's, and so does its request for approval.
fn add_subagent_if_busy(session: &mut LogSummary, transcript: &dyn Transcript) {
    let subagent = transcript.summary(Fields::TURN | Fields::PROMPT);
    let Some(subagent) = session.or_warn(transcript.path(), subagent) else {
        return;
    };
    if subagent.status != Status::Busy {
        return;
    }
    let task = subagent.prompt.as_deref().unwrap_or("a sub-agent");
    session.subagents.push(task.to_owned());
    let requests = subagent.pending.iter().filter(|call| call.is_held());
    session.pending.extend(requests.cloned());
    if !session.pending.is_empty() {
        session.status = Status::Busy;
    }
}
