//! Kimi Code, which records no pid and holds no file. So only a process that is alone in its directory gets an id.

mod folder;
mod history;
mod hook;
mod installation;
mod running;
mod spec;
mod wire;

use jiff::Timestamp;

use self::spec::SPEC;
use super::Agent;
use crate::discover::{AgentSpec, Findings, Request, Scan, processes};
use crate::hook::HookProtocol;
use crate::transcript::Format;

pub struct Kimi;

impl Agent for Kimi {
    fn spec(&self) -> &'static AgentSpec {
        &SPEC
    }

    fn hook(&self) -> Option<&'static dyn HookProtocol> {
        Some(&hook::KimiHook)
    }

    fn formats(&self) -> &'static [&'static Format] {
        const FORMATS: &[&Format] = &[&wire::FORMAT];
        FORMATS
    }

    fn running(&self, scan: &Scan, request: &Request) -> Findings {
        processes::if_installed(&SPEC, scan, |home, findings| {
            running::reports(scan, request, home, findings)
        })
        .resumed_by(spec::resume(scan.context))
    }

    fn ended(&self, scan: &Scan, request: &Request, since: Timestamp) -> Findings {
        history::read(scan, request, since)
    }
}
