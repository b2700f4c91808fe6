//! Finds the sessions that have ended, in the logs that they left.

use std::cmp::Reverse;
use std::collections::{HashMap, HashSet};
use std::fs::{self, DirEntry};
use std::path::{Path, PathBuf};

use jiff::{SignedDuration, Timestamp};

use super::claim::{Claim, Evidence, Trail};
use super::gather::{self, Gathered};
use super::log::Story;
use super::reading::Reading;
use super::survey::Survey;
use crate::base::parallel;
use crate::input::{Fault, file};
use crate::session::{Key, Needs, ProcessState, Query};

/// The sessions that were active within the `period`, and run no more.
pub fn gather(survey: &mut Survey, query: &Query, period: SignedDuration) -> Gathered {
    let since = survey.now.checked_sub(period).unwrap_or(Timestamp::MIN);
    let mut logged = Reading::default();
    for driver in survey.drivers().filter(|driver| query.admits(driver.name())) {
        driver.history(survey, since, &mut logged);
    }
    // Of the present, only the ids that run and the configured projects matter.
    let needs = survey.needs;
    survey.needs &= Needs::CREWS;
    let mut gathered = gather::all(survey, query, Reading::default(), None);
    survey.needs = needs;

    let reading = &mut gathered.reading;
    reading.claims.retain(Claim::is_running);
    reading.claims = ended(logged.claims, since, &reading.claims);
    reading.warnings.append(&mut logged.warnings);
    gathered
}

/// What the story that is given to [`claim`] must answer.
pub fn needs(survey: &Survey) -> Needs {
    Needs::STATUS | Needs::PROMPT | survey.needs & Needs::TITLE
}

/// The session with this log and story, unless it never had a prompt. Its directory is for the reader to add.
pub fn claim(agent: &'static str, id: String, log: &Path, story: &Story) -> Option<Claim> {
    (story.prompt.is_some() || story.is_cut).then(|| Claim {
        agent: agent.into(),
        id: Some(id),
        title: story.title.clone(),
        // Agents touch the logs of sessions that are over, so a time in the log is the better one.
        updated_at: story.last_active.or_else(|| file::Stamp::at(log).ok()?.modified),
        record: Some(log.to_owned()),
        trail: Trail { log: Some(log.to_owned()), story: Some(story.clone().into()) },
        ..Claim::default()
    })
}

/// The folders that are `depth` levels below `root`.
pub fn folders(root: &Path, depth: usize, reading: &mut Reading) -> Vec<PathBuf> {
    let mut level = vec![root.to_owned()];
    for _ in 0..depth {
        let listed = level.iter().filter_map(|folder| reading.or_warn(folder, entries(folder, is_folder)));
        level = listed.flatten().collect();
    }
    level
}

/// Adds the session that `read` finds in each file of the `folders` that has a log's name and was written at or
/// after `since`. Older ones are never opened.
pub fn read_logs(
    folders: &[PathBuf],
    is_log: impl Fn(&str) -> bool + Sync,
    since: Timestamp,
    reading: &mut Reading,
    read: impl Fn(&Path) -> Result<Option<Claim>, Fault> + Sync,
) {
    let is_recent = |entry: &DirEntry| {
        entry.file_name().to_str().is_some_and(&is_log) && written(entry).is_some_and(|time| time >= since)
    };
    let listed = parallel::filter_map(folders, 1, |folder| Some(entries(folder, is_recent)));
    let logs = folders.iter().zip(listed).filter_map(|(folder, logs)| reading.or_warn(folder, logs));
    let logs: Vec<_> = logs.flatten().collect();
    for (log, claim) in logs.iter().zip(parallel::filter_map(&logs, 1, |log| Some(read(log)))) {
        let claim = reading.or_warn(log, claim).flatten();
        reading.claims.extend(claim);
    }
}

pub fn is_jsonl(name: &str) -> bool {
    name.ends_with(".jsonl")
}

fn entries(folder: &Path, keep: impl Fn(&DirEntry) -> bool) -> Result<Vec<PathBuf>, Fault> {
    Ok(fs::read_dir(folder)?.flatten().filter(keep).map(|entry| entry.path()).collect())
}

fn is_folder(entry: &DirEntry) -> bool {
    entry.file_type().is_ok_and(|kind| kind.is_dir() || kind.is_symlink() && entry.path().is_dir())
}

/// Asking the entry spares the kernel a walk along the whole path.
fn written(entry: &DirEntry) -> Option<Timestamp> {
    let own = entry.metadata().ok()?;
    file::modified(&if own.is_symlink() { fs::metadata(entry.path()).ok()? } else { own })
}

/// Of the sessions that were `logged`, those that were active at or after `since` and are none of the `running`.
fn ended(mut logged: Vec<Claim>, since: Timestamp, running: &[Claim]) -> Vec<Claim> {
    // A session has several logs after a rewind, or in a profile that was copied.
    logged.sort_by_cached_key(|claim| Reverse((claim.updated_at, claim.record.clone())));
    let mut seen: HashSet<_> = running.iter().map(|claim| (claim.agent.clone(), claim.id.clone())).collect();
    let mut unidentified: Vec<_> = running.iter().filter(|claim| claim.id.is_none()).collect();
    unidentified.sort_by_key(|claim| Reverse(claim.started_at));
    let earliest: HashMap<_, _> =
        unidentified.into_iter().map(|claim| ((claim.agent.clone(), claim.cwd.clone()), claim)).collect();
    logged.retain_mut(|claim| {
        if claim.updated_at < Some(since) || !seen.insert((claim.agent.clone(), claim.id.clone())) {
            return false;
        }
        // A process whose session is not known may have any of those in its directory.
        if let Some(other) = earliest.get(&(claim.agent.clone(), claim.cwd.clone())) {
            if other.started_at <= claim.updated_at {
                return false;
            }
            claim
                .notes
                .extend(other.pid.map(|pid| format!("pid {pid} has no id yet, and may have resumed it")));
        }
        claim.key = Key::new(&claim.agent, None, &[claim.id.as_deref(), Some("ended")]);
        claim.evidence = Evidence::Ended("no process has it");
        claim.signals.process = ProcessState::Gone;
        true
    });
    logged
}
