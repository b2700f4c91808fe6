//! Cursor. A running session is known by its process alone, and an ended one by its transcript. It has never been run.

mod history;
mod messages;
mod spec;

use std::path::Path;

use jiff::Timestamp;

use self::messages::FORMAT;
use self::spec::SPEC;
use super::agent::Agent;
use super::process_only::ProcessOnly;
use crate::base::text;
use crate::discover::{AgentSpec, Findings, Request, Resume, Scan, ended};
use crate::session::Session;
use crate::transcript::Format;

pub struct Cursor;

impl Agent for Cursor {
    fn spec(&self) -> &'static AgentSpec {
        &SPEC
    }

    fn formats(&self) -> &'static [&'static Format] {
        const FORMATS: &[&Format] = &[&FORMAT];
        FORMATS
    }

    fn running(&self, scan: &Scan, request: &Request) -> Findings {
        ProcessOnly(&SPEC).running(scan, request)
    }

    fn ended(&self, scan: &Scan, request: &Request, since: Timestamp) -> Findings {
        let mut findings = Findings::default();
        let Some(home) = (SPEC.home)(scan.context) else {
            return findings;
        };
        let projects = ended::folders(&home.join("projects"), 1, &mut findings);
        let folders: Vec<_> = projects
            .iter()
            .flat_map(|project| {
                ended::folders(&project.join("agent-transcripts"), 1, &mut findings)
            })
            .collect();
        ended::read_logs(
            &SPEC,
            &folders,
            ended::is_jsonl,
            since,
            &mut findings,
            |log| {
                let slug = log
                    .ancestors()
                    .nth(3)
                    .and_then(text::last_part)
                    .unwrap_or_default();
                let header = Session {
                    id: log.parent().and_then(text::last_part),
                    cwd: history::directory(Path::new("/"), &slug),
                    ..Session::default()
                };
                ended::report(&SPEC, request, header, scan.log(log, &FORMAT))
            },
        );
        findings.resumed_by(Resume::new("cursor-agent --resume {id}"))
    }
}
