//! Antigravity's CLI, whose process holds a lock on `presence/<id>.lock`.
//!
//! This reader has never been tried against the real program.

mod running;
mod spec;
mod steps;

use self::spec::SPEC;
use super::Agent;
use crate::discover::{AgentSpec, Findings, ReadRequest, Scan, processes};
use crate::transcript::LogFormat;

pub struct Antigravity;

impl Agent for Antigravity {
    fn spec(&self) -> &'static AgentSpec {
        &SPEC
    }

    fn formats(&self) -> &'static [&'static LogFormat] {
        const FORMATS: &[&LogFormat] = &[&steps::FORMAT];
        FORMATS
    }

    fn running(&self, scan: &Scan, request: &ReadRequest) -> Findings {
        let findings = processes::read_if_installed(&SPEC, scan, |home, findings| {
            running::find(scan, request, home, findings)
        });
        findings.with_resume(spec::resume())
    }
}
