//! Codex, whose processes hold a lock on `thread-writer-locks/<id>.lock` for each thread that they host.
//!
//! The host is usually one daemon that all terminals share. The terminals themselves hold nothing.

mod call;
mod history;
pub mod rollout;
mod thread;

use std::collections::{HashMap, HashSet};
use std::ops::ControlFlow;
use std::path::{Path, PathBuf};
use std::sync::Mutex;

use jiff::Timestamp;

use super::Driver;
use super::recognition::{Launch, Role};
use super::scanned::{self, STATUSES};
use crate::base::error::Warning;
use crate::base::parallel::lock;
use crate::base::text;
use crate::collect::claim::{Claim, Trail};
use crate::collect::log::{Call, LIMIT, Story};
use crate::collect::reading::Reading;
use crate::collect::resume::Resume;
use crate::collect::survey::Survey;
use crate::collect::waiting::{self, Screen};
use crate::collect::whoami::Variable;
use crate::input::file::{self, Stamp};
use crate::input::{json, lines};
use crate::os::{self, Pid};
use crate::session::{Hosting, Key, Needs, Session, Status};

const NAME: &str = "codex";
const LOCKS: &str = "thread-writer-locks";
const THREAD_VARIABLE: &str = "CODEX_THREAD_ID";

#[derive(Clone, Copy, PartialEq, Eq)]
enum Host {
    /// The shared daemon, which has a socket.
    Daemon,
    /// An editor's server.
    Server,
    /// `codex exec`, which is a session even if it holds no lock.
    Exec,
    /// A terminal, which hosts its own thread only with `--no-daemon` or `-c`, or a utility.
    Other,
}

/// One thread's lock file.
struct Lock<'a> {
    path: &'a Path,
    home: &'a Path,
    id: String,
}

#[derive(Default)]
pub struct Codex {
    /// For each index of titles: how it was when last read, and the title of each thread that was looked up.
    titles: Mutex<HashMap<PathBuf, (Stamp, Titles)>>,
}

type Titles = HashMap<String, Option<String>>;

impl Driver for Codex {
    fn name(&self) -> &'static str {
        NAME
    }

    fn statuses(&self) -> &'static [Status] {
        STATUSES
    }

    fn read(&self, survey: &Survey, reading: &mut Reading) {
        let context = survey.context;
        if context.var(THREAD_VARIABLE).is_some() && survey.is_sandboxed() {
            reading.daemons.push((Pid::INIT, NAME));
        }
        // Any one home is reason enough to look. A held lock's path then shows which home it is in.
        let chosen = context.path_var("CODEX_HOME");
        let home = chosen
            .clone()
            .filter(|home| home.is_dir())
            .or_else(|| context.in_home(".codex").filter(|home| chosen.is_none() || home.is_dir()))
            .or(chosen);
        scanned::read(self, home, reading, |home, reading| {
            reading.directories.push(home.join(LOCKS));
            let mut claims = if survey.is_sandboxed() {
                unseen_threads(survey, home, reading)
            } else {
                self.hosted_threads(survey, home, reading)
            };
            relate(&mut claims);
            judge(survey, &mut claims);
            if survey.needs.contains(Needs::TITLE) {
                self.entitle(&mut claims, reading);
            }
            claims
        });
    }

    fn variables(&self) -> &'static [Variable] {
        const { &[Variable::id(THREAD_VARIABLE)] }
    }

    fn history(&self, survey: &Survey, since: Timestamp, reading: &mut Reading) {
        history::read(survey, since, reading);
    }

    fn resume_command(&self, survey: &Survey, session: &Session, trail: &Trail) -> Option<Resume> {
        history::resume(survey, session, trail)
    }

    fn story(
        &self,
        survey: &Survey,
        _: &Session,
        trail: &Trail,
        warnings: &mut Vec<Warning>,
    ) -> Option<Story> {
        super::with_details(survey, trail, warnings, |log, needs| thread::story(survey, log, needs))
    }
}

