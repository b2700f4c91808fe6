//! Qwen Code, which keeps a record for each interactive session in `sessions`, and none for a headless run.

pub mod chat;
mod history;
mod record;

use std::path::{Path, PathBuf};
use std::sync::Arc;

use jiff::{SignedDuration, Timestamp};

use super::recognition::Arguments;
use super::scanned::{self, STATUSES};
use super::{Driver, inference, logged};
use crate::base::text;
use crate::collect::claim::{Claim, Trail};
use crate::collect::log::Format;
use crate::collect::reading::Reading;
use crate::collect::resume::Resume;
use crate::collect::survey::Survey;
use crate::collect::waiting::{self, SILENCE, Screen};
use crate::collect::whoami::Variable;
use crate::input::{Fault, file, registry};
use crate::os::RunState;
use crate::os::context::Context;
use crate::session::{Inferred, Session, Status};

const NAME: &str = "qwen";
const HOME_VARIABLE: &str = "QWEN_HOME";
const RUNTIME_VARIABLE: &str = "QWEN_RUNTIME_DIR";
const ID_VARIABLE: &str = "QWEN_CODE_SESSION_ID";
/// How long after its process a headless run may log its prompt.
const STARTUP: SignedDuration = SignedDuration::from_secs(60);

pub struct Qwen;

impl Driver for Qwen {
    fn name(&self) -> &'static str {
        NAME
    }

    fn statuses(&self) -> &'static [Status] {
        STATUSES
    }

    fn read(&self, survey: &Survey, reading: &mut Reading) {
        scanned::read(self, home(survey.context), reading, |home, reading| {
            let projects = projects(survey.context, home);
            let mut claims = registered(survey, &home.join("sessions"), reading);
            for claim in claims.iter_mut().filter(|claim| claim.seen().is_some()) {
                follow_interactive(survey, &projects, claim, reading);
            }
            claims.extend(self.headless(survey, &projects, &claims, reading));
            claims
        });
    }

    fn variables(&self) -> &'static [Variable] {
        const { &[Variable::id(ID_VARIABLE)] }
    }

    fn history(&self, survey: &Survey, since: Timestamp, reading: &mut Reading) {
        history::read(survey, since, reading);
    }

    fn resume_command(&self, survey: &Survey, _: &Session, _: &Trail) -> Option<Resume> {
        Some(history::resume(survey))
    }

    fn format(&self) -> Option<&'static Format> {
        Some(&chat::FORMAT)
    }
}

fn home(context: &Context) -> Option<PathBuf> {
    context.location(HOME_VARIABLE, ".qwen")
}

fn projects(context: &Context, home: &Path) -> PathBuf {
    context.path_var(RUNTIME_VARIABLE).as_deref().unwrap_or(home).join("projects")
}

fn chats(projects: &Path, cwd: &Path) -> PathBuf {
    projects.join(text::dashed(cwd)).join("chats")
}

fn registered(survey: &Survey, directory: &Path, reading: &mut Reading) -> Vec<Claim> {
    reading.directories.push(directory.to_owned());
    let claims = registry::names(directory, record::is_record_name).and_then(|names| {
        registry::read(directory, &names, survey.now, &mut reading.warnings, |found| {
            record::parse(&found, &survey.table).map(Some)
        })
    });
    reading.or_warn(directory, claims).unwrap_or_default()
}

fn follow(survey: &Survey, projects: &Path, claim: &mut Claim, screen: Screen, reading: &mut Reading) {
    if let Some((id, cwd)) = claim.id.as_ref().filter(|id| file::is_file_name(id)).zip(claim.cwd.as_ref()) {
        let log = chats(projects, cwd).join(format!("{id}.jsonl"));
        logged::follow(survey, claim, &log, &chat::FORMAT, screen, reading);
    }
}

/// A model may take seconds to approve a call, and Escape during a reply is not logged. So only a terminal
/// that stands still shows that it waits, or has stopped.
fn follow_interactive(survey: &Survey, projects: &Path, claim: &mut Claim, reading: &mut Reading) {
    let is_running = claim.seen().is_some_and(|process| process.state == RunState::Running);
    let still_since = waiting::last_output(claim)
        .filter(|drawn| is_running && survey.now.duration_since(*drawn) >= SILENCE);
    let screen = if still_since.is_some() { Screen::Animated } else { Screen::Headless };
    follow(survey, projects, claim, screen, reading);
    if let Some(story) = claim.trail.story.as_mut()
        && let Some(since) = still_since.max(story.last_active).filter(|_| still_since.is_some())
        && claim.status == Status::Busy
        && story.pending.is_empty()
        && survey.now.duration_since(since) >= SILENCE
    {
        let story = Arc::make_mut(story);
        story.status = Status::Idle;
        story.error = story.error.take().map(|error| error.trim_start_matches("retrying: ").to_owned());
        claim.status = Status::Idle;
        claim.status_updated_at = Some(since);
        claim.last_turn = Some(since);
        claim.inferred |= Inferred::STATUS;
    }
}

