//! opencode, whose processes all write to one log, each under a run id of its own, and to one database.

mod approval;
mod database;
mod history;
pub mod log;
mod message;
mod run;
mod window;

use std::collections::{BTreeMap, HashMap, HashSet};
use std::path::{Path, PathBuf};
use std::sync::{Arc, Mutex};

use jiff::{SignedDuration, Timestamp};

use super::Driver;
use super::inference::{self, Pairing};
use super::recognition::Arguments;
use super::scanned::{self, STATUSES};
use crate::base::error::Warning;
use crate::base::parallel::lock;
use crate::base::text;
use crate::collect::claim::{Claim, Trail};
use crate::collect::log::Story;
use crate::collect::reading::{Reading, or_warn};
use crate::collect::resume::Resume;
use crate::collect::survey::Survey;
use crate::collect::waiting;
use crate::collect::whoami::Variable;
use crate::input::settings::Settings;
use crate::os::{self, OpenFile};
use crate::session::{Inferred, Key, Needs, Session, Status};
use database::{Database, Record};
use log::Runs;
use run::Run;

const LOG: &str = "log/opencode.log";
/// How long after its process a run may begin. Under load it takes about 13 s.
const STARTUP: SignedDuration = SignedDuration::from_secs(40);

/// The names under which it, or a fork of it, keeps its files and tells its children its pid.
#[derive(Clone, Copy)]
pub struct Brand {
    name: &'static str,
    variables: &'static [Variable],
    database_variable: &'static str,
    resume: &'static str,
}

pub const OPENCODE: Brand = Brand {
    name: "opencode",
    variables: &[Variable::pid("OPENCODE_PID")],
    database_variable: "OPENCODE_DB",
    resume: "opencode -s {id}",
};
pub const KILO: Brand = Brand {
    name: "kilo",
    variables: &[Variable::pid("KILO_PID")],
    database_variable: "KILO_DB",
    resume: "kilo -s {id}",
};

pub struct Opencode {
    brand: Brand,
    /// The runs in each log, and the processes that were found to write to it.
    logs: Mutex<HashMap<PathBuf, (Runs, HashSet<Signature>)>>,
    databases: Mutex<HashMap<PathBuf, Database>>,
    settings: Settings,
}

impl Driver for Opencode {
    fn name(&self) -> &'static str {
        self.brand.name
    }

    fn statuses(&self) -> &'static [Status] {
        STATUSES
    }

    fn read(&self, survey: &Survey, reading: &mut Reading) {
        let home =
            survey.context.location("XDG_DATA_HOME", ".local/share").map(|data| data.join(self.brand.name));
        scanned::read(self, home, reading, |home, reading| self.claims(survey, home, reading));
    }

    fn variables(&self) -> &'static [Variable] {
        self.brand.variables
    }

    fn history(&self, survey: &Survey, since: Timestamp, reading: &mut Reading) {
        history::read(self, survey, since, reading);
    }

    fn resume_command(&self, survey: &Survey, _: &Session, trail: &Trail) -> Option<Resume> {
        history::resume(self.brand, survey, trail)
    }

    fn story(
        &self,
        survey: &Survey,
        session: &Session,
        trail: &Trail,
        warnings: &mut Vec<Warning>,
    ) -> Option<Story> {
        let mut story = Story::clone(trail.story.as_ref()?);
        let mut needs = survey.needs & database::TELLS & Needs::ACTIVITY;
        // The log has the turn, but neither a call that needed no approval nor a failure's HTTP status.
        let lacks_call = session.status == Status::Busy && story.pending.is_empty();
        let has_failed = session.status == Status::Idle && story.error.is_some();
        if !(lacks_call && needs.contains(Needs::CALLS) || has_failed) {
            needs.remove(Needs::TURN);
        }
        if let Some(record) = self.record(trail, session.id.as_deref(), needs, warnings) {
            story.fill_from(&record.story);
            if lacks_call {
                story.pending = record.story.pending;
            } else if has_failed && record.story.error.is_some() {
                story.error = record.story.error;
            }
            if let Some(((provider, model), cwd)) = record.choice.zip(session.cwd.as_ref())
                && needs.contains(Needs::WINDOW)
            {
                story.context_window =
                    window::find(self.brand.name, &self.settings, survey.context, cwd, &provider, &model);
            }
        }
        Some(story)
    }
}

