//! A Codex thread's rollouts. A rewind or a fork starts a new file, which goes on from a point in an older one.

use std::path::{Path, PathBuf};
use std::sync::Arc;

use jiff::{SignedDuration, Timestamp};

use super::rollout::FORMAT;
use crate::base::time;
use crate::collect::agent::scanned::{first_row, row_needs};
use crate::collect::claim::Claim;
use crate::collect::health::START_TOLERANCE;
use crate::collect::log::{LIMIT, Part, Story};
use crate::collect::survey::Survey;
use crate::input::Fault;
use crate::input::file::{self, MIB, Stamp};
use crate::session::{Needs, Parent, Status};

/// More rewinds in a row than anybody makes. Files that name each other must not make a loop.
const MAX_FILES: usize = 32;

/// A thread's id is a UUIDv7, which starts with its time in milliseconds.
pub fn created(id: &str) -> Option<Timestamp> {
    let digits: String = id.chars().filter(|c| *c != '-').take(13).collect();
    let millis = digits.strip_suffix('7').filter(|time| time.len() == 12)?;
    time::from_millis(i64::from_str_radix(millis, 16).ok()?)
}

/// The ids in `rollout-<time>-<id>.jsonl`, which has `_<a further id>` after a rewind.
pub fn ids_in_name(path: &Path) -> impl Iterator<Item = &str> {
    const UUID_LENGTH: usize = 36;
    let stem =
        path.file_name().and_then(|name| name.to_str()?.strip_prefix("rollout-")?.strip_suffix(".jsonl"));
    stem.into_iter()
        .flat_map(|stem| stem.split('_'))
        .filter_map(|part| part.get(part.len().checked_sub(UUID_LENGTH)?..))
}

/// The rollouts named for `id`, oldest first. They are filed by the local date of their creation,
/// which is within a day of the one in UTC.
pub fn find(home: &Path, id: &str) -> Vec<PathBuf> {
    let mut found = Vec::new();
    for hours in [-24, 0, 24] {
        if let Some(day) =
            created(id).and_then(|time| time.checked_add(SignedDuration::from_hours(hours)).ok())
        {
            let directory = home.join(day.strftime("sessions/%Y/%m/%d").to_string());
            found.extend(file::children(&directory, |name| {
                ids_in_name(Path::new(name)).any(|named| named == id)
            }));
        }
    }
    found.sort();
    found
}

/// Adds what the first line says the thread is, and the story of its last turn.
pub fn fill(survey: &Survey, path: &Path, claim: &mut Claim) -> Result<(), Fault> {
    first_row(path, |row| {
        let meta = row.get("type").is("session_meta").then(|| row.get("payload").object())?;
        claim.cwd = meta.get("cwd").path().or(claim.cwd.take());
        claim.title = meta.get("agent_nickname").text();
        claim.parent = Parent::named(meta.get("parent_thread_id").text(), None);
        claim.kind = meta.get("thread_source").text();
        claim.entrypoint = meta.get("originator").text();
        claim.version = meta.get("cli_version").text();
        claim.started_at = claim.started_at.or(meta.get("timestamp").time());
        Some(())
    })?;
    let mut story = survey.readers.logs.story(Part::whole(path), &FORMAT, row_needs(survey))?;
    // A resumed thread can run in another directory than it began in.
    claim.cwd = story.directory.clone().or(claim.cwd.take());
    if story.word.is_none() && base(path).is_some() {
        // It has had no turn since it was rewound or forked.
        Arc::make_mut(&mut story).status = Status::Idle;
    }
    let predates_host = |time: Option<Timestamp>| {
        claim.seen().zip(time).is_some_and(|(host, time)| host.started.duration_since(time) > START_TOLERANCE)
    };
    // Resuming a thread that was killed in mid-turn writes no end to that turn.
    if story.status == Status::Busy
        && predates_host(story.last_active)
        && predates_host(Stamp::at(path)?.modified)
    {
        Arc::make_mut(&mut story).status = Status::Unknown;
        claim.add_note("its last turn was cut off before this process started");
    }
    claim.trail.story = Some(story);
    Ok(())
}

/// Reads a thread back, through as many of its files as it takes.
pub fn story(survey: &Survey, newest: &Path, needs: Needs) -> Result<Arc<Story>, Fault> {
    let mut story = survey.readers.logs.story(Part::whole(newest), &FORMAT, needs)?;
    let mut path = newest.to_owned();
    for _ in 0..MAX_FILES {
        if story.unanswered.is_empty() || story.is_cut {
            break;
        }
        let Some((older, end)) = base(&path) else { break };
        let limit = LIMIT.saturating_sub(story.bytes_read.next_multiple_of(MIB));
        let part = Part { path: older.clone(), end: Some(end), limit };
        let earlier = survey.readers.logs.story(part, &FORMAT, story.unanswered)?;
        let story = Arc::make_mut(&mut story);
        story.fill_from(&earlier);
        story.unanswered = earlier.unanswered;
        path = older;
    }
    Ok(story)
}

/// The file that a rollout goes on from, and how much of it counts.
fn base(path: &Path) -> Option<(PathBuf, u64)> {
    let (id, end) = first_row(path, |row| {
        let base = row.get("payload").object().get("history_base").object();
        base.get("thread_id").text().zip(base.get("end_byte_offset").count())
    })
    .ok()??;
    // The id is a file's own: the last in its name.
    let ending = format!("{id}.jsonl");
    let mut named = find(path.ancestors().nth(5)?, &id).into_iter();
    let older = named.find(|older| older != path && older.to_string_lossy().ends_with(&ending))?;
    Some((older, end.try_into().ok()?))
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn only_a_version_7_id_has_a_time() {
        assert_eq!(
            created("018f0000-0001-7000-8000-000000000000").unwrap().as_millisecond(),
            0x018f_0000_0001
        );
        assert_eq!(created("018f0000-0001-4000-8000-000000000000"), None);
        assert_eq!(created("é7"), None);
    }
}
