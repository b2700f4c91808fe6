//! Claude's sessions by their transcripts, `<profile>/projects/<slug of the cwd>/<id>.jsonl`.

use std::ops::ControlFlow;
use std::path::{Path, PathBuf};
use std::sync::Arc;

use jiff::Timestamp;

use super::finder::{self, Finder};
use super::spec::SPEC;
use super::transcript::Conversation;
use super::{profiles, rows};
use crate::base::text;
use crate::discover::{Findings, Request, Scan, SessionReport, ended};
use crate::input::{Fault, file, json, lines};
use crate::session::{Fields, Lookups, Session};
use crate::transcript::{LIMIT, has, last_text};

/// Claude repeats a title within this many bytes, if no line counts as longer than `LONG_LINE`.
const TITLE_REACH: usize = 96 << 10;
/// The first version that does.
const REPEATS_TITLES: &str = "2.1.100";
const LONG_LINE: usize = 16 << 10;

pub fn read(scan: &Scan, request: &Request, since: Timestamp, finder: &Arc<Finder>) -> Findings {
    let mut findings = Findings::default();
    for registry in profiles::registries(scan.context) {
        let resume = profiles::resume(scan.context, &registry);
        let folders = ended::folders(&registry.with_file_name("projects"), 1, &mut findings);
        ended::read_logs(
            &SPEC,
            &folders,
            ended::is_jsonl,
            since,
            &mut findings,
            |log| {
                let header = header(log, request)?;
                let transcript = Conversation::new(scan.log(log, &rows::OWN), finder, &header);
                let report = ended::report(&SPEC, request, header, transcript)?;
                Ok(report.map(|report| SessionReport {
                    resume: Some(resume.clone()),
                    ..report
                }))
            },
        );
    }
    findings
}

fn header(log: &Path, request: &Request) -> Result<Session, Fault> {
    let mut header = Session {
        id: log.file_stem().and_then(|stem| text::clean(stem.to_str()?)),
        ..Session::default()
    };
    lines::forwards(&file::open(log)?.0, LIMIT, |line| {
        json::with_line(line, |row| {
            header.started_at = header.started_at.or(row.get("timestamp").time());
            header.cwd = row.get("cwd").path();
            header.entrypoint = row.get("entrypoint").text();
            header.version = row.get("version").text();
        });
        if header.cwd.is_some() {
            ControlFlow::Break(())
        } else {
            ControlFlow::Continue(())
        }
    })?;
    if !header
        .cwd
        .as_ref()
        .is_some_and(|cwd| finder::is_filed_under(log, cwd))
    {
        header.cwd = moved_to(log)?.or(header.cwd);
    }
    if request.fields.contains(Fields::TITLE) {
        let repeats_it = header
            .version
            .as_ref()
            .is_some_and(|version| text::natural_order(version, REPEATS_TITLES).is_ge());
        header.name = title(log, if repeats_it { TITLE_REACH } else { usize::MAX })?;
    }
    if request.lookups.contains(Lookups::BRANCH) {
        header.local.branch = last_text(log, "gitBranch").filter(|branch| branch != "HEAD");
    }
    Ok(header)
}

/// A transcript follows its session into a worktree. A row's own directory also follows the shell's `cd`.
fn moved_to(log: &Path) -> Result<Option<PathBuf>, Fault> {
    let mut found = None;
    lines::backwards(log, LIMIT, |line| {
        let directory = json::with_line(line, |row| {
            row.get("relocatedCwd").path().or(row.get("cwd").path())
        });
        found = directory
            .flatten()
            .filter(|directory| finder::is_filed_under(log, directory));
        if found.is_some() {
            ControlFlow::Break(())
        } else {
            ControlFlow::Continue(())
        }
    })?;
    Ok(found)
}

/// The name that the user gave it, else the model's.
fn title(log: &Path, reach: usize) -> Result<Option<String>, Fault> {
    let (mut given, mut generated, mut passed) = (None, None, 0);
    lines::backwards(log, LIMIT, |line| {
        if line.len() < LONG_LINE && has!(line, r#"-title""#) {
            json::with_line(line, |row| {
                given = row.get("customTitle").text();
                generated = generated.take().or(row.get("aiTitle").text());
            });
        }
        passed += line.len().min(LONG_LINE);
        if given.is_some() || passed > reach {
            ControlFlow::Break(())
        } else {
            ControlFlow::Continue(())
        }
    })?;
    Ok(given.or(generated))
}
