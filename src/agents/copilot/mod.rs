//! GitHub Copilot CLI, whose process holds a file open in the folder of each of its sessions.

mod events;
mod history;
mod hook;
mod installation;
mod process_log;
mod running;
mod spec;
mod workspace;

use jiff::Timestamp;

use self::spec::SPEC;
use super::Agent;
use crate::discover::{AgentSpec, Findings, Request, Scan, processes};
use crate::hook::HookProtocol;
use crate::transcript::Format;

pub struct Copilot;

impl Agent for Copilot {
    fn spec(&self) -> &'static AgentSpec {
        &SPEC
    }

    fn hook(&self) -> Option<&'static dyn HookProtocol> {
        Some(&hook::CopilotHook)
    }

    fn formats(&self) -> &'static [&'static Format] {
        const FORMATS: &[&Format] = &[&events::FORMAT, &process_log::FORMAT];
        FORMATS
    }

    fn running(&self, scan: &Scan, request: &Request) -> Findings {
        processes::if_installed(&SPEC, scan, |_, findings| {
            running::read(scan, request, findings)
        })
    }

    fn ended(&self, scan: &Scan, request: &Request, since: Timestamp) -> Findings {
        history::read(scan, request, since)
    }
}
