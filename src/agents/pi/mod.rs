//! pi, which writes a session file from the first prompt on, and records no pid.

mod history;
mod hook;
mod installation;
mod opening;
mod running;
mod session;
mod spec;
mod transcript;

use jiff::Timestamp;

use self::spec::SPEC;
use super::Agent;
use crate::discover::{AgentSpec, Findings, ReadRequest, Scan, processes};
use crate::hook::HookProtocol;
use crate::transcript::LogFormat;

pub struct Pi;

impl Agent for Pi {
    fn spec(&self) -> &'static AgentSpec {
        &SPEC
    }

    fn hook(&self) -> Option<&'static dyn HookProtocol> {
        Some(&hook::PiHook)
    }

    fn formats(&self) -> &'static [&'static LogFormat] {
        const FORMATS: &[&LogFormat] = &[&session::FORMAT];
        FORMATS
    }

    fn running(&self, scan: &Scan, request: &ReadRequest) -> Findings {
        let findings = processes::read_if_installed(&SPEC, scan, |home, findings| {
            running::find(scan, request, home, findings)
        });
        findings.with_resume(spec::resume(scan.context))
    }

    fn ended(&self, scan: &Scan, request: &ReadRequest, since: Timestamp) -> Findings {
        history::read(scan, request, since)
    }
}
