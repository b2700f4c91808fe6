//! pi, which writes a session file from the first prompt on, and records no pid.

use std::path::{Path, PathBuf};
use std::sync::Arc;

use jiff::SignedDuration;

use super::Driver;
use super::scanned::{self, Log};
use crate::base::text;
use crate::collect::claim::Claim;
use crate::collect::log::{Call, Format, Gate, Line, Mark, Step, has, texts, typed};
use crate::collect::reading::Reading;
use crate::collect::survey::Survey;
use crate::collect::waiting::Screen;
use crate::collect::whoami::Variable;
use crate::input::Fault;
use crate::input::json::{self, Object};
use crate::session::{Needs, Source, Status};

const NAME: &str = "pi";
const ID_VARIABLE: &str = "PI_SESSION_ID";
/// How long after its process a session may begin.
const STARTUP: SignedDuration = SignedDuration::from_secs(15);

/// A failure is logged a moment before the retry that follows it.
const RETRY_DELAY: SignedDuration = SignedDuration::from_millis(700);
/// Only extensions ask for approval, and the log does not show that.
const STATUSES: &[Status] = &[Status::Idle, Status::Busy];

pub const FORMAT: Format = Format {
    tells: Needs::ACTIVITY
        .union(Needs::SINCE)
        .union(Needs::TITLE)
        .difference(Needs::TOTAL.union(Needs::WINDOW).union(Needs::RECORD)),
    steps,
};

pub struct Pi;

impl Driver for Pi {
    fn name(&self) -> &'static str {
        NAME
    }

    fn statuses(&self) -> &'static [Status] {
        STATUSES
    }

    fn read(&self, survey: &Survey, reading: &mut Reading) {
        // This directory holds the sessions of all projects, side by side.
        let flat = survey.context.path_var("PI_CODING_AGENT_SESSION_DIR");
        let home = flat.clone().or_else(|| survey.context.location("PI_CODING_AGENT_DIR", ".pi/agent"));
        let claims = scanned::data_directory(home.as_deref()).map(|home| {
            let sessions = scanned::sessions(survey, self, reading).into_iter();
            let mut claims: Vec<_> = sessions.map(|(claim, _)| claim).collect();
            let own = identify_caller(survey, &mut claims);
            for (cwd, mut group) in
                scanned::by_directory(claims.iter_mut().filter(|claim| claim.id.is_none()))
            {
                let directory = flat.clone().unwrap_or_else(|| home.join("sessions").join(slug(&cwd)));
                let mut logs = scanned::recent_logs(survey, &directory, &group, reading, |path| {
                    read_log(survey, path, Some(&cwd))
                });
                logs.retain(|log| Some(&log.id) != own.as_ref());
                let pairings = scanned::pair(&group, &logs, STARTUP);
                for (claim, pairing) in group.iter_mut().zip(pairings) {
                    scanned::apply(survey, claim, pairing, &logs, Screen::Unhelpful);
                }
            }
            claims
        });
        reading.add(Source::new(NAME, home.as_deref(), STATUSES), claims);
    }

    fn variables(&self) -> &'static [Variable] {
        const { &[Variable::id(ID_VARIABLE)] }
    }

    fn format(&self) -> Option<&'static Format> {
        Some(&FORMAT)
    }
}

fn slug(cwd: &Path) -> PathBuf {
    format!("--{}--", cwd.to_string_lossy().trim_start_matches('/').replace(['/', '\\', ':'], "-")).into()
}

/// pi tells its shell which session it is in, so nothing has to be inferred for the pi above the caller.
fn identify_caller(survey: &Survey, claims: &mut [Claim]) -> Option<String> {
    let id = text::clean(survey.context.text_var(ID_VARIABLE)?)?;
    let position = |pid| claims.iter().position(|claim| claim.pid == Some(pid));
    let nearest = survey.caller_lineage().find_map(position)?;
    let file = survey
        .context
        .path_var("PI_SESSION_FILE")
        .filter(|path| path.extension().is_some_and(|extension| extension == "jsonl"));
    match file.and_then(|path| read_log(survey, &path, None).ok()?).filter(|log| log.id == id) {
        Some(log) => log.apply(survey, &mut claims[nearest], Screen::Unhelpful),
        None => claims[nearest].id = Some(id.clone()),
    }
    Some(id)
}

