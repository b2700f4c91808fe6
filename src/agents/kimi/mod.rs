//! Kimi Code.
//!
//! Kimi records no pid and holds no file open, so a process gets the id of a session only if it is
//! alone in its directory.

mod history;
mod hook;
mod installation;
mod running;
mod spec;
mod state;
mod transcript;
mod wire;
mod workspace;

use jiff::Timestamp;

use self::spec::SPEC;
use super::Agent;
use crate::discover::{AgentSpec, Findings, ReadRequest, Scan, processes};
use crate::hook::HookProtocol;
use crate::transcript::LogFormat;

pub struct Kimi;

impl Agent for Kimi {
    fn spec(&self) -> &'static AgentSpec {
        &SPEC
    }

    fn hook(&self) -> Option<&'static dyn HookProtocol> {
        Some(&hook::KimiHook)
    }

    fn formats(&self) -> &'static [&'static LogFormat] {
        const FORMATS: &[&LogFormat] = &[&wire::FORMAT];
        FORMATS
    }

    fn running(&self, scan: &Scan, request: &ReadRequest) -> Findings {
        let findings = processes::read_if_installed(&SPEC, scan, |home, findings| {
            running::find(scan, request, home, findings)
        });
        findings.with_resume(spec::resume(scan.context))
    }

    fn ended(&self, scan: &Scan, request: &ReadRequest, since: Timestamp) -> Findings {
        history::read(scan, request, since).with_resume(spec::resume(scan.context))
    }
}
