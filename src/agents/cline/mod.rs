//! Cline, which keeps a record for each session in `sessions/<id>/<id>.json`.
//!
//! The first terminal hosts its own session, and starts a hub that hosts those of all later ones.

mod history;
mod messages;
mod record;
mod running;
mod spec;
mod transcript;

use jiff::Timestamp;

use self::spec::SPEC;
use super::Agent;
use crate::discover::{AgentSpec, Findings, ReadRequest, Scan, processes};

pub struct Cline;

impl Agent for Cline {
    fn spec(&self) -> &'static AgentSpec {
        &SPEC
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
