//! Finds the logs that sessions have left, for `history`.
//!
//! A later stage decides which of these sessions still run.

use std::fs::{self, DirEntry, Metadata};
use std::io;
use std::path::{Path, PathBuf};
use std::sync::Arc;

use jiff::Timestamp;

use super::evidence::Evidence;
use super::findings::Findings;
use super::report::SessionReport;
use super::request::ReadRequest;
use super::spec::AgentSpec;
use super::unrecognised;
use crate::base::parallel;
use crate::base::progress::SearchProgress;
use crate::input::{Fault, file};
use crate::os::files;
use crate::session::{Fields, Health, Key, Lookups, ProcessState, Session, Status};
use crate::transcript::{LogSummary, Transcript};

/// Builds the report of an ended session. The `header` is what its first lines or its record say.
/// Returns `None` if the session has no id or no conversation.
pub fn build_report(
    spec: &AgentSpec,
    request: &ReadRequest,
    header: Session,
    transcript: impl Transcript + 'static,
) -> Result<Option<SessionReport>, Fault> {
    // A log that lacks a text of `--grep` is still reported, since the session's title may have it.
    let lacks_grep_text = !request.grep.may_be_in(&transcript);
    let wants_every_log = request.lookups.contains(Lookups::EVERY_LOG);
    let mut fields = Fields::STATUS | Fields::SETTING;
    if !lacks_grep_text {
        fields.set(Fields::PROMPT, !wants_every_log);
        fields |= request.fields & Fields::TITLE;
    }
    let summary = transcript.summary(fields)?;
    // A log with no prompt may still have requests, so for those any log that is understood will do.
    let is_wanted = if wants_every_log {
        summary.status != Status::Unknown || unrecognised::check(spec, transcript.path()).is_none()
    } else if lacks_grep_text && summary.ended.is_some() {
        // The end of a turn shows that there was a prompt, which may lie much further back.
        true
    } else {
        has_conversation(&header, &summary, &transcript)?
    };
    if header.id.is_none() || !is_wanted {
        return Ok(None);
    }
    let session = Session {
        key: Key::new(spec.name, None, &[header.id.as_deref(), Some("ended")]),
        agent: spec.name.into(),
        name: header.name.or_else(|| summary.title.clone()),
        // A resumed session can run in another directory than it began in.
        cwd: summary.directory.clone().or(header.cwd),
        // Agents touch the logs of ended sessions, so a time in the log is better than the file's.
        updated_at: summary
            .last_active
            .or(header.updated_at)
            .or_else(|| transcript.last_write()),
        record: Some(transcript.path().to_owned()),
        process: ProcessState::Gone,
        health: Health::Dead,
        ..header
    };
    Ok(Some(SessionReport {
        transcript: Some(Arc::new(transcript)),
        summary: Some(summary),
        lacks_grep_text,
        ..SessionReport::new(session, Evidence::Ended("no process has it"))
    }))
}

/// Whether anything was said in a session. A sub-agent's session counts, as does a log that was
/// read only in part.
fn has_conversation(
    header: &Session,
    summary: &LogSummary,
    transcript: &impl Transcript,
) -> Result<bool, Fault> {
    if header.parent.is_some() || shows_conversation(summary) {
        return Ok(true);
    }
    let fuller = transcript.summary(Fields::PROMPT | Fields::REPLY | Fields::CONTEXT)?;
    Ok(shows_conversation(&fuller))
}

fn shows_conversation(summary: &LogSummary) -> bool {
    let has_words = summary.prompt.is_some() || summary.reply.is_some();
    has_words || summary.context_tokens.is_some() || summary.is_cut || summary.was_rewound
}

/// The folders that are `depth` levels below `root`.
pub fn folders_at_depth(root: &Path, depth: usize, findings: &mut Findings) -> Vec<PathBuf> {
    let mut level = vec![root.to_owned()];
    for _ in 0..depth {
        let mut next_level = Vec::new();
        for folder in &level {
            let children = findings.or_warn(folder, list(folder, may_be_folder));
            next_level.extend(children.unwrap_or_default());
        }
        level = next_level;
    }
    level
}

/// Adds to `findings` the session that `read` finds in each log in the `folders`.
/// A log that was last written before `since` is never opened.
pub fn read_logs(
    spec: &AgentSpec,
    folders: &[PathBuf],
    is_log: impl Fn(&str) -> bool + Sync,
    since: Timestamp,
    findings: &mut Findings,
    read: impl Fn(&Path) -> Result<Option<SessionReport>, Fault> + Sync,
) {
    let logs = list_recent_logs(folders, is_log, since, findings);
    let progress = SearchProgress::new(logs.len());
    let outcomes = parallel::filter_map(&logs, 1, |log| {
        let outcome = read(log);
        progress.advance();
        Some(outcome)
    });
    for (log, outcome) in logs.iter().zip(outcomes) {
        match outcome {
            Ok(Some(report)) => findings.reports.push(report),
            Ok(None) => findings.unrecognised.extend(unrecognised::check(spec, log)),
            Err(fault) => findings.warnings.extend(fault.warning(log)),
        }
    }
}

pub fn is_jsonl(name: &str) -> bool {
    name.ends_with(".jsonl")
}

fn list_recent_logs(
    folders: &[PathBuf],
    is_log: impl Fn(&str) -> bool + Sync,
    since: Timestamp,
    findings: &mut Findings,
) -> Vec<PathBuf> {
    let is_recent_log = |entry: &DirEntry| {
        entry.file_name().to_str().is_some_and(&is_log)
            && file::is_recent(target_metadata(entry), since)
    };
    let listings = parallel::filter_map(folders, 1, |folder| Some(list(folder, is_recent_log)));
    let mut logs = Vec::new();
    for (folder, listing) in folders.iter().zip(listings) {
        logs.extend(findings.or_warn(folder, listing).unwrap_or_default());
    }
    logs
}

/// The paths of the entries in `folder` that `keep` accepts.
fn list(folder: &Path, keep: impl Fn(&DirEntry) -> bool) -> Result<Vec<PathBuf>, Fault> {
    let mut paths = Vec::new();
    for entry in fs::read_dir(folder)? {
        let entry = entry?;
        if keep(&entry) {
            paths.push(entry.path());
        }
    }
    Ok(paths)
}

/// An entry that can't be inspected counts as a folder, so that listing it gives a warning.
fn may_be_folder(entry: &DirEntry) -> bool {
    if let Ok(kind) = entry.file_type()
        && !kind.is_symlink()
    {
        return kind.is_dir();
    }
    match target_metadata(entry) {
        Ok(target) => target.is_dir(),
        Err(error) => !file::is_missing(&error),
    }
}

/// The metadata of an entry, or of the file that it links to.
fn target_metadata(entry: &DirEntry) -> io::Result<Metadata> {
    let metadata = files::entry_metadata(entry)?;
    if metadata.is_symlink() {
        fs::metadata(entry.path())
    } else {
        Ok(metadata)
    }
}
