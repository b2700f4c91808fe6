//! pi, which writes a session file from the first prompt on, and records no pid.

use std::collections::HashSet;
use std::ops::ControlFlow;
use std::path::{Path, PathBuf};

use jiff::SignedDuration;
use memchr::memmem;

use super::scanned::{self, Log, STATUSES, Turn};
use super::transcript::{first_row, gather, keep_first, prompt, rows_backwards, stop_if, with_row};
use super::{Driver, Survey, Transcript};
use crate::base::text;
use crate::collect::whoami::Variable;
use crate::input::json::Object;
use crate::input::{Fault, lines};
use crate::os::{self, Program};
use crate::session::{Details, Needs, Reading, Session, Source, Status};

const NAME: &str = "pi";
const ID_VARIABLE: &str = "PI_SESSION_ID";
/// How long after its process a session may begin.
const STARTUP: SignedDuration = SignedDuration::from_secs(15);

pub struct Pi;

impl Driver for Pi {
    fn name(&self) -> &'static str {
        NAME
    }

    fn statuses(&self) -> &'static [Status] {
        STATUSES
    }

    fn read(&self, survey: &Survey, reading: &mut Reading) {
        // This directory holds the sessions of all projects, side by side.
        let flat = survey.context.path_var("PI_CODING_AGENT_SESSION_DIR");
        let home = flat.clone().or_else(|| survey.context.location("PI_CODING_AGENT_DIR", ".pi/agent"));
        let sessions = scanned::data_directory(home.as_deref()).map(|home| {
            let found = survey.programs(self, recognise).into_iter();
            let mut sessions: Vec<_> =
                found.map(|(pid, process, ())| scanned::session(NAME, pid, process)).collect();
            let own = identify_caller(survey, &mut sessions);
            for (cwd, mut group) in
                scanned::by_directory(sessions.iter_mut().filter(|session| session.id.is_none()))
            {
                let directory = flat.clone().unwrap_or_else(|| home.join("sessions").join(slug(&cwd)));
                let mut logs =
                    scanned::recent_logs(&directory, &group, reading, |path| read_log(path, Some(&cwd)));
                logs.retain(|log| Some(&log.id) != own.as_ref());
                let pairings = scanned::pair(&group, &logs, STARTUP);
                scanned::apply(&mut group, pairings, &logs);
            }
            sessions
        });
        reading.add(Source::new(NAME, home.as_deref(), STATUSES), sessions);
    }

    /// macOS knows it by its runtime's name.
    fn runs_as(&self, name: &str) -> bool {
        name == NAME || scanned::is_javascript_runtime(name)
    }

    fn variables(&self) -> &'static [Variable] {
        const { &[Variable::id(ID_VARIABLE)] }
    }

    fn details(&self, transcripts: &[Transcript], needs: Needs) -> Result<Details, Fault> {
        // A result comes after its call, so it is met first.
        let mut succeeded = HashSet::new();
        gather(transcripts, needs, |row, details| {
            let message = row.get("message").object();
            match message.get("role").exact().as_deref() {
                Some("user") => keep_first(&mut details.instruction, || prompt(message.get("content"))),
                Some("toolResult") if message.get("isError").is_false() => {
                    succeeded.extend(message.get("toolCallId").text())
                }
                Some("assistant") => {
                    keep_first(&mut details.model, || message.get("model").text());
                    keep_first(&mut details.context_tokens, || {
                        message.get("usage").object().get("totalTokens").count().filter(|tokens| *tokens > 0)
                    });
                    let calls =
                        message.get("content").items().into_iter().flatten().rev().map(|part| part.object());
                    let writes =
                        calls.filter(|call| call.get("name").is("write") || call.get("name").is("edit"));
                    let written =
                        writes.filter(|call| call.get("id").text().is_some_and(|id| succeeded.contains(&id)));
                    details.add_writes(
                        written.filter_map(|call| call.get("arguments").object().get("path").path()),
                    );
                }
                _ => {}
            }
        })
    }
}

/// pi overwrites its command line with its name. Other programs have that name, but don't run on Node.
fn recognise(program: &Program) -> Option<()> {
    let runtime = (program.name() == NAME).then(|| os::executable(program.pid))??;
    scanned::is_javascript_runtime(runtime.file_name()?.to_str()?).then_some(())
}

fn slug(cwd: &Path) -> PathBuf {
    format!("--{}--", cwd.to_string_lossy().trim_start_matches('/').replace(['/', '\\', ':'], "-")).into()
}

/// pi tells its shell which session it is in, so nothing has to be inferred for the pi above the caller.
fn identify_caller(survey: &Survey, sessions: &mut [Session]) -> Option<String> {
    let id = text::clean(survey.context.text_var(ID_VARIABLE)?)?;
    let position = |pid| sessions.iter().position(|session| session.pid == Some(pid));
    let nearest = survey.lineage(survey.context.pid).find_map(position)?;
    let file = survey
        .context
        .path_var("PI_SESSION_FILE")
        .filter(|path| path.extension().is_some_and(|extension| extension == "jsonl"));
    match file.and_then(|path| read_log(&path, None).ok()?).filter(|log| log.id == id) {
        Some(log) => log.apply(&mut sessions[nearest]),
        None => sessions[nearest].id = Some(id.clone()),
    }
    Some(id)
}

/// `None` if the file is no session, or is one of another directory than `cwd`.
fn read_log(path: &Path, cwd: Option<&Path>) -> Result<Option<Log>, Fault> {
    let header = first_row(path, |row| {
        let is_here = row.get("type").is("session")
            && cwd.is_none_or(|cwd| row.get("cwd").path().as_deref() == Some(cwd));
        row.get("id").text().zip(row.get("timestamp").time()).filter(|_| is_here)
    })?;
    let Some((id, began)) = header else { return Ok(None) };
    let (mut turn, mut name) = (Turn::default(), None);
    rows_backwards(path, |row| take(row, &mut turn))?;
    lines::backwards(path, lines::TAIL, |line| {
        let info = memmem::find(line, br#""session_info""#).and_then(|_| {
            with_row(line, |row| row.get("type").is("session_info").then(|| row.get("name").text()))?
        });
        stop_if(info.map(|given| name = given).is_some())
    })?;
    Ok(Some(Log { path: path.to_owned(), id, name, began, turn }))
}

/// Takes rows newest first, until it has the status and the start of that status.
fn take(row: &Object<'_>, turn: &mut Turn) -> ControlFlow<()> {
    let (message, time) = (row.get("message").object(), row.get("timestamp").time());
    keep_first(&mut turn.last_active, || time);
    let Some(role) = message.get("role").text().filter(|_| row.get("type").is("message")) else {
        return ControlFlow::Continue(());
    };
    if turn.word.is_none() && !matches!(role.as_str(), "system" | "bashExecution" | "custom") {
        let word = message.get("stopReason").text().unwrap_or_else(|| role.clone());
        turn.status = match word.as_str() {
            "user" | "toolResult" | "toolUse" => Status::Busy,
            "stop" | "aborted" | "length" => Status::Idle,
            _ => Status::Unknown,
        };
        turn.word = Some(word);
    }
    let is_start = turn.word.is_some() && (turn.status != Status::Busy || role == "user");
    turn.since = time.filter(|_| is_start);
    stop_if(is_start)
}
