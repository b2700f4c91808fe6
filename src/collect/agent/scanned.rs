//! What the readers share whose agents keep no registry, and are found in the process table.

use std::collections::BTreeMap;
use std::path::{Path, PathBuf};
use std::sync::Arc;

use jiff::Timestamp;

use super::Driver;
use super::inference::{Pairing, Seat, Trace};
use super::recognition::{Arguments, Role};
use crate::collect::claim::Claim;
use crate::collect::health::START_TOLERANCE;
use crate::collect::log::{Format, Part, Story};
use crate::collect::reading::Reading;
use crate::collect::survey::Survey;
use crate::collect::waiting::{self, Screen};
use crate::input::json::{self, Object};
use crate::input::{Fault, lines};
use crate::os::{self, Pid, Process};
use crate::session::{Inferred, Needs, Source, Status};

/// Those of an agent that can ask for approval.
pub const STATUSES: &[Status] = &[Status::Idle, Status::Busy, Status::Waiting];

/// One session's file.
#[derive(Clone)]
pub struct Log {
    pub path: PathBuf,
    pub id: String,
    pub began: Timestamp,
    pub story: Arc<Story>,
}

impl Log {
    /// Reads what a row's status and name take. The rest can wait until the row is wanted.
    pub fn read(
        survey: &Survey,
        path: &Path,
        format: &Format,
        id: String,
        began: Timestamp,
    ) -> Result<Self, Fault> {
        let story = survey.readers.logs.story(Part::whole(path), format, row_needs(survey))?;
        Ok(Self { path: path.to_owned(), id, began, story })
    }

    pub fn trace(&self) -> Trace {
        let last_active = self.story.last_active.unwrap_or(self.began);
        let rested = (self.story.status != Status::Busy).then_some(last_active);
        Trace { id: self.id.clone(), began: self.began, rested, last_active, ..Trace::default() }
    }

    pub fn apply(self, survey: &Survey, claim: &mut Claim, screen: Screen) {
        claim.id = Some(self.id);
        claim.title.clone_from(&self.story.title);
        claim.record = Some(self.path.clone());
        claim.trail.log = Some(self.path);
        waiting::apply(survey, claim, self.story, screen, &[]);
    }
}

/// What a log must answer before its session can be filtered.
pub fn row_needs(survey: &Survey) -> Needs {
    Needs::TURN | Needs::SETTING | survey.needs & (Needs::SINCE | Needs::TITLE)
}

/// Hands `visit` a log's first row, if that is whole.
pub fn first_row<T>(path: &Path, visit: impl FnOnce(&Object<'_>) -> Option<T>) -> Result<Option<T>, Fault> {
    Ok(json::with_line(&lines::first(path)?, visit).flatten())
}

/// A session with just what the process table says.
pub fn claim(agent: &'static str, pid: Pid, process: Process) -> Claim {
    let process = Process { started: os::started(pid, &process), ..process };
    Claim { cwd: os::cwd(pid), uid: Some(os::user_id()), ..Claim::of_process(agent, pid, process) }
}

/// A claim for each of an agent's processes that is a session. Its servers are noted as such.
pub fn sessions<'a>(
    survey: &'a Survey,
    driver: &dyn Driver,
    reading: &mut Reading,
) -> Vec<(Claim, Arguments<'a>)> {
    let mut sessions = Vec::new();
    for launch in survey.launches(driver) {
        match launch.role {
            Role::Session => {
                sessions.push((claim(driver.name(), launch.pid, launch.process), launch.arguments))
            }
            Role::Server => reading.daemons.push((launch.pid, driver.name())),
        }
    }
    sessions
}

/// Groups sessions by directory, since only those that share one can be confused.
pub fn by_directory<'a>(
    claims: impl IntoIterator<Item = &'a mut Claim>,
) -> BTreeMap<PathBuf, Vec<&'a mut Claim>> {
    let mut groups: BTreeMap<_, Vec<_>> = BTreeMap::new();
    for claim in claims {
        groups.entry(claim.cwd.clone().unwrap_or_default()).or_default().push(claim);
    }
    groups
}

/// A program under an editor can inherit a controlling terminal that it never opens.
pub fn seat(claim: &Claim) -> Seat {
    let terminal = claim.seen().and_then(|process| process.terminal).map(|terminal| terminal.to_string());
    let has_open =
        |(pid, terminal): (Pid, String)| os::open_files(pid).iter().any(|file| file.path == *terminal);
    let drawn =
        if claim.pid.zip(terminal).is_some_and(has_open) { waiting::last_output(claim) } else { None };
    Seat { started: claim.started_at.unwrap_or_default(), drawn, ..Seat::default() }
}

/// An index beyond the `logs` is a session that has none.
pub fn apply(survey: &Survey, claim: &mut Claim, pairing: Pairing, logs: &[Log], screen: Screen) {
    match pairing.found().map(|index| logs.get(index)) {
        Some(Some(log)) => {
            claim.add_note(pairing.note());
            claim.inferred |= Inferred::ID;
            log.clone().apply(survey, claim, screen);
        }
        Some(None) => claim.add_note("no id: it has moved to a session that has no log"),
        None => claim.add_note(pairing.note()),
    }
}

/// Nothing that was written before this is of any of them.
pub fn earliest(claims: &[&mut Claim]) -> Timestamp {
    let earliest = claims.iter().filter_map(|claim| claim.started_at).min().unwrap_or_default();
    earliest.checked_sub(START_TOLERANCE).unwrap_or(earliest)
}

/// The logs in `directory` that one of `claims` may have written. Older ones are never opened.
pub fn recent_logs(
    survey: &Survey,
    directory: &Path,
    claims: &[&mut Claim],
    reading: &mut Reading,
    read: impl Fn(&Path) -> Result<Option<Log>, Fault>,
) -> Vec<Log> {
    let recent = survey.readers.folders.logs_since(directory, earliest(claims));
    let paths = reading.or_warn(directory, recent).unwrap_or_default();
    reading.directories.push(directory.to_owned());
    paths.iter().filter_map(|path| reading.or_warn(path, read(path))?).collect()
}

/// Adds the `claims` that are made of an agent's data directory. Without one, no process is looked for.
pub fn read(
    driver: &dyn Driver,
    home: Option<PathBuf>,
    reading: &mut Reading,
    claims: impl FnOnce(&Path, &mut Reading) -> Vec<Claim>,
) {
    let claims = data_directory(home.as_deref()).map(|home| claims(home, reading));
    let mut source = Source::new(driver.name(), home.as_deref(), driver.statuses());
    if driver.statuses().is_empty() {
        source.note = Some("known by its process alone, which gives no id or status".to_owned());
    }
    reading.add(source, claims);
}

fn data_directory(path: Option<&Path>) -> Result<&Path, Fault> {
    let path = path.ok_or(Fault::Absent)?;
    if std::fs::metadata(path)?.is_dir() { Ok(path) } else { Err(Fault::Shape("not a directory")) }
}
