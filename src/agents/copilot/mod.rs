//! GitHub Copilot CLI, whose process holds a file open in the folder of each of its sessions.

mod events;
mod history;
mod hook;
mod installation;
mod process_log;
mod requests;
mod running;
mod spec;
mod transcript;
mod workspace;

use jiff::Timestamp;

use self::spec::SPEC;
use super::Agent;
use crate::discover::{AgentSpec, Findings, ReadRequest, Scan, processes};
use crate::hook::HookProtocol;
use crate::transcript::LogFormat;

pub struct Copilot;

impl Agent for Copilot {
    fn spec(&self) -> &'static AgentSpec {
        &SPEC
    }

    fn hook(&self) -> Option<&'static dyn HookProtocol> {
        Some(&hook::CopilotHook)
    }

    fn formats(&self) -> &'static [&'static LogFormat] {
        const FORMATS: &[&LogFormat] = &[&events::FORMAT, &process_log::FORMAT];
        FORMATS
    }

    fn running(&self, scan: &Scan, request: &ReadRequest) -> Findings {
        processes::read_if_installed(&SPEC, scan, |_, findings| {
            running::find(scan, request, findings)
        })
    }

    fn ended(&self, scan: &Scan, request: &ReadRequest, since: Timestamp) -> Findings {
        history::read(scan, request, since)
    }
}