impl Codex {
    fn hosted_threads(&self, survey: &Survey, home: &Path, reading: &mut Reading) -> Vec<Claim> {
        let launches = survey.launches(self);
        let mut claims = Vec::new();
        let mut terminals = Vec::new();
        for launch in &launches {
            let host = host_of(launch);
            let threads = held_threads(survey, launch, reading);
            let base = || scanned::claim(NAME, launch.pid, launch.process);
            if threads.is_empty() && host == Host::Exec {
                let mut claim = base();
                claim.add_note("no id: it holds no thread lock, as with --ephemeral");
                claims.push(claim);
            } else if threads.is_empty() && host == Host::Other && launch.process.terminal.is_some() {
                terminals.push(base().cwd);
            }
            claims.extend(threads);
        }
        // Codex removes a lock as it lets go, so one that is left has been killed or has a holder in disguise.
        let held: HashSet<_> = claims.iter().filter_map(|claim| claim.id.clone()).collect();
        let is_left = |path: &PathBuf| Lock::at(path).is_some_and(|lock| !held.contains(&lock.id));
        if file::children(&home.join(LOCKS), |_| true).iter().any(is_left) {
            for launch in survey.launches_by_name(self) {
                if launches.iter().all(|known| known.pid != launch.pid) {
                    claims.extend(held_threads(survey, &launch, reading));
                }
            }
        }
        note_detached(&mut claims, &terminals);
        claims
    }
}

fn held_threads(survey: &Survey, launch: &Launch<'_>, reading: &mut Reading) -> Vec<Claim> {
    let (pid, host) = (launch.pid, host_of(launch));
    let mut base = scanned::claim(NAME, pid, launch.process);
    if matches!(host, Host::Daemon | Host::Server) {
        // Its directory is that of whichever terminal started it.
        base.cwd = None;
        base.hosting = Hosting::Daemon;
        reading.daemons.push((pid, NAME));
    }
    let files = os::open_files(pid);
    let locks = files.iter().filter_map(|open| Lock::at(&open.path).filter(|_| os::holds_lock(pid, open)));
    let mut rollouts: Vec<_> = files.iter().map(|open| &open.path).collect();
    rollouts.sort();
    let newest: HashMap<_, _> =
        rollouts.into_iter().flat_map(|path| thread::ids_in_name(path).map(move |id| (id, path))).collect();
    let mut claims = Vec::new();
    for lock in locks {
        let open_rollout = newest.get(&*lock.id).copied().cloned();
        let socket = lock.home.join("app-server-control/app-server-control.sock");
        let address = (host == Host::Daemon).then_some(socket);
        claims.push(locked_thread(survey, &lock, open_rollout, Claim { address, ..base.clone() }, reading));
    }
    claims
}

fn host_of(launch: &Launch<'_>) -> Host {
    match launch.role {
        Role::Server if launch.arguments.has(&["--managed-daemon"]) => Host::Daemon,
        Role::Server => Host::Server,
        Role::Session if launch.arguments.has_any(&["exec", "e"]) => Host::Exec,
        Role::Session => Host::Other,
    }
}

/// In the sandbox no lock's holder can be seen, so any lock file may be a running thread.
fn unseen_threads(survey: &Survey, home: &Path, reading: &mut Reading) -> Vec<Claim> {
    let paths = file::children(&home.join(LOCKS), |_| true);
    let base = Claim { agent: NAME.into(), ..Claim::default() };
    paths
        .iter()
        .filter_map(|path| Some(locked_thread(survey, &Lock::at(path)?, None, base.clone(), reading)))
        .collect()
}

impl<'a> Lock<'a> {
    fn at(path: &'a Path) -> Option<Self> {
        let directory = path.parent().filter(|directory| directory.ends_with(LOCKS))?;
        // `.coordination.lock` is no thread.
        let id = path.file_name()?.to_str()?.strip_suffix(".lock").filter(|id| !id.starts_with('.'))?;
        Some(Self { path, home: directory.parent()?, id: text::clean(id)? })
    }
}

