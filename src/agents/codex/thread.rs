//! A Codex thread's rollouts. A rewind or a fork starts a new file, which goes on from a point in an older one.

use std::path::{Path, PathBuf};
use std::sync::Arc;

use jiff::{SignedDuration, Timestamp};

use super::rollout::{self, FORMAT};
use super::spec::{DEFAULT_HOME, HOME_VARIABLE};
use crate::base::time;
use crate::discover::evidence::START_TOLERANCE;
use crate::discover::{Request, Resume, Scan, SessionReport};
use crate::input::Fault;
use crate::input::file::{self, Stamp};
use crate::os::context::Context;
use crate::session::Inferred;
use crate::session::{Fields, Parent, Session, Status};
use crate::transcript::{Call, Gate};
use crate::transcript::{Direction, LogFile, LogSummary, Transcript, Visit, first_row, read_chain};

/// More rewinds in a row than anybody makes. Files that name each other must not make a loop.
const MAX_FILES: usize = 32;
pub const ARCHIVE: &str = "archived_sessions";

/// A thread's id is a UUIDv7, which starts with its time in milliseconds.
pub fn created(id: &str) -> Option<Timestamp> {
    let digits: String = id.chars().filter(|c| *c != '-').take(13).collect();
    let millis = digits.strip_suffix('7').filter(|time| time.len() == 12)?;
    time::from_millis(i64::from_str_radix(millis, 16).ok()?)
}

/// The ids in `rollout-<time>-<id>.jsonl`, which has `_<a further id>` after a rewind.
pub fn ids_in_name(path: &Path) -> impl Iterator<Item = &str> {
    const UUID_LENGTH: usize = 36;
    let stem = path.file_name().and_then(|name| {
        name.to_str()?
            .strip_prefix("rollout-")?
            .strip_suffix(".jsonl")
    });
    stem.into_iter()
        .flat_map(|stem| stem.split('_'))
        .filter_map(|part| part.get(part.len().checked_sub(UUID_LENGTH)?..))
}

/// The rollouts named for `id`, oldest first. They are filed by the local date of their creation,
/// which is within a day of the one in UTC.
pub fn find(home: &Path, id: &str) -> Result<Vec<PathBuf>, Fault> {
    let mut found = Vec::new();
    for hours in [-24, 0, 24] {
        if let Some(day) =
            created(id).and_then(|time| time.checked_add(SignedDuration::from_hours(hours)).ok())
        {
            let directory = home.join(day.strftime("sessions/%Y/%m/%d").to_string());
            found.extend(file::children(&directory, |name| {
                ids_in_name(Path::new(name)).any(|named| named == id)
            })?);
        }
    }
    found.sort();
    Ok(found)
}

/// Adds what the first line says the thread is, and the summary of its last turn.
pub fn fill(
    scan: &Scan,
    request: &Request,
    path: &Path,
    report: &mut SessionReport,
) -> Result<(), Fault> {
    first_row(path, |row| {
        let meta = row
            .get("type")
            .is("session_meta")
            .then(|| row.get("payload").object())?;
        report.cwd = meta.get("cwd").path().or(report.cwd.take());
        report.name = meta.get("agent_nickname").text();
        report.parent = Parent::named(meta.get("parent_thread_id").text(), None);
        report.kind = meta.get("thread_source").text();
        report.entrypoint = meta.get("originator").text();
        report.version = meta.get("cli_version").text();
        report.started_at = report.started_at.or(meta.get("timestamp").time());
        Some(())
    })?;
    let mut summary = scan.log(path, &FORMAT).summary(request.status_fields())?;
    // A resumed thread can run in another directory than it began in.
    report.cwd = summary.directory.clone().or(report.cwd.take());
    if summary.word.is_none() && base(path).is_some() {
        // The thread has had no turn since it was rewound or forked.
        Arc::make_mut(&mut summary).status = Status::Idle;
    }
    let host = report.seen();
    let predates_host = |time: Option<Timestamp>| {
        host.zip(time)
            .is_some_and(|(host, time)| host.started.duration_since(time) > START_TOLERANCE)
    };
    // Resuming a thread that was killed in mid-turn writes no end to that turn.
    if summary.status == Status::Busy
        && predates_host(summary.last_active)
        && predates_host(Stamp::at(path)?.modified)
    {
        Arc::make_mut(&mut summary).status = Status::Unknown;
        report.add_note("its last turn was cut off before this process started");
    }
    let has_just_ended =
        summary.status == Status::Idle && summary.ended.is_some() && !predates_host(summary.ended);
    if let Some(plan) = (has_just_ended && report.entrypoint.as_deref() != Some("codex_exec"))
        .then(|| rollout::find_proposed_plan(path))
        .flatten()
    {
        let asked = Call {
            tool: Some("plan".to_owned()),
            subject: Some(plan),
            gate: Gate::Approval,
            time: summary.ended,
            ..Call::default()
        };
        summary = Arc::new(LogSummary {
            status: Status::Busy,
            pending: vec![asked],
            ..Arc::unwrap_or_clone(summary)
        });
        // Nothing is logged if the user dismisses the question.
        report.inferred |= Inferred::STATUS;
    }
    report.summary = Some(summary);
    Ok(())
}

