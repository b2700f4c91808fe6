//! Grok Build. A process holds `sessions/<directory>/<id>/events.jsonl` open for each session.

mod events;
mod header;
mod history;
mod hook;
mod installation;
mod requests;
mod running;
mod spec;
mod subagents;
mod transcript;
mod updates;

use jiff::Timestamp;

use self::spec::SPEC;
use super::Agent;
use crate::discover::{AgentSpec, Findings, ReadRequest, Scan, processes};
use crate::hook::HookProtocol;
use crate::transcript::LogFormat;

pub struct Grok;

impl Agent for Grok {
    fn spec(&self) -> &'static AgentSpec {
        &SPEC
    }

    fn hook(&self) -> Option<&'static dyn HookProtocol> {
        Some(&hook::GrokHook)
    }

    fn formats(&self) -> &'static [&'static LogFormat] {
        const FORMATS: &[&LogFormat] = &[&updates::FORMAT, &events::FORMAT];
        FORMATS
    }

    #[cfg(fuzzing)]
    fn parse_requests(&self, bytes: &[u8]) -> Vec<crate::transcript::Line> {
        requests::parse(&String::from_utf8_lossy(bytes)).unwrap_or_default()
    }

    fn running(&self, scan: &Scan, request: &ReadRequest) -> Findings {
        let findings = processes::read_if_installed(&SPEC, scan, |_, findings| {
            running::find(scan, request, findings)
        });
        findings.with_resume(spec::resume(scan.context))
    }

    fn ended(&self, scan: &Scan, request: &ReadRequest, since: Timestamp) -> Findings {
        history::read(scan, request, since).with_resume(spec::resume(scan.context))
    }
}
