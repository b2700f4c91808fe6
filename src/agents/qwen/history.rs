//! Qwen's sessions by their chats.

use jiff::Timestamp;

use super::chat::{self, Header};
use super::spec::{self, SPEC};
use super::transcript;
use crate::discover::{Findings, Request, Scan, ended};
use crate::session::Session;
use crate::session::{Local, Lookups};
use crate::transcript::last_text;

pub fn read(scan: &Scan, request: &Request, since: Timestamp) -> Findings {
    let mut findings = Findings::default();
    let Some(home) = (SPEC.home)(scan.context) else {
        return findings;
    };
    let projects = ended::folders(&spec::projects(scan.context, &home), 1, &mut findings);
    let folders: Vec<_> = projects
        .iter()
        .map(|project| project.join("chats"))
        .collect();
    ended::read_logs(
        &SPEC,
        &folders,
        ended::is_jsonl,
        since,
        &mut findings,
        |log| {
            let Some(Header { id, began, cwd }) = chat::header(log)? else {
                return Ok(None);
            };
            let branch = request
                .lookups
                .contains(Lookups::BRANCH)
                .then(|| last_text(log, "gitBranch"))
                .flatten();
            let header = Session {
                id: Some(id),
                cwd,
                started_at: Some(began),
                local: Local {
                    branch,
                    ..Local::default()
                },
                ..Session::default()
            };
            ended::report(&SPEC, request, header, transcript::of(scan, log))
        },
    );
    findings.resumed_by(spec::resume(scan.context))
}
