//! Gemini CLI, which starts a chat file in `tmp/<project>/chats` with each session, and records no pid.

use std::collections::{HashMap, HashSet};
use std::ops::ControlFlow;
use std::path::{Path, PathBuf};

use jiff::SignedDuration;

use super::inference::Pairing;
use super::scanned::{self, Log, STATUSES, Turn};
use super::transcript::{first_row, gather, keep_first, prompt, rows_backwards, stop_if};
use super::{Driver, Survey, Transcript};
use crate::input::Fault;
use crate::input::file::{self, MIB};
use crate::input::json::{self, Object};
use crate::os::Program;
use crate::session::{Details, Evidence, Needs, Reading, Session, Source, Status};

const NAME: &str = "gemini";
/// How long after its process a session may begin. Under load it takes about 9 s.
const STARTUP: SignedDuration = SignedDuration::from_secs(30);

const NODE_VALUE_OPTIONS: &[&str] = &["-r", "--require", "--import", "--loader"];
const UTILITIES: &[&str] = &["mcp", "extensions", "extension", "skills", "skill", "hooks", "hook", "gemma"];
const UTILITY_FLAGS: &[&str] =
    &["-h", "--help", "-v", "--version", "-l", "--list-extensions", "--list-sessions", "--delete-session"];
const VALUE_OPTIONS: &[&str] = &[
    "-m",
    "--model",
    "-p",
    "--prompt",
    "-i",
    "--prompt-interactive",
    "-r",
    "--resume",
    "-e",
    "--extensions",
    "-w",
    "--worktree",
];

/// The id of the message with which Gemini opens every chat. Nobody typed it.
const CONTEXT_MESSAGE: &str = "d04923d38bb0f6017037e74183378ef4";

struct Launch {
    resumes: bool,
}

pub struct Gemini;

impl Driver for Gemini {
    fn name(&self) -> &'static str {
        NAME
    }

    fn statuses(&self) -> &'static [Status] {
        STATUSES
    }

    fn read(&self, survey: &Survey, reading: &mut Reading) {
        let home = survey
            .context
            .path_var("GEMINI_CLI_HOME")
            .or_else(|| survey.context.home.clone())
            .map(|home| home.join(".gemini"));
        let sessions =
            scanned::data_directory(home.as_deref()).map(|home| self.sessions(survey, home, reading));
        reading.add(Source::new(NAME, home.as_deref(), STATUSES), sessions);
    }

    fn runs_as(&self, name: &str) -> bool {
        scanned::is_javascript_runtime(name)
    }

    fn details(&self, transcripts: &[Transcript], needs: Needs) -> Result<Details, Fault> {
        gather(transcripts, needs, |row, details| {
            keep_first(&mut details.instruction, || typed_prompt(row));
            keep_first(&mut details.model, || row.get("model").text());
            keep_first(&mut details.context_tokens, || row.get("tokens").object().get("input").count());
            let calls = row.get("toolCalls").items().into_iter().flatten().rev().map(|call| call.object());
            let writes = calls.filter(|call| {
                call.get("status").is("success")
                    && (call.get("name").is("write_file") || call.get("name").is("replace"))
            });
            details.add_writes(
                writes.filter_map(|call| call.get("resultDisplay").object().get("filePath").path()),
            );
        })
    }
}

impl Gemini {
    fn sessions(&self, survey: &Survey, home: &Path, reading: &mut Reading) -> Vec<Session> {
        let launches = survey.programs(self, launch);
        let mut sessions: Vec<_> =
            launches.iter().map(|(pid, process, _)| scanned::session(NAME, *pid, *process)).collect();
        drop_launchers(&mut sessions);
        if sessions.is_empty() {
            return sessions;
        }
        let index = home.join("projects.json");
        let slugs = reading.or_warn(&index, slugs(&index)).unwrap_or_default();
        for (cwd, mut group) in scanned::by_directory(&mut sessions) {
            let chats = slugs.get(&cwd).map(|slug| home.join("tmp").join(slug).join("chats"));
            let logs = chats
                .map(|chats| scanned::recent_logs(&chats, &group, reading, read_chat))
                .unwrap_or_default();
            let mut pairings = scanned::pair(&group, &logs, STARTUP);
            if let ([session], [pairing @ Pairing::Nothing]) = (&group[..], &mut pairings[..])
                && launches.iter().any(|(pid, _, launch)| session.pid == Some(*pid) && launch.resumes)
            {
                *pairing = resumed(session, &logs);
            }
            scanned::apply(&mut group, pairings, &logs);
        }
        sessions
    }
}

fn launch(program: &Program) -> Option<Launch> {
    let mut words = program.words().skip(1);
    let script = scanned::first_operand(&mut words, NODE_VALUE_OPTIONS)?;
    let is_gemini = Path::new(script).ends_with(NAME)
        || script.contains("/gemini-cli/")
            && ["/gemini.js", "/dist/index.js"].iter().any(|entry| script.ends_with(entry));
    let has = |flags: &[&str]| scanned::has_flag(words.clone(), flags);
    let is_utility = has(UTILITY_FLAGS)
        || scanned::first_operand(words.clone(), VALUE_OPTIONS)
            .is_some_and(|command| UTILITIES.contains(&command));
    (is_gemini && !is_utility).then(|| Launch { resumes: has(&["-r", "--resume"]) })
}

