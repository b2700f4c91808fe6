//! A Grok session's folder: the conversation in one log, the state of its turn in another, and its figures beside them.

use std::ops::ControlFlow;
use std::path::Path;
use std::sync::Arc;

use jiff::Timestamp;

use super::{subagents, updates};
use crate::base::text;
use crate::discover::Scan;
use crate::input::Fault;
use crate::input::file::{self, MIB};
use crate::input::json::{self, Object};
use crate::input::lines;
use crate::session::{Fields, Local, Parent, Session, Status};
use crate::transcript::has;
use crate::transcript::{
    Call, Direction, Entry, Format, Gate, Line, LogFile, LogSummary, Mark, Subagents, Transcript,
    Visit,
};

pub const EVENTS: &str = "events.jsonl";
pub const UPDATES: &str = "updates.jsonl";

/// Its only calls are the requests for approval.
pub const STATE: Format = Format {
    gives: Fields::TURN,
    parse: |line, _| {
        json::with_line(line, |row| Line {
            time: row.get("ts").time(),
            entries: Vec::from_iter(event(row)),
        })
        .unwrap_or_default()
    },
};

fn event(row: &Object<'_>) -> Option<Entry> {
    let tool = || row.get("tool_name").text();
    Some(match &*row.get("type").exact()? {
        "turn_started" => Entry::Turn(Mark::Began, None),
        "turn_ended" => Entry::Turn(Mark::Ended, row.get("outcome").text()),
        "permission_requested" => Call {
            id: tool()?,
            tool: tool(),
            gate: Gate::Approval,
            ..Call::default()
        }
        .into(),
        "permission_resolved" => Entry::result(tool()?, false),
        _ => return None,
    })
}

/// What `summary.json` says. That names no parent, so `parent_of` is asked for a sub-agent's.
pub fn header(folder: &Path, parent_of: impl Fn(&str) -> Option<String>) -> Result<Session, Fault> {
    let contents = file::read(&folder.join("summary.json"), MIB)?;
    let fields = json::object(&contents.text)?;
    let info = fields.get("info").object();
    let id = info.get("id").text();
    let parent = id
        .as_deref()
        .filter(|_| fields.get("session_kind").is("subagent"))
        .and_then(parent_of);
    Ok(Session {
        id,
        parent: Parent::named(parent, None),
        cwd: info.get("cwd").path(),
        name: fields
            .get("session_summary")
            .text()
            .or(fields.get("generated_title").text()),
        started_at: fields.get("created_at").time(),
        local: Local {
            branch: fields.get("head_branch").text(),
            ..Local::default()
        },
        ..Session::default()
    })
}

pub struct Folder(LogFile);

impl Folder {
    pub fn new(scan: &Scan, folder: &Path) -> Self {
        Self(scan.log(&folder.join(UPDATES), &updates::FORMAT))
    }

    /// When its terminal last saw a turn end. Only the log that all sessions share has one that was taken back.
    fn completed(&self) -> Option<Timestamp> {
        let (id, mut found) = (text::last_part(self.path().parent()?)?, None);
        let read = lines::backwards(
            &self.path().ancestors().nth(4)?.join("logs/unified.jsonl"),
            MIB,
            |line| {
                if has!(line, r#""agent response complete""#) {
                    found = json::with_line(line, |row| {
                        row.get("ts").time().filter(|_| row.get("sid").is(&id))
                    })
                    .flatten();
                }
                if found.is_some() {
                    ControlFlow::Break(())
                } else {
                    ControlFlow::Continue(())
                }
            },
        );
        read.ok().and(found)
    }

    fn figure(&self, name: &str, find: impl Fn(&Object<'_>) -> Option<i64>) -> Option<i64> {
        find(
            &json::object(
                &file::read(&self.path().with_file_name(name), 16 * MIB)
                    .ok()?
                    .text,
            )
            .ok()?,
        )
        .filter(|figure| *figure > 0)
    }
}

impl Transcript for Folder {
    fn path(&self) -> &Path {
        self.0.path()
    }

    fn summary(&self, fields: Fields) -> Result<Arc<LogSummary>, Fault> {
        let mut summary = Arc::unwrap_or_clone(self.0.summary(fields)?);
        if summary.status == Status::Busy
            && let Ok(state) = self
                .0
                .sibling(&self.path().with_file_name(EVENTS), &STATE)
                .summary(Fields::TURN)
        {
            let asked = summary.pending.iter_mut().find(|call| {
                state
                    .pending
                    .iter()
                    .any(|request| request.tool == call.tool)
            });
            asked
                .into_iter()
                .filter(|call| call.gate == Gate::Open)
                .for_each(|call| call.gate = Gate::Approval);
            let ended = state.ended.or_else(|| self.completed());
            if ended.is_some() && ended >= summary.last_active {
                summary = LogSummary {
                    status: Status::Idle,
                    since: ended,
                    ended,
                    pending: Vec::new(),
                    ..summary
                };
            }
        }
        if fields.contains(Fields::WINDOW) {
            summary.context_window = self.figure("signals.json", |signals| {
                signals.get("contextWindowTokens").count()
            });
        }
        if fields.contains(Fields::TOTAL) {
            summary.total_tokens = self.figure("usage.json", |usage| {
                usage.get("session").object().get("totalTokens").count()
            });
        }
        Ok(Arc::new(summary))
    }

    fn read(&self, direction: Direction, fields: Fields, visit: Visit<'_>) -> Result<(), Fault> {
        self.0.read(direction, fields, visit)
    }

    fn subagents(&self, since: Timestamp) -> Subagents {
        let ended = subagents::ended_beside(self.path().parent().ok_or(Fault::Absent)?)?;
        let logs = ended.iter().map(|folder| folder.join(UPDATES)).collect();
        Ok(self.0.siblings_since(logs, &updates::FORMAT, since))
    }
}
