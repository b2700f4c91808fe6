//! GitHub Copilot CLI, whose process holds `session-state/<id>/inuse.<pid>.hold` open for each of its sessions.

pub mod events;
mod history;
pub mod workspace;

use std::path::{Path, PathBuf};

use jiff::Timestamp;

use super::recognition::{Launch, Role};
use super::scanned::{self, STATUSES};
use super::{Driver, logged};
use crate::base::{text, time};
use crate::collect::claim::{Claim, Trail};
use crate::collect::log::{Format, Line, Part, Step};
use crate::collect::reading::Reading;
use crate::collect::resume::Resume;
use crate::collect::survey::Survey;
use crate::collect::waiting::Screen;
use crate::collect::whoami::Variable;
use crate::input::file;
use crate::os::{self, context::Context};
use crate::session::{Hosting, Key, Needs, Session, Status};

const NAME: &str = "copilot";
const HOME_VARIABLE: &str = "COPILOT_HOME";
const SESSIONS: &str = "session-state";
const EVENTS: &str = "events.jsonl";

/// The process's own log, whose title is the id of the session on its screen.
pub const PROCESS_LOG: Format = Format {
    tells: Needs::TITLE,
    steps: |line, _| {
        let line = String::from_utf8_lossy(line);
        let shown = line.split_once("] Registering foreground session: ").map(|(_, id)| text::clean(id));
        Line { time: None, steps: Vec::from_iter(shown.map(Step::Title)) }
    },
};

pub struct Copilot;

impl Driver for Copilot {
    fn name(&self) -> &'static str {
        NAME
    }

    fn statuses(&self) -> &'static [Status] {
        STATUSES
    }

    fn read(&self, survey: &Survey, reading: &mut Reading) {
        scanned::read(self, home(survey.context), reading, |_, reading| {
            survey.launches(self).iter().flat_map(|launch| sessions(survey, launch, reading)).collect()
        });
    }

    fn variables(&self) -> &'static [Variable] {
        const { &[Variable::id("COPILOT_AGENT_SESSION_ID")] }
    }

    fn history(&self, survey: &Survey, since: Timestamp, reading: &mut Reading) {
        history::read(survey, since, reading);
    }

    fn resume_command(&self, survey: &Survey, session: &Session, _: &Trail) -> Option<Resume> {
        history::resume(survey, session)
    }

    fn format(&self) -> Option<&'static Format> {
        Some(&events::FORMAT)
    }
}

fn home(context: &Context) -> Option<PathBuf> {
    context.location(HOME_VARIABLE, ".copilot")
}

/// Another program of this name holds none of these files, and so has no session.
fn sessions(survey: &Survey, launch: &Launch<'_>, reading: &mut Reading) -> Vec<Claim> {
    let open: Vec<_> = os::open_files(launch.pid).into_iter().map(|file| file.path).collect();
    let hold = format!("inuse.{}.hold", launch.pid);
    let held = open.iter().filter(|path| path.ends_with(&hold)).filter_map(|path| path.parent());
    // It holds the folder that it was unpacked to in the same way.
    let (folders, packages): (Vec<_>, Vec<_>) =
        held.partition(|folder| folder.parent().is_some_and(|parent| parent.ends_with(SESSIONS)));
    let mut folders: Vec<_> = folders.into_iter().map(Path::to_owned).collect();
    let log = open.iter().find_map(|path| Some((path, log_began(path)?)));

    let mut base = scanned::claim(NAME, launch.pid, launch.process);
    base.version = packages.first().and_then(|package| text::last_part(package));
    base.started_at = log.map(|(_, began)| began).or(base.started_at);
    if launch.role == Role::Server {
        base.hosting = Hosting::Daemon;
        reading.daemons.push((launch.pid, NAME));
    }
    // A resumed session is held only from its first prompt.
    let shown = log.filter(|_| launch.role == Role::Session).and_then(|(log, _)| shown(survey, log, reading));
    folders.extend(shown.clone().filter(|shown| !folders.contains(shown)));
    let claims = folders.iter().filter_map(|folder| {
        let mut claim = session(survey, folder, base.clone(), reading)?;
        if shown.as_ref().is_some_and(|shown| shown != folder) {
            claim.trail.story.as_ref()?;
            claim.add_note("its terminal shows another session");
        }
        if launch.arguments.has(&["-p", "--prompt"]) {
            logged::expect_turn(&mut claim);
        }
        Some(claim)
    });
    claims.collect()
}

/// The time in the name of a process's log, `process-<milliseconds>-<pid>.log`.
fn log_began(path: &Path) -> Option<Timestamp> {
    let name = path.file_name()?.to_str()?.strip_prefix("process-")?.strip_suffix(".log")?;
    time::from_millis(name.split_once('-')?.0.parse().ok()?)
}

/// The folder of the session on the screen.
fn shown(survey: &Survey, log: &Path, reading: &mut Reading) -> Option<PathBuf> {
    let story =
        reading.or_warn(log, survey.readers.logs.story(Part::whole(log), &PROCESS_LOG, Needs::TITLE))?;
    let id = story.title.as_ref().filter(|id| file::is_file_name(id))?;
    Some(log.ancestors().nth(2)?.join(SESSIONS).join(id)).filter(|folder| folder.is_dir())
}

fn session(survey: &Survey, folder: &Path, base: Claim, reading: &mut Reading) -> Option<Claim> {
    let id = text::last_part(folder)?;
    let record = folder.join(workspace::FILE);
    let workspace = reading.or_warn(&record, workspace::read(&record)).unwrap_or_default();
    let mut claim = Claim {
        key: Key::new(NAME, base.pid, &[Some(&id)]),
        id: Some(id),
        title: workspace.name,
        cwd: workspace.cwd.or(base.cwd.clone()),
        started_at: base.started_at.max(workspace.created),
        record: Some(record),
        ..base
    };
    logged::follow(survey, &mut claim, &folder.join(EVENTS), &events::FORMAT, Screen::Unhelpful, reading);
    Some(claim)
}
