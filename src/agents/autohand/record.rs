//! Reads the records of Autohand's sessions.
//!
//! Every generation of the record says `version: 1`, but some lack `activity` or `communication`.

use std::path::{Path, PathBuf};
use std::sync::Arc;

use jiff::{SignedDuration, Timestamp};

use super::spec::SPEC;
use super::transcript::AutohandTranscript;
use crate::base::error::Warning;
use crate::discover::{Evidence, SessionReport};
use crate::input::Fault;
use crate::input::json::{Json, Object};
use crate::input::registry::{self, RegistryRecord};
use crate::session::{Key, Session, Status, WaitingFor, WrittenFile};
use crate::transcript::{Call, LogSummary};

const HEARTBEAT_TIMEOUT: SignedDuration = SignedDuration::from_secs(15);

/// A step of the clock moves the start of every process. A step of up to this size must not make a
/// process seem newer than its heartbeat.
const MAX_CLOCK_STEP: SignedDuration = SignedDuration::from_secs(90);

pub fn read_all(
    directory: &Path,
    now: Timestamp,
    warnings: &mut Vec<Warning>,
) -> Result<Vec<SessionReport>, Fault> {
    let names = registry::names(directory, |name| name.ends_with(".json"))?;
    registry::read(directory, &names, now, warnings, |record| {
        parse_report(&record).map(Some)
    })
}

fn parse_report(record: &RegistryRecord<'_>) -> Result<SessionReport, Fault> {
    let summary = Arc::new(parse_summary(&record.fields));
    let session = parse_session(record, summary.phase.as_deref())?;
    let evidence = find_evidence(&session, record);
    let transcript = AutohandTranscript {
        record: record.path.to_owned(),
        summary: Arc::clone(&summary),
    };
    Ok(SessionReport {
        heartbeat_timeout: Some(HEARTBEAT_TIMEOUT),
        summary: Some(summary),
        transcript: Some(Arc::new(transcript)),
        ..SessionReport::new(session, evidence)
    })
}

fn parse_session(record: &RegistryRecord<'_>, phase: Option<&str>) -> Result<Session, Fault> {
    let fields = &record.fields;
    let id = fields.get("sessionId").text();
    let pid = fields.get("pid").pid();
    if id.is_none() && pid.is_none() {
        return Err(Fault::Shape("it has neither a sessionId nor a valid pid"));
    }
    let communication = fields.get("communication").object();
    let instance_id = communication.get("instanceId").exact();
    let reported_status = fields.get("status").text();
    Ok(Session {
        key: Key::new(SPEC.name, pid, &[id.as_deref(), instance_id.as_deref()]),
        agent: SPEC.name.into(),
        id,
        name: communication.get("alias").text(),
        pid,
        cwd: fields.get("workspaceRoot").path(),
        status: judge_status(reported_status.as_deref(), phase),
        reported_status,
        waiting_for: Some(WaitingFor::Input),
        address: communication.get("endpoint").path(),
        started_at: fields.get("startedAt").time(),
        updated_at: fields.get("updatedAt").time(),
        kind: fields.get("mode").text(),
        peer_protocol: communication.get("protocol").count(),
        uid: record.uid,
        record: Some(record.path.to_owned()),
        ..Session::default()
    })
}

/// The phase counts first, since the reported status stays `working` after a turn.
fn judge_status(reported_status: Option<&str>, phase: Option<&str>) -> Status {
    match (phase, reported_status) {
        (Some("waiting_input"), _) => Status::Waiting,
        (Some("idle"), _) => Status::Idle,
        (_, Some("working")) => Status::Busy,
        (_, Some("idle")) => Status::Idle,
        _ => Status::Unknown,
    }
}

/// The process ran when it last wrote the record. `startedAt` proves nothing, since a resumed
/// session was created before its process.
fn find_evidence(session: &Session, record: &RegistryRecord<'_>) -> Evidence {
    if session.pid.is_some()
        && let Some(heartbeat) = record.modified
        && let Ok(latest_start) = heartbeat.checked_add(MAX_CLOCK_STEP)
    {
        Evidence::RunningAt(latest_start)
    } else {
        Evidence::Unverifiable("its record has no valid pid")
    }
}

fn parse_summary(fields: &Object<'_>) -> LogSummary {
    let activity = fields.get("activity").object();
    let context_left = fields.get("contextPercent").number();
    LogSummary {
        phase: activity.get("phase").text(),
        prompt: activity.get("instruction").text(),
        pending: parse_pending_calls(&activity),
        writes: parse_writes(&activity),
        claims: parse_paths(activity.get("claims")),
        model: fields.get("model").text(),
        total_tokens: parse_total_tokens(fields),
        context_left: context_left.filter(|percent| (0.0..=100.0).contains(percent)),
        message_count: fields.get("messageCount").count(),
        ..LogSummary::default()
    }
}

fn parse_pending_calls(activity: &Object<'_>) -> Vec<Call> {
    match activity.get("command").text() {
        Some(command) => vec![Call {
            command: Some(command),
            ..Call::default()
        }],
        None => Vec::new(),
    }
}

fn parse_writes(activity: &Object<'_>) -> Option<Vec<WrittenFile>> {
    let paths = parse_paths(activity.get("pathsWritten"))?;
    let writes = paths
        .into_iter()
        .map(|path| WrittenFile { path, time: None });
    Some(writes.collect())
}

fn parse_total_tokens(fields: &Object<'_>) -> Option<i64> {
    if fields.get("tokensUsageStatus").is("unavailable") {
        return None;
    }
    let in_session = fields.get("sessionTokensUsed").count();
    in_session.or(fields.get("tokensUsed").count())
}

fn parse_paths(list: Json<'_>) -> Option<Vec<PathBuf>> {
    Some(list.items()?.into_iter().filter_map(Json::path).collect())
}
