//! Gemini CLI, which starts a chat file in `tmp/<project>/chats` with each session, and records no pid.

pub mod chat;

use std::collections::HashMap;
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
use crate::session::{Source, Status};

const NAME: &str = "gemini";
/// How long after its process a session may begin. Under load it takes about 9 s.
const STARTUP: SignedDuration = SignedDuration::from_secs(30);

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

    fn format(&self) -> Option<&'static Format> {
        Some(&chat::FORMAT)
    }
}

impl Gemini {
    fn claims(&self, survey: &Survey, home: &Path, reading: &mut Reading) -> Vec<Claim> {
        let (mut claims, arguments): (Vec<_>, Vec<_>) =
            scanned::sessions(survey, self, reading).into_iter().unzip();
        if claims.is_empty() {
            return claims;
        }
        let index = home.join("projects.json");
        let slugs = reading.or_warn(&index, slugs(&index)).unwrap_or_default();
        let arguments: HashMap<_, _> = claims.iter().map(|claim| claim.key).zip(arguments).collect();
        for (cwd, group) in scanned::by_directory(&mut claims) {
            let chats = slugs.get(&cwd).map(|slug| home.join("tmp").join(slug).join("chats"));
            let logs = chats
                .map(|chats| {
                    scanned::recent_logs(survey, &chats, &group, reading, |path| read_chat(survey, path))
                })
                .unwrap_or_default();
            let mut pairings = scanned::pair(&group, &logs, STARTUP);
            if let ([claim], [pairing @ Pairing::Nothing]) = (&group[..], &mut pairings[..])
                && arguments[&claim.key].has("-r --resume")
            {
                *pairing = resumed(claim, &logs);
            }
            for (claim, pairing) in group.into_iter().zip(pairings) {
                let is_headless = arguments[&claim.key].has("-p --prompt");
                let screen = if is_headless { Screen::Headless } else { Screen::Animated };
                scanned::apply(survey, claim, pairing, &logs, screen);
            }
        }
        claims
    }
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