/// A thread's transcript, from its newest rollout back.
pub struct Rollouts(pub LogFile);

impl Rollouts {
    /// Newest first. Each is looked for only when it is reached.
    fn files(&self) -> impl Iterator<Item = LogFile> {
        let mut newer: Option<LogFile> = None;
        let older = |newer: &LogFile| {
            base(newer.path()).map(|(path, end)| newer.sibling(&path, &FORMAT).ending_at(end))
        };
        let next = move || {
            newer = newer.as_ref().map_or_else(|| Some(self.0.clone()), older);
            newer.clone()
        };
        std::iter::from_fn(next).take(MAX_FILES)
    }
}

impl Transcript for Rollouts {
    fn path(&self) -> &Path {
        self.0.path()
    }

    fn summary(&self, fields: Fields) -> Result<Arc<LogSummary>, Fault> {
        let (mut summary, mut older) = (self.0.summary(fields)?, self.files().skip(1));
        while !summary.unanswered.is_empty()
            && !summary.is_cut
            && let Some(file) = older.next()
        {
            let earlier = file.after(&summary).summary(summary.unanswered)?;
            let summary = Arc::make_mut(&mut summary);
            summary.fill_from(&earlier);
            summary.unanswered = earlier.unanswered;
        }
        Ok(summary)
    }

    fn plain_files(&self) -> Option<Vec<PathBuf>> {
        Some(self.files().map(|file| file.path().to_owned()).collect())
    }

    fn read(&self, direction: Direction, fields: Fields, visit: Visit<'_>) -> Result<(), Fault> {
        read_chain(self.files().collect(), direction, fields, visit)
    }
}

/// A rollout is `<home>/sessions/<year>/<month>/<day>/<name>`, or is in the archive.
pub fn home_of(rollout: &Path) -> Option<&Path> {
    rollout
        .ancestors()
        .nth(if is_archived(rollout) { 2 } else { 5 })
}

fn is_archived(rollout: &Path) -> bool {
    rollout
        .parent()
        .is_some_and(|folder| folder.ends_with(ARCHIVE))
}

/// A sub-agent is its parent's to resume.
pub fn resume(context: &Context, session: &Session, rollout: &Path) -> Option<Resume> {
    let home = home_of(rollout).filter(|_| session.kind.as_deref() != Some("subagent"))?;
    let command = if is_archived(rollout) {
        "codex unarchive {id} && codex resume {id}"
    } else {
        "codex resume {id}"
    };
    Some(Resume::from_anywhere(command).in_profile(context, HOME_VARIABLE, home, DEFAULT_HOME))
}

/// The file that a rollout goes on from, and how much of it counts.
fn base(path: &Path) -> Option<(PathBuf, u64)> {
    let (id, end) = first_row(path, |row| {
        let base = row.get("payload").object().get("history_base").object();
        base.get("thread_id")
            .text()
            .zip(base.get("end_byte_offset").count())
    })
    .ok()??;
    // The id is a file's own: the last in its name.
    let ending = format!("{id}.jsonl");
    let mut named = find(home_of(path)?, &id).ok()?.into_iter();
    let older = named.find(|older| older != path && older.to_string_lossy().ends_with(&ending))?;
    Some((older, end.try_into().ok()?))
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn only_a_version_7_id_has_a_time() {
        assert_eq!(
            created("018f0000-0001-7000-8000-000000000000")
                .unwrap()
                .as_millisecond(),
            0x018f_0000_0001
        );
        assert_eq!(created("018f0000-0001-4000-8000-000000000000"), None);
        assert_eq!(created("é7"), None);
    }
}