fn locked_thread(
    survey: &Survey,
    lock: &Lock<'_>,
    open_rollout: Option<PathBuf>,
    base: Claim,
    reading: &mut Reading,
) -> Claim {
    let mut claim = Claim {
        key: Key::new(NAME, base.pid, &[Some(&lock.id)]),
        id: Some(lock.id.clone()),
        started_at: thread::created(&lock.id),
        record: Some(lock.path.to_owned()),
        ..base
    };
    match open_rollout.or_else(|| thread::find(lock.home, &lock.id).pop()) {
        Some(path) => {
            let read = thread::fill(survey, &path, &mut claim);
            reading.or_warn(&path, read);
            reading.directories.extend(path.parent().map(PathBuf::from));
            claim.trail.log = Some(path);
        }
        None => {
            claim.status = if claim.pid.is_some() { Status::Idle } else { Status::Unknown };
            claim.add_note("no rollout yet: Codex writes one at the first prompt");
        }
    }
    claim
}

/// A thread lives on in the daemon when its terminal closes. `terminals` has the directory of each that is open.
fn note_detached(claims: &mut [Claim], terminals: &[Option<PathBuf>]) {
    // One that has no thread in its own directory may show any.
    let occupied: HashSet<_> = claims.iter().map(|claim| &claim.cwd).collect();
    let terminals: HashSet<_> = terminals.iter().collect();
    if !terminals.is_subset(&occupied) {
        return;
    }
    for claim in claims.iter_mut().filter(|claim| claim.address.is_some() && claim.parent.is_none()) {
        if terminals.is_empty() || claim.cwd.is_some() && !terminals.contains(&claim.cwd) {
            claim.add_note("no terminal is attached");
        }
    }
}

/// Links sub-agents to their parents' rows.
fn relate(claims: &mut [Claim]) {
    let keys: HashMap<_, _> =
        claims.iter().filter_map(|claim| Some((claim.id.clone()?, claim.key))).collect();
    for parent in claims.iter_mut().filter_map(|claim| claim.parent.as_mut()) {
        parent.key = parent.id.as_ref().and_then(|id| keys.get(id).copied());
    }
}

/// Gives each thread its status. Threads share a process, so one's command must not be taken for another's.
fn judge(survey: &Survey, claims: &mut [Claim]) {
    let stories = claims.iter().filter_map(|claim| claim.trail.story.clone());
    let stories: Vec<_> = stories.collect();
    let calls: Vec<&Call> = stories.iter().flat_map(|story| &story.pending).collect();
    for claim in claims {
        let Some(story) = claim.trail.story.take() else { continue };
        waiting::apply(survey, claim, story, Screen::Unhelpful, &calls);
    }
}

impl Codex {
    fn entitle(&self, claims: &mut [Claim], reading: &mut Reading) {
        let mut by_index: HashMap<PathBuf, Vec<&mut Claim>> = HashMap::new();
        for claim in claims.iter_mut().filter(|claim| claim.trail.log.is_some()) {
            if let Some(lock) = claim.record.as_deref().and_then(Lock::at) {
                by_index.entry(lock.home.join("session_index.jsonl")).or_default().push(claim);
            }
        }
        let mut known = lock(&self.titles);
        known.retain(|index, _| by_index.contains_key(index));
        for (index, claims) in by_index {
            let Some(stamp) = reading.or_warn(&index, Stamp::at(&index)) else { continue };
            let ids: Vec<&str> = claims.iter().filter_map(|claim| claim.id.as_deref()).collect();
            let (read, titles) = known.entry(index.clone()).or_default();
            if *read != stamp || !ids.iter().all(|id| titles.contains_key(*id)) {
                *titles = read_titles(&index, &ids, reading);
                *read = stamp;
            }
            for claim in claims {
                if let Some(Some(title)) = claim.id.as_ref().and_then(|id| titles.get(id)) {
                    claim.title = Some(title.clone());
                }
            }
        }
    }
}

fn read_titles(index: &Path, ids: &[&str], reading: &mut Reading) -> Titles {
    let mut titles: Titles = ids.iter().map(|id| ((*id).to_owned(), None)).collect();
    let mut untitled = titles.len();
    let read = lines::backwards(index, LIMIT, |line| {
        json::with_line(line, |row| {
            if let Some(slot @ None) = row.get("id").exact().and_then(|id| titles.get_mut(&*id)) {
                *slot = row.get("thread_name").text();
                untitled -= usize::from(slot.is_some());
            }
        });
        if untitled == 0 { ControlFlow::Break(()) } else { ControlFlow::Continue(()) }
    });
    reading.or_warn(index, read);
    titles
}
