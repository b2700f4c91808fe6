//! Mistral Vibe, whose server holds a lock on `active/<id>.lock` for each session. A terminal starts a server of its own.

mod history;
pub mod journal;
mod store;

use std::path::{Path, PathBuf};

use jiff::Timestamp;

use super::recognition::Launch;
use super::scanned::{self, STATUSES};
use super::{Driver, logged};
use crate::base::error::Warning;
use crate::base::text;
use crate::collect::claim::{Claim, Trail};
use crate::collect::log::Story;
use crate::collect::reading::Reading;
use crate::collect::resume::Resume;
use crate::collect::survey::Survey;
use crate::collect::waiting::Screen;
use crate::input::file::Stamp;
use crate::os::{self, context::Context};
use crate::session::{Key, Needs, Parent, Session, Status};

const NAME: &str = "vibe";
const HOME_VARIABLE: &str = "VIBE_HOME";
const SESSIONS: &str = "unified";

pub struct Vibe;

impl Driver for Vibe {
    fn name(&self) -> &'static str {
        NAME
    }

    fn statuses(&self) -> &'static [Status] {
        STATUSES
    }

    fn read(&self, survey: &Survey, reading: &mut Reading) {
        scanned::read(self, home(survey.context), reading, |_, reading| {
            let launches = survey.launches(self);
            let mut claims = Vec::new();
            for holder in &launches {
                let terminal = launches.iter().find(|launch| Some(launch.pid) == holder.process.parent);
                claims.extend(held(survey, holder, terminal.unwrap_or(holder), reading));
            }
            claims
        });
    }

    fn history(&self, survey: &Survey, since: Timestamp, reading: &mut Reading) {
        history::read(survey, since, reading);
    }

    fn resume_command(&self, survey: &Survey, _: &Session, trail: &Trail) -> Option<Resume> {
        history::resume(survey, trail)
    }

    fn last_write(&self, claim: &Claim) -> Option<Timestamp> {
        store::last_write(claim.trail.log.as_ref()?)
    }

    fn story(
        &self,
        survey: &Survey,
        _: &Session,
        trail: &Trail,
        warnings: &mut Vec<Warning>,
    ) -> Option<Story> {
        super::with_details(survey, trail, warnings, |folder, needs| store::story(survey, folder, needs))
    }
}

fn home(context: &Context) -> Option<PathBuf> {
    context.location(HOME_VARIABLE, ".vibe")
}

/// The sessions whose locks `holder` has, as rows of the process `shown`.
fn held(survey: &Survey, holder: &Launch<'_>, shown: &Launch<'_>, reading: &mut Reading) -> Vec<Claim> {
    let mut locks = os::open_files(holder.pid);
    locks.retain(|file| is_lock(&file.path) && os::holds_lock(holder.pid, file));
    let mut claims: Vec<_> =
        locks.iter().filter_map(|lock| session(survey, shown, &lock.path, reading)).collect();
    for claim in claims.iter_mut().filter(|_| locks.len() > 1) {
        claim.parent = claim.trail.log.as_deref().and_then(store::parent).map(|id| {
            Box::new(Parent { key: Some(Key::new(NAME, claim.pid, &[Some(&id)])), id: Some(id), name: None })
        });
    }
    claims
}

fn is_lock(path: &Path) -> bool {
    path.extension().is_some_and(|extension| extension == "lock")
        && path.parent().is_some_and(|folder| folder.ends_with("active"))
}

fn session(survey: &Survey, launch: &Launch<'_>, lock: &Path, reading: &mut Reading) -> Option<Claim> {
    let folder = lock.ancestors().nth(2)?.join(SESSIONS).join(lock.file_stem()?);
    let id = text::last_part(&folder)?;
    let record = folder.join(store::META);
    let meta = reading.or_warn(&record, store::meta(&record)).unwrap_or_default();
    let base = scanned::claim(NAME, launch.pid, launch.process);
    let taken = Stamp::at(&lock.with_extension("lock.json")).ok().and_then(|stamp| stamp.modified);
    let mut claim = Claim {
        key: Key::new(NAME, base.pid, &[Some(&id)]),
        id: Some(id),
        title: meta.title,
        cwd: meta.cwd.or(base.cwd.clone()),
        started_at: taken.or(base.started_at),
        record: Some(lock.to_owned()),
        ..base
    };
    reading.directories.extend([lock.parent()?.to_owned(), folder.join("journal")]);
    let story = store::story(survey, &folder, Needs::TURN | survey.needs & Needs::SINCE);
    logged::apply(survey, &mut claim, &folder, story, Screen::Unhelpful, reading);
    if launch.arguments.has(&["-p", "--prompt", "--prompt-file"]) {
        logged::expect_turn(&mut claim);
    }
    Some(claim)
}
