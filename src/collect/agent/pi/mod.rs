//! pi, which writes a session file from the first prompt on, and records no pid.

mod history;
mod opening;
mod session;

use std::path::{Path, PathBuf};
use std::sync::Arc;

use jiff::{SignedDuration, Timestamp};

pub use self::session::FORMAT;
use super::scanned::{self, Log};
use super::{Driver, inference};
use crate::base::error::Warning;
use crate::base::text;
use crate::collect::claim::{Claim, Trail};
use crate::collect::log::{Format, Part, Story};
use crate::collect::reading::Reading;
use crate::collect::resume::Resume;
use crate::collect::survey::Survey;
use crate::collect::waiting::Screen;
use crate::collect::whoami::Variable;
use crate::input::Fault;
use crate::input::json::Object;
use crate::input::settings::Settings;
use crate::session::{Needs, Session, Status};

const NAME: &str = "pi";
const HOME_VARIABLE: &str = "PI_CODING_AGENT_DIR";
const SESSIONS_VARIABLE: &str = "PI_CODING_AGENT_SESSION_DIR";
const ID_VARIABLE: &str = "PI_SESSION_ID";
/// How long after its process a session may begin.
const STARTUP: SignedDuration = SignedDuration::from_secs(15);

/// A failure is logged a moment before the retry that follows it.
const RETRY_DELAY: SignedDuration = SignedDuration::from_millis(700);
/// Only extensions ask for approval, and the log does not show that.
const STATUSES: &[Status] = &[Status::Idle, Status::Busy];

#[derive(Default)]
pub struct Pi {
    settings: Settings,
}

impl Driver for Pi {
    fn name(&self) -> &'static str {
        NAME
    }

    fn statuses(&self) -> &'static [Status] {
        STATUSES
    }

    fn read(&self, survey: &Survey, reading: &mut Reading) {
        // This directory holds the sessions of all projects, side by side.
        let flat = survey.context.path_var(SESSIONS_VARIABLE);
        let home = flat.clone().or_else(|| home(survey));
        scanned::read(self, home, reading, |home, reading| {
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
                let seats: Vec<_> = group.iter().map(|claim| scanned::seat(claim)).collect();
                let pairings = inference::follow(&seats, &opening::traces(survey, &logs, &seats), STARTUP);
                for (claim, pairing) in group.iter_mut().zip(pairings) {
                    scanned::apply(survey, claim, pairing, &logs, Screen::Unhelpful);
                    inference::doubt_switch(claim);
                }
            }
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
        Some(&FORMAT)
    }

    fn story(
        &self,
        survey: &Survey,
        _: &Session,
        trail: &Trail,
        warnings: &mut Vec<Warning>,
    ) -> Option<Story> {
        super::with_details(survey, trail, warnings, |log, mut needs| {
            needs.set(Needs::MODEL, needs.intersects(Needs::MODEL | Needs::WINDOW));
            let mut story = survey.readers.logs.story(Part::whole(log), &FORMAT, needs)?;
            if let Some((model, home)) =
                story.model.clone().zip(home(survey)).filter(|_| needs.contains(Needs::WINDOW))
            {
                let size =
                    self.settings.number(&home.join("models.json"), &model, |models| window(models, &model));
                Arc::make_mut(&mut story).context_window = size.ok().flatten();
            }
            Ok(story)
        })
    }
}

fn home(survey: &Survey) -> Option<PathBuf> {
    survey.context.location(HOME_VARIABLE, ".pi/agent")
}

/// The size that the user has given a model of their own, unless providers differ on it.
fn window(settings: &Object<'_>, model: &str) -> Option<i64> {
    let providers = settings.get("providers").object();
    let models = providers.fields().flat_map(|(_, provider)| provider.object().get("models").objects());
    let mut sizes =
        models.filter(|entry| entry.get("id").is(model)).map(|entry| entry.get("contextWindow").count());
    let size = sizes.next()?;
    size.filter(|_| sizes.all(|other| other == size))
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
