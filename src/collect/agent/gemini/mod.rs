//! Gemini CLI, which starts a chat file in `tmp/<project>/chats` with each session, and records no pid.

pub mod chat;
mod history;
mod inputs;

use std::collections::HashMap;
use std::path::{Path, PathBuf};
use std::sync::Arc;

use jiff::{SignedDuration, Timestamp};

use self::inputs::{Input, Inputs};
use super::Driver;
use super::inference::{self, Launch, Seat};
use super::recognition::Arguments;
use super::scanned::{self, Log, STATUSES};
use crate::base::text;
use crate::collect::claim::{Claim, Trail};
use crate::collect::log::{Format, Part};
use crate::collect::reading::Reading;
use crate::collect::resume::Resume;
use crate::collect::survey::Survey;
use crate::collect::waiting::Screen;
use crate::input::file::{self, MIB};
use crate::input::{Fault, json};
use crate::os::context::Context;
use crate::session::{Needs, Session, Status};

const NAME: &str = "gemini";
const HOME_VARIABLE: &str = "GEMINI_CLI_HOME";
const ONE_SHOT: &[&str] = &["-p", "--prompt"];
/// How long after its process a session may begin. Under load it takes about 9 s.
const STARTUP: SignedDuration = SignedDuration::from_secs(30);

#[derive(Default)]
pub struct Gemini {
    inputs: Inputs,
}

impl Driver for Gemini {
    fn name(&self) -> &'static str {
        NAME
    }

    fn statuses(&self) -> &'static [Status] {
        STATUSES
    }

    fn read(&self, survey: &Survey, reading: &mut Reading) {
        scanned::read(self, home(survey.context), reading, |_, reading| self.claims(survey, reading));
    }

    fn history(&self, survey: &Survey, since: Timestamp, reading: &mut Reading) {
        history::read(survey, since, reading);
    }

    fn resume_command(&self, survey: &Survey, _: &Session, _: &Trail) -> Option<Resume> {
        Some(history::resume(survey))
    }

    fn format(&self) -> Option<&'static Format> {
        Some(&chat::FORMAT)
    }
}

impl Gemini {
    fn claims(&self, survey: &Survey, reading: &mut Reading) -> Vec<Claim> {
        let (mut claims, arguments): (Vec<_>, Vec<_>) =
            scanned::sessions(survey, self, reading).into_iter().unzip();
        if claims.is_empty() {
            return claims;
        }
        let stores = stores(survey.context, reading);
        let arguments: HashMap<_, _> = claims.iter().map(|claim| claim.key).zip(arguments).collect();
        for (cwd, group) in scanned::by_directory(&mut claims) {
            let mut chats = Vec::new();
            let mut typed = None;
            for project in stores.iter().filter_map(|(tmp, slugs)| Some(tmp.join(slugs.get(&cwd)?))) {
                let own = self.inputs.since(&project.join("logs.json"), scanned::earliest(&group));
                let read = |path: &Path| read_chat(survey, path, own.as_deref().unwrap_or_default());
                let recent = scanned::recent_logs(survey, &project.join("chats"), &group, reading, read);
                if !recent.is_empty() {
                    // What was typed tells only of the chats beside it.
                    typed = own.filter(|_| chats.is_empty());
                    chats.extend(recent);
                }
            }
            let traces = match &typed {
                Some(typed) => inputs::traces(&chats, typed),
                None => chats.iter().map(Log::trace).collect(),
            };
            let seats: Vec<_> = group.iter().map(|claim| seat(claim, &arguments[&claim.key])).collect();
            for (claim, pairing) in group.into_iter().zip(inference::follow(&seats, &traces, STARTUP)) {
                let screen = screen(&arguments[&claim.key]);
                scanned::apply(survey, claim, pairing, &chats, screen);
            }
        }
        claims
    }
}

fn seat(claim: &Claim, arguments: &Arguments<'_>) -> Seat {
    let mut seat = scanned::seat(claim);
    if arguments.has(ONE_SHOT) {
        seat.drawn = None;
        seat.launch = Launch::OneShot;
    }
    if arguments.has(&["-r", "--resume"]) {
        // It takes `latest` and a number too.
        let id = arguments
            .value(&["-r", "--resume"])
            .filter(|value| value.split('-').count() == 5)
            .and_then(text::clean);
        seat.launch = Launch::Resuming(id);
    }
    seat
}

fn screen(arguments: &Arguments<'_>) -> Screen {
    let approves_all =
        arguments.has(&["-y", "--yolo"]) || arguments.value(&["--approval-mode"]) == Some("yolo");
    if approves_all || arguments.has(ONE_SHOT) { Screen::Headless } else { Screen::Animated }
}

fn home(context: &Context) -> Option<PathBuf> {
    Some(context.path_var(HOME_VARIABLE).or_else(|| context.home.clone())?.join(".gemini"))
}

/// Each `tmp` directory with its projects. Under its sandbox on macOS, Gemini has a second one.
fn stores(context: &Context, reading: &mut Reading) -> Vec<(PathBuf, HashMap<PathBuf, String>)> {
    let mut stores = Vec::new();
    for home in home(context).into_iter().chain(context.in_home(".cache/.gemini")) {
        let index = home.join("projects.json");
        stores.push((home.join("tmp"), reading.or_warn(&index, slugs(&index)).unwrap_or_default()));
    }
    stores
}

/// The directory under `tmp` of each project.
fn slugs(index: &Path) -> Result<HashMap<PathBuf, String>, Fault> {
    let contents = file::read(index, MIB)?;
    let projects = json::object(&contents.text)?.get("projects").object();
    let slugs = projects.fields().filter_map(|(path, slug)| Some((path.into(), slug.exact()?.into_owned())));
    Ok(slugs.filter(|(_, slug)| file::is_file_name(slug)).collect())
}

/// Starting Gemini touches other sessions' files, so only the times inside a file count.
fn read_chat(survey: &Survey, path: &Path, typed: &[Input]) -> Result<Option<Log>, Fault> {
    let header = scanned::first_row(path, |row| match row.get("sessionId").text() {
        Some(id) => Some(id).zip(row.get("startTime").time()).filter(|_| !row.get("kind").is("subagent")),
        // A Gemini that starts removes the chats that have no prompt. One that is in use comes back with no header.
        None => {
            let start_of_id =
                path.file_stem()?.to_str()?.rsplit('-').next().filter(|part| part.len() == 8)?;
            let first = typed.iter().rfind(|input| input.process.starts_with(start_of_id))?;
            Some((first.process.clone(), first.time))
        }
    })?;
    let Some((id, began)) = header else { return Ok(None) };
    let mut chat = Log::read(survey, path, &chat::FORMAT, id, began)?;
    if typed.iter().any(Input::resumes) {
        // Only its prompt ties a chat that was resumed to an input.
        let asked = survey.readers.logs.story(Part::whole(path), &chat::FORMAT, Needs::PROMPT)?;
        let story = Arc::make_mut(&mut chat.story);
        story.prompt.clone_from(&asked.prompt);
        story.prompted = asked.prompted;
    }
    Ok(Some(chat))
}