/// `None` if the file is no session, or is one of another directory than `cwd`.
fn read_log(survey: &Survey, path: &Path, cwd: Option<&Path>) -> Result<Option<Log>, Fault> {
    let header = scanned::first_row(path, |row| {
        let is_here = row.get("type").is("session")
            && cwd.is_none_or(|cwd| row.get("cwd").path().as_deref() == Some(cwd));
        row.get("id").text().zip(row.get("timestamp").time()).filter(|_| is_here)
    })?;
    let Some((id, began)) = header else { return Ok(None) };
    let mut log = Log::read(survey, path, &FORMAT, id, began)?;
    let has_just_ended =
        log.story.ended.is_some_and(|time| survey.now.duration_since(time).abs() < RETRY_DELAY);
    if log.story.error.is_some() && has_just_ended {
        let story = Arc::make_mut(&mut log.story);
        story.status = Status::Busy;
        story.error = None;
        story.ended = None;
    }
    Ok(Some(log))
}

fn steps(line: &[u8], open: Needs) -> Line {
    let is_of_use = !open.difference(Needs::TITLE | Needs::SINCE | Needs::PROMPT).is_empty()
        || open.contains(Needs::TITLE) && has(line, r#""session_info""#)
        || open.intersects(Needs::SINCE | Needs::PROMPT) && has(line, r#""user""#);
    let read = |row: &Object<'_>| Line { time: row.get("timestamp").time(), steps: row_steps(row) };
    if is_of_use { json::with_line(line, read).unwrap_or_default() } else { Line::default() }
}

fn row_steps(row: &Object<'_>) -> Vec<Step> {
    match row.get("type").exact().as_deref() {
        Some("message") => message_steps(&row.get("message").object()),
        Some("session_info") => vec![Step::Title(row.get("name").text())],
        Some("context_edit") => vec![Step::Retry],
        // The next reply is the first to count the smaller context.
        Some("compaction" | "branch_summary") => vec![Step::Context { tokens: None, message: None }],
        _ => Vec::new(),
    }
}

fn message_steps(message: &Object<'_>) -> Vec<Step> {
    let role = message.get("role").text();
    let mut steps = Vec::new();
    match role.as_deref() {
        None | Some("system" | "bashExecution" | "custom") => {}
        Some("user") => {
            steps.push(Step::Turn(Mark::Began, role));
            steps.extend(typed(&as_typed(&texts(message.get("content")).join(" "))));
        }
        Some("toolResult") => {
            let id = message.get("toolCallId").exact().unwrap_or_default().into_owned();
            steps.push(Step::Result { id, succeeded: message.get("isError").is_false() });
            steps.push(Step::Turn(Mark::Working, role));
        }
        Some(_) => {
            steps.extend(message.get("model").text().map(Step::Model));
            steps.extend(Step::context(message.get("usage").object().get("totalTokens").count()));
            steps.extend(Step::reply(message.get("content")));
            let calls = message.get("content").objects().filter(|part| part.get("type").is("toolCall"));
            steps.extend(calls.map(|part| Step::from(call(&part))));
            let reason = message.get("stopReason").text();
            let mark = match reason.as_deref() {
                Some("toolUse") => Mark::Working,
                Some("stop" | "aborted" | "length") => Mark::Ended,
                Some("error") => Mark::failed(message.get("errorMessage").text(), None),
                _ => Mark::Unrecognised,
            };
            steps.push(Step::Turn(mark, reason.or(role)));
        }
    }
    steps
}

fn call(part: &Object<'_>) -> Call {
    let arguments = part.get("arguments").object();
    let mut call = Call::new(part.get("id"), part.get("name"), &arguments, Gate::Open);
    if call.is(&["write", "edit"]) {
        call.writes.extend(arguments.get("path").path());
    }
    call
}

/// pi puts the text of each `@file`, or of a skill, in front of what was typed.
fn as_typed(message: &str) -> String {
    if let Some((name, rest)) = message.strip_prefix("<skill name=\"").and_then(|rest| rest.split_once('"')) {
        return format!(
            "/skill:{name} {}",
            rest.rsplit_once("</skill>").map_or("", |(_, typed)| typed.trim())
        );
    }
    match message.rsplit_once("</file>") {
        Some((_, typed)) if message.starts_with("<file name=") => typed.to_owned(),
        _ => message.to_owned(),
    }
}
