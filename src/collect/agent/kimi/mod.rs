//! Kimi Code, which records no pid and holds no file. So only a process that is alone in its directory gets an id.

mod history;
pub mod wire;

use std::path::{Path, PathBuf};
use std::sync::Arc;

use jiff::{SignedDuration, Timestamp};

use super::scanned::{self, STATUSES};
use super::{Driver, logged};
use crate::base::text;
use crate::collect::claim::{Claim, Trail};
use crate::collect::health::START_TOLERANCE;
use crate::collect::log::{Format, Part, Story};
use crate::collect::reading::Reading;
use crate::collect::resume::Resume;
use crate::collect::survey::Survey;
use crate::collect::waiting::{self, Screen};
use crate::input::file::{self, MIB, Stamp};
use crate::input::{Fault, json, registry};
use crate::os::Pid;
use crate::os::context::Context;
use crate::session::{Inferred, Needs, Session, Status};

const NAME: &str = "kimi";
const HOME_VARIABLE: &str = "KIMI_CODE_HOME";
const STATE: &str = "state.json";
const WIRE: &str = "agents/main/wire.jsonl";
/// It draws whatever it logs, and Linux moves a terminal's time only every 8 s.
const DRAWING: SignedDuration = SignedDuration::from_secs(10);

pub struct Kimi;

/// What a session's `state.json` says.
#[derive(Default)]
struct State {
    title: Option<String>,
    cwd: Option<PathBuf>,
    created: Option<Timestamp>,
    /// Only the interface notes the last prompt, so this is a `kimi -p` that is over.
    is_finished_run: bool,
}

/// A session that was written while one of the processes ran.
struct Candidate {
    folder: PathBuf,
    written: Timestamp,
    state: State,
}

impl Driver for Kimi {
    fn name(&self) -> &'static str {
        NAME
    }

    fn statuses(&self) -> &'static [Status] {
        STATUSES
    }

    fn read(&self, survey: &Survey, reading: &mut Reading) {
        scanned::read(self, home(survey.context), reading, |home, reading| {
            self.claims(survey, home, reading)
        });
    }

    fn history(&self, survey: &Survey, since: Timestamp, reading: &mut Reading) {
        history::read(survey, since, reading);
    }

    fn resume_command(&self, survey: &Survey, _: &Session, _: &Trail) -> Option<Resume> {
        Some(history::resume(survey))
    }

    fn format(&self) -> Option<&'static Format> {
        Some(&wire::FORMAT)
    }
}

fn home(context: &Context) -> Option<PathBuf> {
    context.location(HOME_VARIABLE, ".kimi-code")
}

impl Kimi {
    fn claims(&self, survey: &Survey, home: &Path, reading: &mut Reading) -> Vec<Claim> {
        let mut claims: Vec<_> =
            scanned::sessions(survey, self, reading).into_iter().map(|(claim, _)| claim).collect();
        if claims.is_empty() {
            return claims;
        }
        let servers = servers(survey, &home.join("server/instances"), reading);
        claims.retain(|claim| {
            !servers.iter().any(|(pid, beat)| {
                claim.pid == Some(*pid)
                    && claim.started_at.is_none_or(|start| start - START_TOLERANCE <= *beat)
            })
        });
        let index = home.join("workspaces.json");
        let workspaces = reading.or_warn(&index, workspaces(&index)).unwrap_or_default();
        for (cwd, group) in scanned::by_directory(&mut claims) {
            let folder = workspaces
                .iter()
                .find(|(root, _)| *root == cwd)
                .map(|(_, name)| home.join("sessions").join(name));
            let found = folder
                .map(|folder| candidates(&folder, scanned::earliest(&group), reading))
                .unwrap_or_default();
            let is_alone = group.len() == 1;
            for claim in group {
                match found
                    .iter()
                    .filter(|candidate| may_be_of(candidate, claim))
                    .max_by_key(|candidate| candidate.written)
                {
                    Some(newest) if is_alone => adopt(survey, claim, newest, reading),
                    Some(_) => claim.add_note("no id: it can't be told from another that runs here"),
                    None => {
                        claim.status = Status::Idle;
                        claim.inferred |= Inferred::STATUS;
                        claim.add_note("no id until its first prompt");
                    }
                }
                if !claim.pid.is_some_and(|pid| survey.table.reads_terminal(pid)) {
                    logged::expect_turn(claim);
                }
            }
        }
        claims
    }
}