/// A process, and the runs that last wrote through its descriptors of the log.
struct Writer {
    claim: Claim,
    runs: Vec<String>,
    /// The session that it was told to open.
    resumed: Option<String>,
}

/// A process's key, and the runs that its descriptors lead to.
type Signature = (Key, Vec<String>);

impl Writer {
    fn signature(&self) -> Signature {
        (self.claim.key, self.runs.clone())
    }
}

impl Opencode {
    pub fn new(brand: Brand) -> Self {
        Self { brand, logs: Mutex::default(), databases: Mutex::default(), settings: Settings::default() }
    }

    fn claims(&self, survey: &Survey, home: &Path, reading: &mut Reading) -> Vec<Claim> {
        let mut by_log: BTreeMap<PathBuf, Vec<Writer>> = BTreeMap::new();
        for (mut claim, arguments) in scanned::sessions(survey, self, reading) {
            let Some(pid) = claim.pid else { continue };
            // A process that has another data directory shows it by the files that it has open.
            let open = os::open_files(pid);
            let logs = || open.iter().filter(|file| file.path.ends_with(LOG));
            let path = logs().next().map_or_else(|| home.join(LOG), |file| file.path.clone());
            let runs = logs().filter_map(|file| log::run_ending_at(&path, os::offset(pid, file)?)).collect();
            claim.record = Some(path.clone());
            claim.trail.log = database_path(self.brand.name, &path, &open);
            by_log.entry(path).or_default().push(Writer { claim, runs, resumed: resumed(&arguments) });
        }
        let mut logs = lock(&self.logs);
        logs.retain(|path, _| by_log.contains_key(path));
        let in_use: HashSet<_> =
            by_log.values().flatten().filter_map(|writer| writer.claim.trail.log.clone()).collect();
        lock(&self.databases).retain(|path, _| in_use.contains(path));
        for (path, writers) in &mut by_log {
            let earliest =
                writers.iter().filter_map(|writer| writer.claim.started_at).min().unwrap_or_default();
            let (runs, known) = logs.entry(path.clone()).or_default();
            let newcomers = writers.iter().filter(|writer| !known.contains(&writer.signature()));
            let read =
                runs.update(path, earliest, newcomers.filter_map(|writer| writer.claim.started_at).min());
            reading.or_warn(path, read);
            *known = writers.iter().map(Writer::signature).collect();
            forget_others(runs, writers);
            for (writer, run) in identify(runs, writers) {
                self.describe(survey, run, writer, &mut reading.warnings);
            }
            reading.directories.extend(path.parent().map(PathBuf::from));
        }
        by_log.into_values().flatten().map(|writer| writer.claim).collect()
    }

    fn describe(&self, survey: &Survey, run: &Run, writer: &mut Writer, warnings: &mut Vec<Warning>) {
        let claim = &mut writer.claim;
        claim.id = run.session.clone().or(writer.resumed.take());
        claim.version.clone_from(&run.version);
        if claim.id.is_none() {
            claim.add_note("no id until its first prompt");
        } else if run.session.is_none() {
            claim.inferred |= Inferred::ID;
        }
        let mut needs = survey.needs & Needs::TITLE;
        needs.set(Needs::TURN, run.asked.is_some());
        let stored =
            self.record(&claim.trail, claim.id.as_deref(), needs, warnings).map(|record| record.story);
        claim.title =
            stored.as_ref().and_then(|story| story.title.clone()).filter(|_| needs.contains(Needs::TITLE));
        let story = approval::settled(run, stored, survey.now);
        claim.cwd = story.directory.clone().or(claim.cwd.take());
        let screen = approval::screen(&story);
        waiting::apply(survey, claim, Arc::new(story), screen, &[]);
        inference::doubt_switch(claim);
    }

