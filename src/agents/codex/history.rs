//! Codex's threads by their rollouts, `sessions/<year>/<month>/<day>/rollout-*.jsonl`.

use jiff::Timestamp;

use super::rollout;
use super::spec::{DEFAULT_HOME, HOME_VARIABLE, SPEC};
use super::thread::{self, Rollouts};
use crate::discover::{Findings, Request, Scan, SessionReport, ended};
use crate::input::json::Object;
use crate::session::{Lookups, Parent, Session};
use crate::transcript::first_row;

pub fn read(scan: &Scan, request: &Request, since: Timestamp) -> Findings {
    let mut findings = Findings::default();
    let mut homes = Vec::from_iter(
        scan.context.in_home(DEFAULT_HOME).into_iter().chain(scan.context.path_var(HOME_VARIABLE)),
    );
    homes.dedup();
    for home in homes {
        // A thread that is resumed stays filed under the day that it began, so no day can be passed over.
        let folders = ended::folders(&home.join("sessions"), 3, &mut findings);
        ended::read_logs(&folders, ended::is_jsonl, since, &mut findings, |log| {
            let Some(header) = first_row(log, |row| header(row, request))? else { return Ok(None) };
            let resume = thread::resume(scan.context, &header, log);
            let report = ended::report(&SPEC, request, header, Rollouts(scan.log(log, &rollout::FORMAT)))?;
            Ok(report.map(|report| SessionReport { resume, ..report }))
        });
    }
    findings
}

/// `None` for a sub-agent, unless those are wanted.
fn header(row: &Object<'_>, request: &Request) -> Option<Session> {
    let meta = row.get("type").is("session_meta").then(|| row.get("payload").object())?;
    let is_subagent =
        meta.get("thread_source").is("subagent") || !meta.get("source").object().get("subagent").is_null();
    let id =
        meta.get("id").text().filter(|_| !is_subagent || request.lookups.contains(Lookups::SUBAGENTS))?;
    let spawn = meta.get("source").object().get("subagent").object().get("thread_spawn").object();
    let parent = meta.get("parent_thread_id").text().or_else(|| spawn.get("parent_thread_id").text());
    Some(Session {
        cwd: meta.get("cwd").path(),
        kind: meta.get("thread_source").text(),
        entrypoint: meta.get("originator").text(),
        version: meta.get("cli_version").text(),
        started_at: thread::created(&id).or(meta.get("timestamp").time()),
        id: Some(id),
        parent: Parent::named(parent, None),
        ..Session::default()
    })
}
