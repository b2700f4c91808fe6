//! Mistral Vibe.
//!
//! A server holds a lock on `active/<id>.lock` for each of its sessions. Each terminal starts a
//! server of its own.

mod history;
mod hook;
mod installation;
mod journal;
mod running;
mod spec;
mod store;
mod transcript;

use jiff::Timestamp;

use self::spec::SPEC;
use super::Agent;
use crate::discover::{AgentSpec, Findings, ReadRequest, Scan, processes};
use crate::hook::HookProtocol;
use crate::transcript::LogFormat;

pub struct Vibe;

impl Agent for Vibe {
    fn spec(&self) -> &'static AgentSpec {
        &SPEC
    }

    fn hook(&self) -> Option<&'static dyn HookProtocol> {
        Some(&hook::VibeHook)
    }

    fn formats(&self) -> &'static [&'static LogFormat] {
        const FORMATS: &[&LogFormat] = &[
            &journal::JOURNAL_FORMAT,
            &journal::SNAPSHOT_FORMAT,
            &journal::CHUNK_FORMAT,
            &journal::RUNTIME_FORMAT,
        ];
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
