//! Gemini CLI, which starts a chat file in `tmp/<project>/chats` with each session, and records no pid.

pub mod chat;

use std::collections::{HashMap, HashSet};
use std::path::{Path, PathBuf};

use jiff::SignedDuration;

use super::Driver;
use super::inference::Pairing;
use super::scanned::{self, Log, STATUSES};
use crate::collect::claim::Claim;
use crate::collect::log::Format;
use crate::collect::reading::Reading;
use crate::collect::survey::Survey;
use crate::collect::waiting::Screen;
use crate::input::file::{self, MIB};
use crate::input::{Fault, json};
use crate::os::Program;
use crate::session::{Source, Status};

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

struct Launch {
    resumes: bool,
    screen: Screen,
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
        let claims = scanned::data_directory(home.as_deref()).map(|home| self.claims(survey, home, reading));
        reading.add(Source::new(NAME, home.as_deref(), STATUSES), claims);
    }

    fn runs_as(&self, name: &str) -> bool {
        scanned::is_javascript_runtime(name)
    }

    fn format(&self) -> Option<&'static Format> {
        Some(&chat::FORMAT)
    }
}

impl Gemini {
    fn claims(&self, survey: &Survey, home: &Path, reading: &mut Reading) -> Vec<Claim> {
        let launches = survey.programs(self, launch);
        let mut claims: Vec<_> =
            launches.iter().map(|(pid, process, _)| scanned::claim(NAME, *pid, *process)).collect();
        drop_launchers(&mut claims);
        if claims.is_empty() {
            return claims;
        }
        let index = home.join("projects.json");
        let slugs = reading.or_warn(&index, slugs(&index)).unwrap_or_default();
        let launches: HashMap<_, _> = launches.iter().map(|(pid, _, launch)| (*pid, launch)).collect();
        let launch_of = |claim: &Claim| launches.get(&claim.pid?);
        for (cwd, group) in scanned::by_directory(&mut claims) {
            let chats = slugs.get(&cwd).map(|slug| home.join("tmp").join(slug).join("chats"));
            let logs = chats
                .map(|chats| {
                    scanned::recent_logs(survey, &chats, &group, reading, |path| read_chat(survey, path))
                })
                .unwrap_or_default();
            let mut pairings = scanned::pair(&group, &logs, STARTUP);
            if let ([claim], [pairing @ Pairing::Nothing]) = (&group[..], &mut pairings[..])
                && launch_of(claim).is_some_and(|launch| launch.resumes)
            {
                *pairing = resumed(claim, &logs);
            }
            for (claim, pairing) in group.into_iter().zip(pairings) {
                let screen = launch_of(claim).map_or(Screen::Animated, |launch| launch.screen);
                scanned::apply(survey, claim, pairing, &logs, screen);
            }
        }
        claims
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
    (is_gemini && !is_utility).then(|| Launch {
        resumes: has(&["-r", "--resume"]),
        screen: if has(&["-p", "--prompt"]) { Screen::Headless } else { Screen::Animated },
    })
}

/// Gemini starts itself again with more memory. That child stays in its process group, unlike a tool's shell.
fn drop_launchers(claims: &mut Vec<Claim>) {
    let launchers: HashSet<_> =
        claims.iter().filter_map(Claim::seen).map(|child| (child.parent, child.group)).collect();
    claims.retain(|claim| !launchers.contains(&(claim.pid, claim.seen().and_then(|process| process.group))));
}

/// A process that was told to resume, alone in its directory, has the one chat that has moved since.
fn resumed(claim: &Claim, logs: &[Log]) -> Pairing {
    let mut moved = logs.iter().enumerate().filter(|(_, log)| log.story.last_active > claim.started_at);
    match (moved.next(), moved.next()) {
        (Some((index, log)), None) if Some(log.began) < claim.started_at => Pairing::Found(index),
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
fn read_chat(survey: &Survey, path: &Path) -> Result<Option<Log>, Fault> {
    let header = scanned::first_row(path, |row| {
        let header = row.get("sessionId").text().zip(row.get("startTime").time());
        header.filter(|_| !row.get("kind").is("subagent"))
    })?;
    header.map(|(id, began)| Log::read(survey, path, &chat::FORMAT, id, began)).transpose()
}
