//! Finds Codex's past threads by their rollouts.

use std::ops::ControlFlow;
use std::path::{Path, PathBuf};

use jiff::Timestamp;

use super::paths::{self, ARCHIVE_FOLDER, DATE_LEVELS, SESSIONS_FOLDER};
use super::rollout;
use super::spec::{self, DEFAULT_HOME, HOME_VARIABLE, SPEC};
use super::transcript::RolloutChain;
use crate::discover::{Findings, ReadRequest, Scan, SessionReport, ended};
use crate::input::json::{self, Object};
use crate::input::{Fault, lines};
use crate::os::context::Context;
use crate::session::{LocalFacts, Lookups, Parent, Session};
use crate::transcript::Document;

pub fn read(scan: &Scan, request: &ReadRequest, since: Timestamp) -> Findings {
    let mut findings = Findings::default();
    for home in homes(scan.context) {
        // A resumed thread stays filed under the day that it began, so no day can be passed over.
        let mut folders =
            ended::folders_at_depth(&home.join(SESSIONS_FOLDER), DATE_LEVELS, &mut findings);
        folders.push(home.join(SESSIONS_FOLDER));
        folders.push(home.join(ARCHIVE_FOLDER));
        ended::read_logs(&SPEC, &folders, is_rollout, since, &mut findings, |path| {
            read_rollout(scan, request, path)
        });
    }
    findings
}

fn homes(context: &Context) -> Vec<PathBuf> {
    let mut homes = Vec::new();
    homes.extend(context.in_home(DEFAULT_HOME));
    homes.extend(context.path_var(HOME_VARIABLE));
    homes.dedup();
    homes
}

fn is_rollout(name: &str) -> bool {
    ended::is_jsonl(name.trim_end_matches(".zst"))
}

fn read_rollout(
    scan: &Scan,
    request: &ReadRequest,
    path: &Path,
) -> Result<Option<SessionReport>, Fault> {
    let is_compressed = path.extension().is_some_and(|extension| extension == "zst");
    let first_line = if is_compressed {
        first_compressed_line(path)?
    } else {
        lines::first(path)?
    };
    let header = json::with_line(&first_line, |row| parse_header(row, request));
    let Some(header) = header.flatten() else {
        return Ok(None);
    };

    let resume = spec::resume(scan.context, &header, path);
    let report = if is_compressed {
        let transcript = Document {
            path: path.to_owned(),
            parse: rollout::parse_compressed,
        };
        ended::build_report(&SPEC, request, header, transcript)?
    } else if request.lookups.contains(Lookups::EVERY_LOG) {
        ended::build_report(&SPEC, request, header, RolloutChain::of_one(scan, path))?
    } else {
        ended::build_report(&SPEC, request, header, RolloutChain::new(scan, path))?
    };
    Ok(report.map(|report| SessionReport { resume, ..report }))
}

fn first_compressed_line(path: &Path) -> Result<Vec<u8>, Fault> {
    let mut first = Vec::new();
    lines::compressed(path, |line| {
        first.extend(line);
        ControlFlow::Break(())
    })?;
    Ok(first)
}

/// The thread that a rollout's first row describes, unless it is a sub-agent and none are wanted.
fn parse_header(row: &Object<'_>, request: &ReadRequest) -> Option<Session> {
    let row_type = row.get("type");
    if row_type.is("session_meta") {
        parse_metadata(&row.get("payload").object(), request)
    } else if row_type.is_null() {
        // The first versions wrote the metadata with no row around it.
        parse_metadata(row, request)
    } else {
        None
    }
}

fn parse_metadata(meta: &Object<'_>, request: &ReadRequest) -> Option<Session> {
    let subagent = meta.get("source").object().get("subagent");
    let is_subagent = meta.get("thread_source").is("subagent") || !subagent.is_null();
    if is_subagent && !request.lookups.contains(Lookups::SUBAGENTS) {
        return None;
    }
    let id = meta.get("id").text()?;
    let spawn = subagent.object().get("thread_spawn").object();
    let parent_id = meta
        .get("parent_thread_id")
        .text()
        .or_else(|| spawn.get("parent_thread_id").text());
    Some(Session {
        cwd: meta.get("cwd").path(),
        kind: meta.get("thread_source").text(),
        entrypoint: meta.get("originator").text(),
        version: meta.get("cli_version").text(),
        started_at: paths::creation_time(&id).or(meta.get("timestamp").time()),
        id: Some(id),
        local: LocalFacts {
            branch: meta.get("git").object().get("branch").text(),
            is_subagent,
            ..LocalFacts::default()
        },
        parent: Parent::named(parent_id, None),
        ..Session::default()
    })
}