impl Qwen {
    fn headless(
        &self,
        survey: &Survey,
        projects: &Path,
        registered: &[Claim],
        reading: &mut Reading,
    ) -> Vec<Claim> {
        let mut claims = Vec::new();
        for (mut claim, arguments) in scanned::sessions(survey, self, reading) {
            let has_record = registered.iter().any(|other| other.pid == claim.pid && other.seen().is_some());
            if !has_record && is_headless(survey, &claim, &arguments) {
                claim.kind = Some("headless".to_owned());
                claim.id = told_id(&arguments);
                claims.push(claim);
            }
        }
        let nearest = survey
            .caller_lineage()
            .find(|pid| registered.iter().chain(&claims).any(|claim| claim.pid == Some(*pid)));
        if let Some(claim) = claims.iter_mut().find(|claim| claim.pid == nearest) {
            claim.id = survey.context.text_var(ID_VARIABLE).and_then(text::clean).or(claim.id.take());
        }
        let taken: Vec<_> = registered.iter().chain(&claims).filter_map(|claim| claim.id.clone()).collect();
        for (cwd, mut group) in scanned::by_directory(claims.iter_mut().filter(|claim| claim.id.is_none())) {
            infer_ids(survey, &chats(projects, &cwd), &mut group, &taken, reading);
        }
        for claim in &mut claims {
            follow(survey, projects, claim, Screen::Headless, reading);
            logged::expect_turn(claim);
        }
        claims
    }
}

/// Any other process with no record is still starting.
fn is_headless(survey: &Survey, claim: &Claim, arguments: &Arguments<'_>) -> bool {
    let has_prompt = arguments.has(&["-p", "--prompt", "--input-format"]) || arguments.subcommand().is_some();
    has_prompt && !arguments.has(&["-i", "--prompt-interactive"])
        || claim.pid.is_some_and(|pid| !survey.table.reads_terminal(pid))
}

/// A fork gets an id of its own, and a session can also be resumed by its title.
fn told_id(arguments: &Arguments<'_>) -> Option<String> {
    let resumed = || arguments.value(&["-r", "--resume"]).filter(|_| !arguments.has(&["--fork-session"]));
    let is_uuid = |id: &&str| id.len() == 36 && id.chars().all(|c| c.is_ascii_hexdigit() || c == '-');
    arguments.value(&["--session-id"]).or_else(resumed).filter(is_uuid).map(String::from)
}

fn infer_ids(
    survey: &Survey,
    chats: &Path,
    group: &mut [&mut Claim],
    taken: &[String],
    reading: &mut Reading,
) {
    reading.directories.push(chats.to_owned());
    let recent = survey.readers.folders.logs_since(chats, scanned::earliest(group));
    let mut logs = reading.or_warn(chats, recent).unwrap_or_default();
    // An interactive session leaves this file behind.
    logs.retain(|log| !log.with_extension("runtime.json").exists());
    let headers = logs.iter().filter_map(|log| reading.or_warn(log, header(log))?);
    let (ids, began): (Vec<_>, Vec<_>) =
        headers.filter(|header| !taken.contains(&header.id)).map(|header| (header.id, header.began)).unzip();
    let starts: Vec<_> = group.iter().map(|claim| claim.started_at.unwrap_or_default()).collect();
    for (claim, pairing) in group.iter_mut().zip(inference::pair(&starts, &began, STARTUP)) {
        claim.add_note(pairing.note());
        claim.id = pairing.found().map(|index| ids[index].clone());
        claim.inferred.set(Inferred::ID, claim.id.is_some());
    }
}

struct Header {
    id: String,
    began: Timestamp,
    cwd: Option<PathBuf>,
}

fn header(log: &Path) -> Result<Option<Header>, Fault> {
    scanned::first_row(log, |row| {
        Some(Header {
            id: row.get("sessionId").text()?,
            began: row.get("timestamp").time()?,
            cwd: row.get("cwd").path(),
        })
    })
}
