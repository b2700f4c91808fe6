//! opencode, whose processes all write to one log, each under a run id of its own.

pub mod log;
mod run;

use std::collections::{BTreeMap, HashMap, HashSet};
use std::path::{Path, PathBuf};
use std::sync::{Arc, Mutex};

use jiff::SignedDuration;

use super::Driver;
use super::inference::{self, Pairing, Span};
use super::scanned::{self, STATUSES};
use crate::base::parallel::lock;
use crate::collect::claim::Claim;
use crate::collect::reading::Reading;
use crate::collect::survey::Survey;
use crate::collect::waiting::{self, Screen};
use crate::collect::whoami::Variable;
use crate::os::{self, Program};
use crate::session::{Inferred, Source, Status};
use log::Runs;
use run::Run;

const NAME: &str = "opencode";
const LOG: &str = "log/opencode.log";
/// How long after its process a run may begin. Under load it takes about 13 s.
const STARTUP: SignedDuration = SignedDuration::from_secs(40);

const SERVERS: &[&str] = &["serve", "web", "acp"];
const NOT_SESSIONS: &[&str] = &[
    "attach",
    "agent",
    "auth",
    "completion",
    "console",
    "db",
    "debug",
    "export",
    "generate",
    "github",
    "import",
    "mcp",
    "models",
    "plug",
    "plugin",
    "pr",
    "providers",
    "session",
    "stats",
    "uninstall",
    "upgrade",
    "x",
];
const NOT_SESSION_FLAGS: &[&str] = &["-h", "--help", "-v", "--version", "--attach"];
const VALUE_OPTIONS: &[&str] = &[
    "-m",
    "--model",
    "-s",
    "--session",
    "--agent",
    "--prompt",
    "--port",
    "--hostname",
    "--log-level",
    "--cors",
    "--mdns-domain",
];

#[derive(PartialEq, Eq)]
enum Role {
    Session,
    Server,
}

#[derive(Default)]
pub struct Opencode {
    logs: Mutex<HashMap<PathBuf, Runs>>,
}

impl Driver for Opencode {
    fn name(&self) -> &'static str {
        NAME
    }

    fn statuses(&self) -> &'static [Status] {
        STATUSES
    }

    fn read(&self, survey: &Survey, reading: &mut Reading) {
        let home = survey.context.location("XDG_DATA_HOME", ".local/share").map(|data| data.join(NAME));
        let claims = scanned::data_directory(home.as_deref()).map(|home| self.claims(survey, home, reading));
        reading.add(Source::new(NAME, home.as_deref(), STATUSES), claims);
    }

    fn runs_as(&self, name: &str) -> bool {
        matches!(name, "opencode" | "opencode.exe" | ".opencode")
    }

    fn variables(&self) -> &'static [Variable] {
        const { &[Variable::pid("OPENCODE_PID")] }
    }
}

/// A process, and the runs that last wrote through its descriptors of the log.
struct Writer {
    claim: Claim,
    runs: Vec<String>,
}

impl Opencode {
    fn claims(&self, survey: &Survey, home: &Path, reading: &mut Reading) -> Vec<Claim> {
        let mut by_log: BTreeMap<PathBuf, Vec<Writer>> = BTreeMap::new();
        for (pid, process, role) in survey.programs(self, role) {
            if role == Role::Server {
                reading.daemons.push((pid, NAME));
                continue;
            }
            let mut open = os::open_files(pid);
            open.retain(|file| file.path.ends_with(LOG));
            // A process that has another data directory shows it by the log that it has open.
            let path = open.first().map_or_else(|| home.join(LOG), |file| file.path.clone());
            let runs =
                open.iter().filter_map(|file| log::run_ending_at(&path, os::offset(pid, file)?)).collect();
            by_log.entry(path).or_default().push(Writer { claim: scanned::claim(NAME, pid, process), runs });
        }
        let mut logs = lock(&self.logs);
        logs.retain(|path, _| by_log.contains_key(path));
        for (path, writers) in &mut by_log {
            let earliest =
                writers.iter().filter_map(|writer| writer.claim.started_at).min().unwrap_or_default();
            let runs = logs.entry(path.clone()).or_default();
            let read = runs.update(path, earliest);
            reading.or_warn(path, read);
            identify(survey, runs, writers);
            writers.iter_mut().for_each(|writer| writer.claim.record = Some(path.clone()));
            reading.directories.extend(path.parent().map(PathBuf::from));
        }
        by_log.into_values().flatten().map(|writer| writer.claim).collect()
    }
}

fn role(program: &Program) -> Option<Role> {
    match scanned::first_operand(program.words().skip(1), VALUE_OPTIONS) {
        _ if scanned::has_flag(program.words(), NOT_SESSION_FLAGS) => None,
        Some(command) if NOT_SESSIONS.contains(&command) => None,
        Some(command) if SERVERS.contains(&command) => Some(Role::Server),
        _ => Some(Role::Session),
    }
}

/// Gives each process its run, which names its session: exactly where a descriptor shows it, else by its start.
fn identify(survey: &Survey, runs: &Runs, writers: &mut [Writer]) {
    let mut taken = HashSet::new();
    let mut unknown = Vec::new();
    for Writer { claim, runs: written } in writers {
        // The interface has a descriptor and a run of its own, in which nothing happens.
        let own = written.iter().filter_map(|id| runs.by_id.get_key_value(id));
        match own.max_by_key(|(_, run)| run.session.is_some()) {
            Some((id, run)) => {
                taken.insert(id);
                apply(survey, run, claim);
            }
            None => unknown.push(claim),
        }
    }
    for (cwd, group) in scanned::by_directory(unknown) {
        let mut here = Vec::new();
        let mut spans = Vec::new();
        for (_, run) in runs.by_id.iter().filter(|(id, _)| !taken.contains(id)) {
            if let Some((began, _)) = run.start.as_ref().filter(|(_, directory)| *directory == cwd) {
                here.push(run);
                spans.push(Span { began: *began, last_active: None });
            }
        }
        let pairings = inference::pair(&scanned::starts(&group), &spans, STARTUP);
        for (claim, pairing) in group.into_iter().zip(pairings) {
            match pairing {
                Pairing::Found(index) => {
                    apply(survey, here[index], claim);
                    if claim.id.is_some() {
                        claim.inferred |= Inferred::ID;
                        claim.add_note(pairing.note());
                    }
                }
                Pairing::Nothing => claim.add_note("no id: its start is not in the log's tail"),
                _ => claim.add_note(pairing.note()),
            }
        }
    }
}

fn apply(survey: &Survey, run: &Run, claim: &mut Claim) {
    if run.session.is_none() {
        claim.add_note("no id until its first prompt");
    }
    let story = run.story(survey.now);
    claim.id.clone_from(&run.session);
    claim.version.clone_from(&run.version);
    claim.cwd = story.directory.clone().or(claim.cwd.take());
    waiting::apply(survey, claim, Arc::new(story), Screen::Animated, &[]);
}
