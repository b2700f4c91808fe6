//! Autohand, which rewrites a record for each session in `active-agents` every five seconds.

use std::path::PathBuf;
use std::sync::Arc;

use jiff::SignedDuration;

use super::{Driver, Survey};
use crate::input::Fault;
use crate::input::json::Json;
use crate::input::registry::{self, Record};
use crate::session::{Details, Evidence, Key, Reading, Session, Source, Status};

const NAME: &str = "autohand";
const HEARTBEAT_LIMIT: SignedDuration = SignedDuration::from_secs(15);

pub struct Autohand;

impl Driver for Autohand {
    fn name(&self) -> &'static str {
        NAME
    }

    fn statuses(&self) -> &'static [Status] {
        &[Status::Idle, Status::Busy, Status::Waiting]
    }

    fn read(&self, survey: &Survey, reading: &mut Reading) {
        let directory =
            survey.context.location("AUTOHAND_HOME", ".autohand").map(|home| home.join("active-agents"));
        let sessions = directory.as_deref().ok_or(Fault::Absent).and_then(|directory| {
            let names = registry::names(directory, |name| name.ends_with(".json"))?;
            registry::read(directory, &names, survey.now, &mut reading.warnings, |record| {
                parse(&record).map(Some)
            })
        });
        reading.add(Source::new(NAME, directory.as_deref(), self.statuses()), sessions);
        reading.directories.extend(directory);
    }
}

/// Every generation of the record says `version: 1`. They differ in whether `activity` and `communication` are there.
fn parse(record: &Record<'_>) -> Result<Session, Fault> {
    let fields = &record.fields;
    let (id, pid) = (fields.get("sessionId").text(), fields.get("pid").pid());
    if id.is_none() && pid.is_none() {
        return Err(Fault::Shape("it has neither a sessionId nor a valid pid"));
    }
    let (activity, communication) = (fields.get("activity").object(), fields.get("communication").object());
    let (reported_status, phase) = (fields.get("status").text(), activity.get("phase").text());
    Ok(Session {
        key: Key::new(NAME, pid, &[id.as_deref(), communication.get("instanceId").exact().as_deref()]),
        agent: NAME.into(),
        id,
        own_name: communication.get("alias").text(),
        pid,
        // `startedAt` is when the session was created, which a resumed one was before its process.
        evidence: pid
            .and(record.modified)
            .map_or(Evidence::Unverifiable("its record has no valid pid"), Evidence::RunningAt),
        cwd: fields.get("workspaceRoot").path(),
        claimed_status: match (reported_status.as_deref(), phase.as_deref()) {
            (_, Some("waiting_input")) => Status::Waiting,
            (Some("working"), _) => Status::Busy,
            (Some("idle"), _) => Status::Idle,
            _ => Status::Unknown,
        },
        reported_status,
        waiting_for: Some("input needed".to_owned()),
        heartbeat: Some(HEARTBEAT_LIMIT),
        address: communication.get("endpoint").path(),
        started_at: fields.get("startedAt").time(),
        updated_at: fields.get("updatedAt").time(),
        kind: fields.get("mode").text(),
        peer_protocol: communication.get("protocol").count(),
        uid: Some(record.uid),
        record: Some(record.path.to_owned()),
        details: Some(Arc::new(Details {
            phase,
            instruction: activity.get("instruction").text(),
            command: activity.get("command").text(),
            paths_written: paths(activity.get("pathsWritten")),
            claims: paths(activity.get("claims")),
            model: fields.get("model").text(),
            context_tokens: None,
            total_tokens: (fields.get("sessionTokensUsed").count().or(fields.get("tokensUsed").count()))
                .filter(|_| !fields.get("tokensUsageStatus").is("unavailable")),
            context_left: fields
                .get("contextPercent")
                .number()
                .filter(|percent| (0.0..=100.0).contains(percent)),
            message_count: fields.get("messageCount").count(),
        })),
        ..Session::default()
    })
}

fn paths(list: Json<'_>) -> Option<Vec<PathBuf>> {
    Some(list.items()?.into_iter().filter_map(Json::path).collect())
}
