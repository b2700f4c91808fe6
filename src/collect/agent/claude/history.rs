//! Claude's sessions by their transcripts, `<profile>/projects/<slug of the cwd>/<id>.jsonl`.

use std::ops::ControlFlow;
use std::path::{Path, PathBuf};

use jiff::Timestamp;

use super::{NAME, finder, registries, transcript};
use crate::base::text;
use crate::collect::claim::Claim;
use crate::collect::history;
use crate::collect::log::{LIMIT, Part, has};
use crate::collect::reading::Reading;
use crate::collect::resume::Resume;
use crate::collect::survey::Survey;
use crate::input::{Fault, json, lines};
use crate::session::{Needs, Session};

/// Claude repeats a title within this many bytes, if no line counts as longer than `LONG_LINE`.
const TITLE_REACH: usize = 96 << 10;
const LONG_LINE: usize = 16 << 10;

pub fn read(survey: &Survey, since: Timestamp, reading: &mut Reading) {
    for registry in registries(survey.context) {
        let folders = history::folders(&registry.with_file_name("projects"), 1, reading);
        history::read_logs(&folders, history::is_jsonl, since, reading, |log| session(survey, log));
    }
}

pub fn resume(survey: &Survey, session: &Session) -> Option<Resume> {
    // Its record is in `sessions`, or is the transcript itself.
    let record = session.record.as_deref()?;
    let profile = record.ancestors().nth(if record.extension()? == "jsonl" { 3 } else { 2 })?;
    Some(
        Resume::new("claude --resume {id}")
            .in_profile(survey.context, "CLAUDE_CONFIG_DIR", profile, ".claude"),
    )
}

fn session(survey: &Survey, log: &Path) -> Result<Option<Claim>, Fault> {
    let story = survey.readers.logs.story(Part::whole(log), &transcript::OWN, history::needs(survey))?;
    let id = log.file_stem().and_then(|stem| text::clean(stem.to_str()?));
    let Some(mut claim) = id.and_then(|id| history::claim(NAME, id, log, &story)) else { return Ok(None) };
    lines::forwards(log, LIMIT, |line| {
        json::with_line(line, |row| {
            claim.started_at = claim.started_at.or(row.get("timestamp").time());
            claim.cwd = row.get("cwd").path();
            claim.entrypoint = row.get("entrypoint").text();
            claim.version = row.get("version").text();
        });
        if claim.cwd.is_some() { ControlFlow::Break(()) } else { ControlFlow::Continue(()) }
    })?;
    if !claim.cwd.as_ref().is_some_and(|cwd| finder::is_filed_under(log, cwd)) {
        claim.cwd = moved_to(log)?.or(claim.cwd);
    }
    if survey.needs.contains(Needs::TITLE) {
        claim.title = title(log)?;
    }
    Ok(Some(claim))
}

/// A transcript follows its session into a worktree. A row's own directory also follows the shell's `cd`.
fn moved_to(log: &Path) -> Result<Option<PathBuf>, Fault> {
    let mut found = None;
    lines::backwards(log, LIMIT, |line| {
        let directory = json::with_line(line, |row| row.get("relocatedCwd").path().or(row.get("cwd").path()));
        found = directory.flatten().filter(|directory| finder::is_filed_under(log, directory));
        if found.is_some() { ControlFlow::Break(()) } else { ControlFlow::Continue(()) }
    })?;
    Ok(found)
}

/// The name that the user gave it, else the model's.
fn title(log: &Path) -> Result<Option<String>, Fault> {
    let (mut given, mut generated, mut passed) = (None, None, 0);
    lines::backwards(log, LIMIT, |line| {
        if line.len() < LONG_LINE && has!(line, r#"-title""#) {
            json::with_line(line, |row| {
                given = row.get("customTitle").text();
                generated = generated.take().or(row.get("aiTitle").text());
            });
        }
        passed += line.len().min(LONG_LINE);
        if given.is_some() || passed > TITLE_REACH {
            ControlFlow::Break(())
        } else {
            ControlFlow::Continue(())
        }
    })?;
    Ok(given.or(generated))
}
