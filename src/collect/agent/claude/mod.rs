//! Claude Code, which keeps a record for each process in `<profile>/sessions/<pid>.json`.

mod background;
mod finder;
mod history;
mod record;
pub mod transcript;
mod unrecorded;

use std::collections::HashSet;
use std::fs;
use std::os::unix::fs::MetadataExt;
use std::path::{Path, PathBuf};
use std::sync::Arc;

use jiff::Timestamp;

use super::Driver;
use crate::base::error::Warning;
use crate::base::text;
use crate::collect::claim::{Claim, Trail};
use crate::collect::log::{Gate, LIMIT, Part, Story};
use crate::collect::reading::Reading;
use crate::collect::reading::or_warn;
use crate::collect::resume::Resume;
use crate::collect::survey::Survey;
use crate::collect::waiting;
use crate::collect::whoami::Variable;
use crate::input::file::Stamp;
use crate::input::{Fault, file, registry};
use crate::os::context::Context;
use crate::os::{self, Pid};
use crate::session::{Hosting, Key, Needs, Session, Source, Status};

const NAME: &str = "claude";
const SOCKET_VARIABLE: &str = "CLAUDE_CODE_MESSAGING_SOCKET";
const PID_VARIABLE: &str = "CLAUDE_PID";
const ID_VARIABLE: &str = "CLAUDE_CODE_SESSION_ID";

const BY_SOCKET: Variable = Variable {
    name: SOCKET_VARIABLE,
    names: |path, claim| claim.address.as_deref() == Some(Path::new(path)),
};
const BY_ID: Variable = Variable::id(ID_VARIABLE);
const VARIABLES: &[Variable] = &[
    BY_SOCKET,
    Variable {
        name: SOCKET_VARIABLE,
        names: |path, claim| claim.pid.is_some() && claim.pid == socket_pid(path),
    },
    Variable::pid(PID_VARIABLE),
    BY_ID,
];

#[derive(Default)]
pub struct Claude {
    finder: finder::Finder,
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
                survey
                    .context
                    .text_var(variable.name)
                    .is_none_or(|value| nearby.claims.iter().any(|claim| (variable.names)(value, claim)))
            };
            if is_found(&BY_SOCKET) && is_found(&BY_ID) {
                reading.claims.append(&mut nearby.claims);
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
    fn unrecorded_caller(&self, survey: &Survey, recorded: &[Claim]) -> Option<Claim> {
        let context = survey.context;
        let pid = Pid::parse(context.text_var(PID_VARIABLE)?)?;
        let recorded = || recorded.iter().filter(|claim| claim.agent == NAME);
        if recorded().any(|claim| claim.pid == Some(pid))
            || !survey.caller_lineage().any(|ancestor| ancestor == pid)
        {
            return None;
        }
        let process = survey.table.process(pid).found()?;
        // A value that names a recorded session was inherited from that one.
        let own = |variable: Variable| {
            context
                .text_var(variable.name)
                .filter(|value| !recorded().any(|claim| (variable.names)(value, claim)))
        };
        let id = own(BY_ID).and_then(text::clean);
        Some(Claim {
            key: Key::new(NAME, Some(pid), &[id.as_deref()]),
            id,
            address: own(BY_SOCKET).map(PathBuf::from),
            cwd: os::cwd(pid),
            hosting: Hosting::Unlisted,
            notes: vec![format!("pid {pid} has no record")],
            ..Claim::of_process(NAME, pid, process)
        })
    }

    fn history(&self, survey: &Survey, since: Timestamp, reading: &mut Reading) {
        history::read(survey, since, reading);
    }

    fn resume_command(&self, survey: &Survey, session: &Session, _: &Trail) -> Option<Resume> {
        history::resume(survey, session)
    }

    fn last_write(&self, claim: &Claim) -> Option<Timestamp> {
        let (own, stamp) = self.finder.find(&finder::expected(claim)?, Stamp::at)?;
        let theirs = finder::subagents(&own).first().and_then(|newest| Stamp::at(newest).ok()?.modified);
        stamp.ok()?.modified.max(theirs)
    }

    fn story(
        &self,
        survey: &Survey,
        session: &Session,
        trail: &Trail,
        warnings: &mut Vec<Warning>,
    ) -> Option<Story> {
        let mut needs = survey.needs & Needs::ACTIVITY;
        if !matches!(session.status, Status::Busy | Status::Waiting) {
            needs.remove(Needs::CALLS);
        }
        let read = |path: &Path| survey.readers.logs.story(Part::whole(path), &transcript::OWN, needs);
        let (own, read) = self.finder.find(trail.log.as_ref()?, read)?;
        let mut story = Arc::unwrap_or_clone(or_warn(&own, read, warnings)?);
        if session.status != Status::Waiting {
            needs.remove(Needs::CALLS);
        }
        if needs.intersects(Needs::CALLS | Needs::WRITES) {
            add_subagents(survey, &own, needs & (Needs::CALLS | Needs::WRITES), &mut story);
        }
        // Only the record knows what a wait is for. A dialog such as `/model` is about no call.
        match session.waiting_for.as_deref() {
            Some(waiting::PERMISSION) => story.pending.retain(|call| call.gate != Gate::Question),
            Some("dialog open") => story.pending.clear(),
            _ => {}
        }
        Some(story)
    }
}

/// Their writes are the session's, and so is a call for which one of them awaits approval.
fn add_subagents(survey: &Survey, own: &Path, needs: Needs, story: &mut Story) {
    let mut pending = Vec::new();
    for path in finder::subagents(own) {
        // In whole MiB, so that it stays the same part from one look to the next.
        let limit = LIMIT.saturating_sub(story.bytes_read.next_multiple_of(file::MIB));
        // One that can't be read costs only its own writes.
        if let Ok(theirs) =
            survey.readers.logs.story(Part { path, end: None, limit }, &transcript::SUBAGENT, needs)
        {
            story.fill_from(&theirs);
            pending.extend(theirs.pending.iter().filter(|call| !call.is_approved).cloned());
        }
    }
    let is_own_turn =
        story.current_call().is_some_and(|call| !call.is_approved && !call.is(&["Agent", "Task"]));
    if !is_own_turn && !pending.is_empty() {
        story.pending = pending;
    }
    if let Some(writes) = &mut story.writes {
        writes.sort_by_key(|write| std::cmp::Reverse(write.time));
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
        let is_local = |domain: &str| survey.table.is_local_domain(domain);
        for directory in registries {
            let claims = list(directory).and_then(|names| {
                registry::read(directory, &names, survey.now, &mut reading.warnings, |found| {
                    let mut claim = record::parse(&found, is_local)?;
                    if let Some(claim) = &mut claim {
                        background::bridge_handover(claim, survey.now);
                    }
                    if let Some(claim) = claim.as_mut().filter(|_| survey.needs.intersects(Needs::ACTIVITY)) {
                        claim.trail.log = finder::expected(claim);
                    }
                    Ok(claim)
                })
            });
            reading.add(Source::new(NAME, Some(directory), self.statuses()), claims);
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
