//! Parses the record of an Autohand session.

use std::path::{Path, PathBuf};
use std::sync::Arc;

use jiff::SignedDuration;

use super::spec::NAME;
use crate::discover::{Evidence, SessionReport};
use crate::input::Fault;
use crate::input::json::{Json, Object};
use crate::input::registry::Record;
use crate::session::{Fields, Key, Session, Status, WaitingFor, Write};
use crate::transcript::{Call, Direction, Entry, Line, LogSummary, Transcript, Visit};

const HEARTBEAT_LIMIT: SignedDuration = SignedDuration::from_secs(15);

/// A step of the clock moves the start of every process, and must not make one seem newer than its heartbeat.
const CLOCK_STEP: SignedDuration = SignedDuration::from_secs(90);

/// Every generation of the record says `version: 1`. They differ in whether `activity` and `communication` are there.
pub fn parse(record: &Record<'_>) -> Result<SessionReport, Fault> {
    let fields = &record.fields;
    let id = fields.get("sessionId").text();
    let pid = fields.get("pid").pid();
    if id.is_none() && pid.is_none() {
        return Err(Fault::Shape("it has neither a sessionId nor a valid pid"));
    }
    let communication = fields.get("communication").object();
    let reported_status = fields.get("status").text();
    let summary = summary(fields);
    let session = Session {
        key: Key::new(
            NAME,
            pid,
            &[
                id.as_deref(),
                communication.get("instanceId").exact().as_deref(),
            ],
        ),
        agent: NAME.into(),
        id,
        name: communication.get("alias").text(),
        pid,
        cwd: fields.get("workspaceRoot").path(),
        status: match (reported_status.as_deref(), summary.phase.as_deref()) {
            (_, Some("waiting_input")) => Status::Waiting,
            // The status stays `working` after a turn.
            (_, Some("idle")) => Status::Idle,
            (Some("working"), _) => Status::Busy,
            (Some("idle"), _) => Status::Idle,
            _ => Status::Unknown,
        },
        reported_status,
        waiting_for: Some(WaitingFor::Input),
        address: communication.get("endpoint").path(),
        started_at: fields.get("startedAt").time(),
        updated_at: fields.get("updatedAt").time(),
        kind: fields.get("mode").text(),
        peer_protocol: communication.get("protocol").count(),
        uid: Some(record.uid),
        record: Some(record.path.to_owned()),
        ..Session::default()
    };
    // `startedAt` is when the session was created, which a resumed one was before its process.
    let evidence = pid
        .and(record.modified)
        .and_then(|beat| beat.checked_add(CLOCK_STEP).ok())
        .map_or(
            Evidence::Unverifiable("its record has no valid pid"),
            Evidence::RunningAt,
        );
    let report = SessionReport::new(session, evidence);
    let summary = Arc::new(summary);
    let transcript = Arc::new(Activity {
        record: record.path.to_owned(),
        summary: Arc::clone(&summary),
    });
    Ok(SessionReport {
        heartbeat: Some(HEARTBEAT_LIMIT),
        summary: Some(summary),
        transcript: Some(transcript),
        ..report
    })
}

fn summary(fields: &Object<'_>) -> LogSummary {
    let activity = fields.get("activity").object();
    let command = activity.get("command").text();
    let written = paths(activity.get("pathsWritten"));
    let total = fields
        .get("sessionTokensUsed")
        .count()
        .or(fields.get("tokensUsed").count());
    LogSummary {
        phase: activity.get("phase").text(),
        prompt: activity.get("instruction").text(),
        pending: command
            .into_iter()
            .map(|command| Call {
                command: Some(command),
                ..Call::default()
            })
            .collect(),
        writes: written.map(|paths| {
            paths
                .into_iter()
                .map(|path| Write { path, time: None })
                .collect()
        }),
        claims: paths(activity.get("claims")),
        model: fields.get("model").text(),
        total_tokens: total.filter(|_| !fields.get("tokensUsageStatus").is("unavailable")),
        context_left: fields
            .get("contextPercent")
            .number()
            .filter(|percent| (0.0..=100.0).contains(percent)),
        message_count: fields.get("messageCount").count(),
        ..LogSummary::default()
    }
}

fn paths(list: Json<'_>) -> Option<Vec<PathBuf>> {
    Some(list.items()?.into_iter().filter_map(Json::path).collect())
}

/// All that is known of the conversation is what the record says of its activity.
struct Activity {
    record: PathBuf,
    summary: Arc<LogSummary>,
}

impl Transcript for Activity {
    fn path(&self) -> &Path {
        &self.record
    }

    fn summary(&self, _: Fields) -> Result<Arc<LogSummary>, Fault> {
        Ok(Arc::clone(&self.summary))
    }

    fn read(&self, _: Direction, _: Fields, visit: Visit<'_>) -> Result<(), Fault> {
        let writes = self
            .summary
            .writes
            .as_ref()
            .ok_or(Fault::Absent)?
            .iter()
            .map(|write| Entry::Wrote(write.path.clone()));
        let prompt = self.summary.prompt.as_deref().and_then(Entry::prompt);
        let _ = visit(Line {
            time: None,
            entries: prompt.into_iter().chain(writes).collect(),
        });
        Ok(())
    }
}
