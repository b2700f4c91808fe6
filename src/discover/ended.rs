//! Finds the logs that sessions have left, for `history`. Whether a session still runs is decided later.

use std::fs::{self, DirEntry, Metadata};
use std::io;
use std::path::{Path, PathBuf};
use std::sync::Arc;

use jiff::Timestamp;

use super::evidence::Evidence;
use super::findings::Findings;
use super::report::SessionReport;
use super::request::Request;
use super::spec::AgentSpec;
use super::unrecognised;
use crate::base::parallel;
use crate::base::progress::Progress;
use crate::input::{Fault, file};
use crate::session::{Fields, Health, Key, ProcessState, Session};
use crate::transcript::Transcript;

/// The report of a session with this `header`, which is what its first lines or its record say.
/// `None` if nothing was ever said in it.
pub fn report(
    spec: &AgentSpec,
    request: &Request,
    header: Session,
    transcript: impl Transcript + 'static,
) -> Result<Option<SessionReport>, Fault> {
    let lacks_a_text = !request.grep.may_be_in(&transcript);
    let title = if lacks_a_text {
        Fields::empty()
    } else {
        request.fields & Fields::TITLE
    };
    let summary = transcript.summary(Fields::STATUS | Fields::PROMPT | Fields::SETTING | title)?;
    let has_reply = || {
        let summary = transcript.summary(Fields::REPLY | Fields::CONTEXT);
        summary.map(|summary| summary.reply.is_some() || summary.context_tokens.is_some())
    };
    if header.id.is_none()
        || summary.prompt.is_none() && !summary.is_cut && header.parent.is_none() && !has_reply()?
    {
        return Ok(None);
    }
    let session = Session {
        key: Key::new(spec.name, None, &[header.id.as_deref(), Some("ended")]),
        agent: spec.name.into(),
        name: header.name.or_else(|| summary.title.clone()),
        // A resumed session can run in another directory than it began in.
        cwd: summary.directory.clone().or(header.cwd),
        // Agents touch the logs of sessions that are over, so a time in the log is the better one.
        updated_at: summary
            .last_active
            .or(header.updated_at)
            .or_else(|| transcript.last_write()),
        record: Some(transcript.path().to_owned()),
        process: ProcessState::Gone,
        health: Health::Dead,
        ..header
    };
    let report = SessionReport::new(session, Evidence::Ended("no process has it"));
    Ok(Some(SessionReport {
        transcript: Some(Arc::new(transcript)),
        summary: Some(summary),
        lacks_a_text,
        ..report
    }))
}

/// The folders that are `depth` levels below `root`.
pub fn folders(root: &Path, depth: usize, findings: &mut Findings) -> Vec<PathBuf> {
    let mut level = vec![root.to_owned()];
    for _ in 0..depth {
        let listed = level
            .iter()
            .filter_map(|folder| findings.or_warn(folder, entries(folder, is_folder)));
        level = listed.flatten().collect();
    }
    level
}

/// Adds the session that `read` finds in each file of the `folders` that has a log's name and was written at or
/// after `since`. Older ones are never opened.
pub fn read_logs(
    spec: &AgentSpec,
    folders: &[PathBuf],
    is_log: impl Fn(&str) -> bool + Sync,
    since: Timestamp,
    findings: &mut Findings,
    read: impl Fn(&Path) -> Result<Option<SessionReport>, Fault> + Sync,
) {
    let is_recent = |entry: &DirEntry| {
        entry.file_name().to_str().is_some_and(&is_log) && file::is_recent(metadata(entry), since)
    };
    let listed = parallel::filter_map(folders, 1, |folder| Some(entries(folder, is_recent)));
    let logs = folders
        .iter()
        .zip(listed)
        .filter_map(|(folder, logs)| findings.or_warn(folder, logs));
    let logs: Vec<_> = logs.flatten().collect();
    let progress = Progress::of(logs.len());
    let reports =
        parallel::filter_map(&logs, 1, |log| Some(read(log)).inspect(|_| progress.step()));
    for (log, report) in logs.iter().zip(reports) {
        match findings.or_warn(log, report) {
            Some(Some(report)) => findings.reports.push(report),
            Some(None) => findings.unrecognised.extend(unrecognised::check(spec, log)),
            None => {}
        }
    }
}

pub fn is_jsonl(name: &str) -> bool {
    name.ends_with(".jsonl")
}

fn entries(folder: &Path, keep: impl Fn(&DirEntry) -> bool) -> Result<Vec<PathBuf>, Fault> {
    let mut paths = Vec::new();
    for entry in fs::read_dir(folder)? {
        paths.extend(Some(entry?).filter(&keep).map(|entry| entry.path()));
    }
    Ok(paths)
}

/// What can't be seen may be one, and then has its warning when it is listed.
fn is_folder(entry: &DirEntry) -> bool {
    match entry.file_type() {
        Ok(kind) if !kind.is_symlink() => kind.is_dir(),
        _ => {
            metadata(entry).map_or_else(|error| !file::is_missing(&error), |target| target.is_dir())
        }
    }
}

/// Asking the entry spares the kernel a walk along the whole path.
fn metadata(entry: &DirEntry) -> io::Result<Metadata> {
    let own = entry.metadata()?;
    if own.is_symlink() {
        fs::metadata(entry.path())
    } else {
        Ok(own)
    }
}
