//! Codex's threads by their rollouts, `sessions/<year>/<month>/<day>/rollout-*.jsonl`.

use std::ops::ControlFlow;

use jiff::Timestamp;

use super::rollout;
use super::spec::{DEFAULT_HOME, HOME_VARIABLE, SPEC};
use super::thread::{self, Rollouts};
use crate::discover::{Findings, Request, Scan, SessionReport, ended};
use crate::input::json::{self, Object};
use crate::input::lines;
use crate::session::{Local, Lookups, Parent, Session};
use crate::transcript::Document;

pub fn read(scan: &Scan, request: &Request, since: Timestamp) -> Findings {
    let mut findings = Findings::default();
    let mut homes = Vec::from_iter(
        scan.context
            .in_home(DEFAULT_HOME)
            .into_iter()
            .chain(scan.context.path_var(HOME_VARIABLE)),
    );
    homes.dedup();
    for home in homes {
        // A thread that is resumed stays filed under the day that it began, so no day can be passed over.
        let mut folders = ended::folders(&home.join("sessions"), 3, &mut findings);
        folders.extend([home.join("sessions"), home.join(thread::ARCHIVE)]);
        let is_log = |name: &str| ended::is_jsonl(name.trim_end_matches(".zst"));
        ended::read_logs(&SPEC, &folders, is_log, since, &mut findings, |log| {
            let is_compressed = log.extension().is_some_and(|extension| extension == "zst");
            let mut first = if is_compressed {
                Vec::new()
            } else {
                lines::first(log)?
            };
            if is_compressed {
                lines::compressed(log, |line| {
                    first.extend(line);
                    ControlFlow::Break(())
                })?;
            }
            let Some(header) = json::with_line(&first, |row| header(row, request)).flatten() else {
                return Ok(None);
            };
            let resume = thread::resume(scan.context, &header, log);
            let report = match is_compressed {
                true => ended::report(
                    &SPEC,
                    request,
                    header,
                    Document {
                        path: log.to_owned(),
                        parse: rollout::parse_compressed,
                    },
                ),
                false => ended::report(
                    &SPEC,
                    request,
                    header,
                    Rollouts(scan.log(log, &rollout::FORMAT)),
                ),
            };
            Ok(report?.map(|report| SessionReport { resume, ..report }))
        });
    }
    findings
}

/// `None` for a sub-agent, unless those are wanted.
fn header(row: &Object<'_>, request: &Request) -> Option<Session> {
    // The first versions wrote it bare.
    let payload = row.get("payload").object();
    let meta = if row.get("type").is("session_meta") {
        &payload
    } else {
        Some(row).filter(|row| row.get("type").is_null())?
    };
    let is_subagent = meta.get("thread_source").is("subagent")
        || !meta.get("source").object().get("subagent").is_null();
    let id = meta
        .get("id")
        .text()
        .filter(|_| !is_subagent || request.lookups.contains(Lookups::SUBAGENTS))?;
    let spawn = meta
        .get("source")
        .object()
        .get("subagent")
        .object()
        .get("thread_spawn")
        .object();
    let parent = meta
        .get("parent_thread_id")
        .text()
        .or_else(|| spawn.get("parent_thread_id").text());
    Some(Session {
        cwd: meta.get("cwd").path(),
        kind: meta.get("thread_source").text(),
        entrypoint: meta.get("originator").text(),
        version: meta.get("cli_version").text(),
        started_at: thread::created(&id).or(meta.get("timestamp").time()),
        id: Some(id),
        local: Local {
            branch: meta.get("git").object().get("branch").text(),
            ..Local::default()
        },
        parent: Parent::named(parent, None),
        ..Session::default()
    })
}
