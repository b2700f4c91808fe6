//! Antigravity's CLI, whose process holds a lock on `presence/<id>.lock`.
//!
//! This reader has never been tried against the real program.

mod running;
mod spec;
mod steps;

use self::spec::SPEC;
use super::Agent;
use crate::discover::{AgentSpec, Findings, Request, Scan, processes};
use crate::transcript::Format;

pub struct Antigravity;

impl Agent for Antigravity {
    fn spec(&self) -> &'static AgentSpec {
        &SPEC
    }

    fn formats(&self) -> &'static [&'static Format] {
        const FORMATS: &[&Format] = &[&steps::FORMAT];
        FORMATS
    }

    fn running(&self, scan: &Scan, request: &Request) -> Findings {
        let findings = processes::if_installed(&SPEC, scan, |home, findings| {
            running::find(scan, request, home, findings)
        });
        findings.resumed_by(spec::resume())
    }
}
