//! Claude Code, which keeps a record for each process in `<profile>/sessions/<pid>.json`.

mod record;
pub mod transcript;

use std::collections::HashSet;
use std::fs;
use std::os::unix::fs::MetadataExt;
use std::path::{Path, PathBuf};

use super::{Driver, Survey, Transcript};
use crate::base::text;
use crate::collect::whoami::Variable;
use crate::input::{Fault, file, registry};
use crate::os::context::Context;
use crate::os::{self, Pid};
use crate::session::{Details, Key, Needs, Reading, Session, Source, Status};

const NAME: &str = "claude";
const SOCKET_VARIABLE: &str = "CLAUDE_CODE_MESSAGING_SOCKET";
const PID_VARIABLE: &str = "CLAUDE_PID";
const ID_VARIABLE: &str = "CLAUDE_CODE_SESSION_ID";

const BY_SOCKET: Variable = Variable {
    name: SOCKET_VARIABLE,
    names: |path, session| session.address.as_deref() == Some(Path::new(path)),
};
const BY_ID: Variable = Variable::id(ID_VARIABLE);
const VARIABLES: &[Variable] = &[
    BY_SOCKET,
    Variable {
        name: SOCKET_VARIABLE,
        names: |path, session| session.pid.is_some() && session.pid == socket_pid(path),
    },
    Variable::pid(PID_VARIABLE),
    BY_ID,
];

#[derive(Default)]
pub struct Claude {
    transcripts: transcript::Finder,
}

impl Driver for Claude {
    fn name(&self) -> &'static str {
        NAME
    }

    fn statuses(&self) -> &'static [Status] {
        &[Status::Idle, Status::Busy, Status::Shell, Status::Waiting]
    }

    fn read(&self, survey: &Survey, reading: &mut Reading) {
        let registries = registries(survey.context);
        if let Some(focus) = &survey.focus {
            // Records are named by pid, so the caller's can usually be opened without a search.
            let names = likely_names(survey.context, focus);
            let mut nearby = Reading::default();
            self.read_registries(survey, &registries, |_| Ok(names.clone()), &mut nearby);
            let is_found = |variable: &Variable| {
                survey.context.text_var(variable.name).is_none_or(|value| {
                    nearby.sessions.iter().any(|session| (variable.names)(value, session))
                })
            };
            if is_found(&BY_SOCKET) && is_found(&BY_ID) {
                reading.sessions.append(&mut nearby.sessions);
                reading.warnings.append(&mut nearby.warnings);
                return;
            }
        }
        let list = |directory: &Path| registry::names(directory, record::is_record_name);
        self.read_registries(survey, &registries, list, reading);
    }

    fn variables(&self) -> &'static [Variable] {
        VARIABLES
    }

    /// An older Claude that is started inside another does not register.
    fn unrecorded_caller(&self, survey: &Survey, recorded: &[Session]) -> Option<Session> {
        let context = survey.context;
        let pid = Pid::parse(context.text_var(PID_VARIABLE)?)?;
        let recorded = || recorded.iter().filter(|session| session.agent == NAME);
        if recorded().any(|session| session.pid == Some(pid))
            || !survey.lineage(context.pid).any(|ancestor| ancestor == pid)
        {
            return None;
        }
        let process = survey.kernel.process(pid).found()?;
        // A value that names a recorded session was inherited from that one.
        let own = |variable: Variable| {
            context
                .text_var(variable.name)
                .filter(|value| !recorded().any(|session| (variable.names)(value, session)))
        };
        let id = own(BY_ID).and_then(text::clean);
        Some(Session {
            key: Key::new(NAME, Some(pid), &[id.as_deref()]),
            id,
            address: own(BY_SOCKET).map(PathBuf::from),
            cwd: os::cwd(pid),
            unlisted: true,
            via: Some(PID_VARIABLE),
            notes: vec![format!("pid {pid} has no record")],
            ..Session::of_process(NAME, pid, process)
        })
    }

    fn transcripts(&self, session: &Session) -> Vec<Transcript> {
        self.transcripts.find(session).unwrap_or_default()
    }

    fn details(&self, transcripts: &[Transcript], needs: Needs) -> Result<Details, Fault> {
        transcript::details(transcripts, needs)
    }
}

impl Claude {
    fn read_registries(
        &self,
        survey: &Survey,
        registries: &[PathBuf],
        list: impl Fn(&Path) -> Result<Vec<String>, Fault>,
        reading: &mut Reading,
    ) {
        let is_local = |domain: &str| survey.kernel.is_local_domain(domain);
        for directory in registries {
            let sessions = list(directory).and_then(|names| {
                registry::read(directory, &names, survey.now, &mut reading.warnings, |found| {
                    record::parse(&found, is_local)
                })
            });
            reading.add(Source::new(NAME, Some(directory), self.statuses()), sessions);
            reading.directories.push(directory.clone());
        }
    }
}

/// The `sessions` directory of every profile, each real one once.
fn registries(context: &Context) -> Vec<PathBuf> {
    let registry_of = |profile: PathBuf| profile.join("sessions");
    let home = context.home.iter();
    let mut siblings: Vec<_> = home
        .flat_map(|home| file::children(home, |name| name.starts_with(".claude-")))
        .map(registry_of)
        .collect();
    // Other tools use the prefix too, so a sibling counts only if it has a registry.
    siblings.retain(|registry| registry.is_dir());
    siblings.sort();
    let listed = std::env::split_paths(context.var("SQUADRANT_CLAUDE_DIRS").unwrap_or_default());
    let listed =
        listed.filter(|path| !path.as_os_str().is_empty()).filter_map(|path| context.absolute(&path).ok());
    let named = context.path_var("CLAUDE_CONFIG_DIR").into_iter().chain(listed).map(registry_of);

    let mut all: Vec<_> =
        context.in_home(".claude/sessions").into_iter().chain(siblings).chain(named).collect();
    if all.len() > 1 {
        let mut seen = HashSet::new();
        all.retain(|path| {
            seen.insert(fs::metadata(path).map(|real| (real.dev(), real.ino())).map_err(|_| path.clone()))
        });
    }
    all
}

fn likely_names(context: &Context, focus: &[Pid]) -> Vec<String> {
    let hinted = [
        context.text_var(PID_VARIABLE).and_then(Pid::parse),
        context.text_var(SOCKET_VARIABLE).and_then(socket_pid),
    ];
    let mut pids: Vec<Pid> = focus.iter().copied().chain(hinted.into_iter().flatten()).collect();
    pids.sort();
    pids.dedup();
    pids.iter().map(|pid| format!("{pid}.json")).collect()
}

/// The pid in a socket's default name. A socket may be called anything else.
fn socket_pid(path: &str) -> Option<Pid> {
    Pid::parse(path.rsplit('/').next()?.strip_suffix(".sock")?)
}