/// Gemini starts itself again with more memory. That child stays in its process group, unlike a tool's shell.
fn drop_launchers(sessions: &mut Vec<Session>) {
    let process =
        |session: &Session| if let Evidence::Seen(process) = session.evidence { Some(process) } else { None };
    let launchers: HashSet<_> =
        sessions.iter().filter_map(process).map(|child| (child.parent, child.group)).collect();
    sessions.retain(|session| {
        !launchers.contains(&(session.pid, process(session).and_then(|process| process.group)))
    });
}

/// A process that was told to resume, alone in its directory, has the one chat that has moved since.
fn resumed(session: &Session, logs: &[Log]) -> Pairing {
    let mut moved = logs.iter().enumerate().filter(|(_, log)| log.turn.last_active > session.started_at);
    match (moved.next(), moved.next()) {
        (Some((index, log)), None) if Some(log.began) < session.started_at => Pairing::Found(index),
        _ => Pairing::Nothing,
    }
}

/// The directory under `tmp` of each project.
fn slugs(index: &Path) -> Result<HashMap<PathBuf, String>, Fault> {
    let contents = file::read(index, MIB)?;
    let projects = json::object(&contents.text)?.get("projects").object();
    let slugs = projects.fields().filter_map(|(path, slug)| Some((path.into(), slug.exact()?.into_owned())));
    Ok(slugs.filter(|(_, slug)| file::is_file_name(slug)).collect())
}

/// Starting Gemini touches other sessions' files, so only the times inside a file count.
fn read_chat(path: &Path) -> Result<Option<Log>, Fault> {
    let header = first_row(path, |row| {
        row.get("sessionId")
            .text()
            .zip(row.get("startTime").time())
            .filter(|_| !row.get("kind").is("subagent"))
    })?;
    let Some((id, began)) = header else { return Ok(None) };
    let mut log = Log { path: path.to_owned(), id, name: None, began, turn: Turn::default() };
    rows_backwards(path, |row| take(row, &mut log))?;
    Ok(Some(log))
}

/// Takes rows newest first, until it has the status and the start of that status.
fn take(row: &Object<'_>, log: &mut Log) -> ControlFlow<()> {
    let (set, turn) = (row.get("$set").object(), &mut log.turn);
    let time = row.get("timestamp").time().or(row.get("startTime").time());
    keep_first(&mut turn.last_active, || set.get("lastUpdated").time().or(time));
    keep_first(&mut log.name, || set.get("summary").text());
    if turn.word.is_none()
        && let Some((word, status)) = status(row, &set)
    {
        (turn.word, turn.status) = (Some(word), status);
        turn.may_be_waiting =
            status == Status::Busy && call_states(row).iter().any(|state| state == "scheduled");
    }
    let is_start = turn.word.is_some() && (turn.status != Status::Busy || typed_prompt(row).is_some());
    turn.since = time.filter(|_| is_start);
    stop_if(is_start)
}

/// What a row says about the turn, if anything.
fn status(row: &Object<'_>, set: &Object<'_>) -> Option<(String, Status)> {
    // The header, or the mark of a resume.
    if !row.get("sessionId").is_null() || !set.get("sessionId").is_null() {
        return Some(("started".to_owned(), Status::Idle));
    }
    let is_bookkeeping = row.fields().all(|(name, _)| matches!(name, "$set" | "$patch"));
    let kind = row.get("type").text().or((!is_bookkeeping).then(String::new))?;
    let (calls, content) = (call_states(row), prompt(row.get("content")));
    let status = match kind.as_str() {
        "user" if is_context(row) => Status::Idle,
        "user" => Status::Busy,
        "gemini" if calls.is_empty() && content.is_some() => Status::Idle,
        "gemini" if !calls.is_empty() && calls.iter().all(|state| state == "cancelled") => Status::Idle,
        "gemini" => Status::Busy,
        "info" if content.as_deref() == Some("Request cancelled.") => Status::Idle,
        "info" | "warning" => return None,
        _ => Status::Unknown,
    };
    Some((kind, status))
}

fn call_states(row: &Object<'_>) -> Vec<String> {
    row.get("toolCalls")
        .items()
        .into_iter()
        .flatten()
        .filter_map(|call| call.object().get("status").text())
        .collect()
}

fn is_context(row: &Object<'_>) -> bool {
    row.get("id").is(CONTEXT_MESSAGE)
        || prompt(row.get("content")).is_some_and(|text| text.starts_with("<session_context>"))
}

fn typed_prompt(row: &Object<'_>) -> Option<String> {
    (row.get("type").is("user") && !is_context(row)).then(|| prompt(row.get("content")))?
}