/// `kimi web` hides its arguments as every Kimi does, but registers itself.
fn servers(survey: &Survey, directory: &Path, reading: &mut Reading) -> Vec<(Pid, Timestamp)> {
    let servers = registry::names(directory, |name| name.ends_with(".json")).and_then(|names| {
        registry::read(directory, &names, survey.now, &mut reading.warnings, |record| {
            Ok(record.fields.get("pid").pid().zip(record.modified))
        })
    });
    reading.or_warn(directory, servers).unwrap_or_default()
}

/// Each directory that it has run in, with the name of its folder under `sessions`.
fn workspaces(index: &Path) -> Result<Vec<(PathBuf, String)>, Fault> {
    let contents = file::read(index, MIB)?;
    let listed = json::object(&contents.text)?.get("workspaces").object();
    let named = listed.fields().filter(|(name, _)| file::is_file_name(name));
    Ok(named
        .filter_map(|(name, entry)| Some((entry.object().get("root").path()?, name.to_owned())))
        .collect())
}

fn candidates(workspace: &Path, since: Timestamp, reading: &mut Reading) -> Vec<Candidate> {
    reading.directories.push(workspace.to_owned());
    let names = reading.or_warn(workspace, file::names(workspace)).unwrap_or_default();
    let candidate = |folder: PathBuf| {
        let written = Stamp::at(&folder.join(WIRE)).ok()?.modified.filter(|written| *written >= since)?;
        let path = folder.join(STATE);
        Some(Candidate { state: reading.or_warn(&path, state(&path))?, folder, written })
    };
    names.into_iter().map(|name| workspace.join(name)).filter_map(candidate).collect()
}

fn state(path: &Path) -> Result<State, Fault> {
    let contents = file::read(path, MIB)?;
    let fields = json::object(&contents.text)?;
    Ok(State {
        title: fields.get("title").text().filter(|title| title != "New Session"),
        cwd: fields.get("cwd").path(),
        created: fields.get("createdAt").time(),
        is_finished_run: fields.get("lastPrompt").is_null() && !fields.get("lastTurnReason").is_null(),
    })
}

fn may_be_of(candidate: &Candidate, claim: &Claim) -> bool {
    // A run with `-p` draws nothing while it works, and begins its session as it starts.
    let began_with_it = |created: Timestamp| {
        claim.started_at.is_some_and(|start| (start..start + 3 * DRAWING).contains(&created))
    };
    let was_drawn =
        waiting::last_output(claim).is_none_or(|drawn| candidate.written.duration_since(drawn) < DRAWING);
    claim.started_at.is_none_or(|start| start - START_TOLERANCE <= candidate.written)
        && !candidate.state.is_finished_run
        && (was_drawn || candidate.state.created.is_some_and(began_with_it))
}

fn adopt(survey: &Survey, claim: &mut Claim, session: &Candidate, reading: &mut Reading) {
    claim.id = text::last_part(&session.folder);
    claim.title.clone_from(&session.state.title);
    claim.record = Some(session.folder.join(STATE));
    claim.inferred |= Inferred::ID;
    claim.add_note("id inferred from its directory and its later activity");
    let log = session.folder.join(WIRE);
    reading.directories.extend(log.parent().map(Path::to_owned));
    let mut story = survey.readers.logs.story(Part::whole(&log), &wire::FORMAT, scanned::row_needs(survey));
    if let Ok(story) = &mut story {
        add_requests_of_subagents(survey, &session.folder, story);
    }
    logged::apply(survey, claim, &log, story, Screen::Unhelpful, reading);
}

/// Each sub-agent has a log of its own, beside that of `main`.
fn add_requests_of_subagents(survey: &Survey, session: &Path, story: &mut Arc<Story>) {
    let Some(called) =
        story.pending.iter().find(|call| call.is(&["Agent", "AgentSwarm"])).map(|call| call.time)
    else {
        return;
    };
    for folder in file::children(&session.join("agents"), |name| name != "main") {
        let log = folder.join("wire.jsonl");
        if Stamp::at(&log).is_ok_and(|stamp| stamp.modified >= called)
            && let Ok(theirs) = survey.readers.logs.story(Part::whole(&log), &wire::FORMAT, Needs::TURN)
        {
            Arc::make_mut(story).pending.extend(theirs.pending.iter().filter(|call| call.is_held()).cloned());
        }
    }
}