    /// Opens the database only if something is needed of it.
    fn record(
        &self,
        trail: &Trail,
        id: Option<&str>,
        needs: Needs,
        warnings: &mut Vec<Warning>,
    ) -> Option<Record> {
        let (path, id) = trail.log.as_ref().zip(id).filter(|_| !needs.is_empty())?;
        let mut databases = lock(&self.databases);
        let database = databases.entry(path.clone()).or_insert_with(|| Database::new(path.clone()));
        or_warn(path, database.record(id, needs), warnings)?
    }
}

/// The one that it has open, since a variable or a release channel can give it another name.
fn database_path(name: &str, log: &Path, open: &[OpenFile]) -> Option<PathBuf> {
    let usual = log.ancestors().nth(2)?.join(format!("{name}.db"));
    let held: Vec<_> = open.iter().filter_map(|file| file.path.to_str()?.strip_suffix("-shm")).collect();
    Some(if let [only] = held[..] { only.into() } else { usual })
}

/// A fork gets an id of its own.
fn resumed(arguments: &Arguments<'_>) -> Option<String> {
    let id = arguments.value(&["-s", "--session"]).filter(|id| id.starts_with("ses_"))?;
    text::clean(id).filter(|_| !arguments.has(&["--fork", "--cloud-fork"]))
}

/// Keeps only the runs that may be those of the processes that run now.
fn forget_others(runs: &mut Runs, writers: &[Writer]) {
    let named: HashSet<_> = writers.iter().flat_map(|writer| &writer.runs).collect();
    let mut starts: HashMap<_, Vec<_>> = HashMap::new();
    for claim in writers.iter().map(|writer| &writer.claim) {
        starts.entry(claim.cwd.as_ref()).or_default().extend(claim.started_at);
    }
    let began_with_one = |(began, directory): &(Timestamp, PathBuf)| {
        let is_near = |started: &Timestamp| began.duration_since(*started).abs() < 2 * STARTUP;
        starts.get(&Some(directory)).is_some_and(|starts| starts.iter().any(is_near))
    };
    runs.by_id.retain(|id, run| named.contains(id) || run.start.as_ref().is_some_and(began_with_one));
}

/// Gives each process its run, which names its session: exactly where a descriptor shows it, else by its start.
fn identify<'a, 'w>(runs: &'a Runs, writers: &'w mut [Writer]) -> Vec<(&'w mut Writer, &'a Run)> {
    let mut found = Vec::new();
    let mut taken = HashSet::new();
    let mut by_directory: BTreeMap<_, Vec<_>> = BTreeMap::new();
    for writer in writers {
        // The interface has a descriptor and a run of its own, in which nothing happens.
        let own = writer.runs.iter().filter_map(|id| runs.by_id.get_key_value(id));
        match own.max_by_key(|(_, run)| run.session.is_some()) {
            Some((id, run)) => {
                taken.insert(id);
                found.push((writer, run));
            }
            None => {
                by_directory.entry(writer.claim.cwd.clone().unwrap_or_default()).or_default().push(writer)
            }
        }
    }
    for (cwd, group) in by_directory {
        let mut here = Vec::new();
        let mut beginnings = Vec::new();
        for (_, run) in runs.by_id.iter().filter(|(id, _)| !taken.contains(id)) {
            if let Some((began, _)) = run.start.as_ref().filter(|(_, directory)| *directory == cwd) {
                here.push(run);
                beginnings.push(*began);
            }
        }
        let starts: Vec<_> = group.iter().map(|writer| writer.claim.started_at.unwrap_or_default()).collect();
        for (writer, pairing) in group.into_iter().zip(inference::pair(&starts, &beginnings, STARTUP)) {
            match pairing {
                Pairing::Found(index) => {
                    if here[index].session.is_some() {
                        writer.claim.inferred |= Inferred::ID;
                        writer.claim.add_note(pairing.note());
                    }
                    found.push((writer, here[index]));
                }
                Pairing::Nothing => writer.claim.add_note("no id: its start is not in the log's tail"),
                _ => writer.claim.add_note(pairing.note()),
            }
        }
    }
    found
}
