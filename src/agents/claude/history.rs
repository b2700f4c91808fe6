//! Lists Claude's sessions by their transcripts, `<profile>/projects/<slug of the cwd>/<id>.jsonl`.

use std::ops::ControlFlow;
use std::path::{Path, PathBuf};
use std::sync::Arc;

use jiff::Timestamp;

use super::finder::{self, TranscriptFinder};
use super::spec::SPEC;
use super::transcript::ClaudeTranscript;
use super::{profiles, rows};
use crate::base::text;
use crate::discover::{Findings, ReadRequest, Scan, SessionReport, ended};
use crate::input::{Fault, file, json, lines};
use crate::session::{Fields, Lookups, Session};
use crate::transcript::{MAX_SUMMARY_BYTES, find_last, has, last_text};

/// From this version on, Claude repeats a session's title as the log grows.
const FIRST_VERSION_TO_REPEAT_TITLES: &str = "2.1.100";
/// The title is then within this many bytes of the end, if no line counts for over `LONG_LINE`.
const TITLE_DISTANCE: usize = 96 << 10;
const LONG_LINE: usize = 16 << 10;

pub fn read(
    scan: &Scan,
    request: &ReadRequest,
    since: Timestamp,
    finder: &Arc<TranscriptFinder>,
) -> Findings {
    let mut findings = Findings::default();
    for registry in profiles::registries(scan.context) {
        let resume = profiles::resume(scan.context, &registry);
        let read_log = |log: &Path| -> Result<Option<SessionReport>, Fault> {
            let header = read_header(log, request)?;
            let transcript =
                ClaudeTranscript::new(scan.log_file(log, &rows::SESSION), finder, &header);
            let mut report = ended::build_report(&SPEC, request, header, transcript)?;
            if let Some(report) = &mut report {
                report.resume = Some(resume.clone());
            }
            Ok(report)
        };
        let folders =
            ended::folders_at_depth(&registry.with_file_name("projects"), 1, &mut findings);
        ended::read_logs(
            &SPEC,
            &folders,
            ended::is_jsonl,
            since,
            &mut findings,
            read_log,
        );
    }
    findings
}

/// The parts of a session's row that no summary of its log gives.
fn read_header(log: &Path, request: &ReadRequest) -> Result<Session, Fault> {
    let mut header = read_first_rows(log)?;
    let first_directory = header.cwd.as_deref();
    let has_moved = !first_directory.is_some_and(|cwd| finder::is_filed_under(log, cwd));
    // The search may take the whole log, and a sum of requests seldom needs a directory.
    let needs_directory =
        request.lookups.contains(Lookups::PLACE) || !request.lookups.contains(Lookups::EVERY_LOG);
    if has_moved
        && needs_directory
        && let Some(directory) = find_new_directory(log)?
    {
        header.cwd = Some(directory);
    }
    if request.fields.contains(Fields::TITLE) {
        header.name = find_title(log, header.version.as_deref())?;
    }
    if request.lookups.contains(Lookups::BRANCH) {
        header.local.branch = last_text(log, "gitBranch").filter(|branch| branch != "HEAD");
    }
    Ok(header)
}

/// Reads up to the first row that names a directory.
fn read_first_rows(log: &Path) -> Result<Session, Fault> {
    let mut header = Session {
        id: log.file_stem().and_then(|stem| text::clean(stem.to_str()?)),
        ..Session::default()
    };
    let (file, _) = file::open(log)?;
    lines::forwards(&file, MAX_SUMMARY_BYTES, |line| {
        json::with_line(line, |row| {
            header.started_at = header.started_at.or(row.get("timestamp").time());
            header.cwd = row.get("cwd").path();
            header.entrypoint = row.get("entrypoint").text();
            header.version = row.get("version").text();
        });
        match header.cwd {
            Some(_) => ControlFlow::Break(()),
            None => ControlFlow::Continue(()),
        }
    })?;
    Ok(header)
}

/// The directory of a session whose log has followed it into a worktree. A row's `cwd` also follows
/// the shell's `cd`, so it counts only if the log is filed under it.
fn find_new_directory(log: &Path) -> Result<Option<PathBuf>, Fault> {
    find_last(log, MAX_SUMMARY_BYTES, |line| {
        let directory = json::with_line(line, |row| {
            row.get("relocatedCwd").path().or(row.get("cwd").path())
        })?;
        directory.filter(|directory| finder::is_filed_under(log, directory))
    })
}

/// The name that the user gave the session, or else the one that the model made up.
fn find_title(log: &Path, version: Option<&str>) -> Result<Option<String>, Fault> {
    let is_near_end = version.is_some_and(repeats_titles);
    let mut given = None;
    let mut generated = None;
    let mut distance = 0;
    lines::backwards(log, MAX_SUMMARY_BYTES, |line| {
        if line.len() < LONG_LINE && has!(line, r#"-title""#) {
            json::with_line(line, |row| {
                given = row.get("customTitle").text();
                if generated.is_none() {
                    generated = row.get("aiTitle").text();
                }
            });
        }
        distance += line.len().min(LONG_LINE);
        if given.is_some() || (is_near_end && distance > TITLE_DISTANCE) {
            ControlFlow::Break(())
        } else {
            ControlFlow::Continue(())
        }
    })?;
    Ok(given.or(generated))
}

fn repeats_titles(version: &str) -> bool {
    text::natural_order(version, FIRST_VERSION_TO_REPEAT_TITLES).is_ge()
}
