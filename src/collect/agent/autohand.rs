//! Autohand, which rewrites a record for each session in `active-agents` every five seconds.

use std::path::PathBuf;
use std::sync::Arc;

use jiff::SignedDuration;

use super::Driver;
use crate::collect::claim::{Claim, Evidence, Trail};
use crate::collect::log::{Call, Story};
use crate::collect::reading::Reading;
use crate::collect::survey::Survey;
use crate::collect::waiting;
use crate::input::Fault;
use crate::input::json::{Json, Object};
use crate::input::registry::{self, Record};
use crate::session::{Key, Source, Status, Write};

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
        let claims = directory.as_deref().ok_or(Fault::Absent).and_then(|directory| {
            let names = registry::names(directory, |name| name.ends_with(".json"))?;
            registry::read(directory, &names, survey.now, &mut reading.warnings, |record| {
                parse(&record).map(Some)
            })
        });
        reading.add(Source::new(NAME, directory.as_deref(), self.statuses()), claims);
        reading.directories.extend(directory);
    }
}

/// Every generation of the record says `version: 1`. They differ in whether `activity` and `communication` are there.
fn parse(record: &Record<'_>) -> Result<Claim, Fault> {
    let fields = &record.fields;
    let id = fields.get("sessionId").text();
    let pid = fields.get("pid").pid();
    if id.is_none() && pid.is_none() {
        return Err(Fault::Shape("it has neither a sessionId nor a valid pid"));
    }
    let communication = fields.get("communication").object();
    let reported_status = fields.get("status").text();
    let story = story(fields);
    Ok(Claim {
        key: Key::new(NAME, pid, &[id.as_deref(), communication.get("instanceId").exact().as_deref()]),
        agent: NAME.into(),
        id,
        title: communication.get("alias").text(),
        pid,
        // `startedAt` is when the session was created, which a resumed one was before its process.
        evidence: pid
            .and(record.modified)
            .map_or(Evidence::Unverifiable("its record has no valid pid"), Evidence::RunningAt),
        cwd: fields.get("workspaceRoot").path(),
        status: match (reported_status.as_deref(), story.phase.as_deref()) {
            (_, Some("waiting_input")) => Status::Waiting,
            (Some("working"), _) => Status::Busy,
            (Some("idle"), _) => Status::Idle,
            _ => Status::Unknown,
        },
        reported_status,
        waiting_for: Some(waiting::INPUT.to_owned()),
        heartbeat: Some(HEARTBEAT_LIMIT),
        address: communication.get("endpoint").path(),
        started_at: fields.get("startedAt").time(),
        updated_at: fields.get("updatedAt").time(),
        kind: fields.get("mode").text(),
        peer_protocol: communication.get("protocol").count(),
        uid: Some(record.uid),
        record: Some(record.path.to_owned()),
        trail: Trail { log: None, story: Some(Arc::new(story)) },
        ..Claim::default()
    })
}

fn story(fields: &Object<'_>) -> Story {
    let activity = fields.get("activity").object();
    let command = activity.get("command").text();
    let written = paths(activity.get("pathsWritten"));
    let total = fields.get("sessionTokensUsed").count().or(fields.get("tokensUsed").count());
    Story {
        phase: activity.get("phase").text(),
        prompt: activity.get("instruction").text(),
        pending: command
            .into_iter()
            .map(|command| Call { command: Some(command), ..Call::default() })
            .collect(),
        writes: written.map(|paths| paths.into_iter().map(|path| Write { path, time: None }).collect()),
        claims: paths(activity.get("claims")),
        model: fields.get("model").text(),
        total_tokens: total.filter(|_| !fields.get("tokensUsageStatus").is("unavailable")),
        context_left: fields.get("contextPercent").number().filter(|percent| (0.0..=100.0).contains(percent)),
        message_count: fields.get("messageCount").count(),
        ..Story::default()
    }
}

fn paths(list: Json<'_>) -> Option<Vec<PathBuf>> {
    Some(list.items()?.into_iter().filter_map(Json::path).collect())
}
