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
use crate::discover::{AgentSpec, Findings, Request, Scan, processes};
use crate::hook::HookProtocol;
use crate::transcript::Format;

pub struct Vibe;

impl Agent for Vibe {
    fn spec(&self) -> &'static AgentSpec {
        &SPEC
    }

    fn hook(&self) -> Option<&'static dyn HookProtocol> {
        Some(&hook::VibeHook)
    }

    fn formats(&self) -> &'static [&'static Format] {
        const FORMATS: &[&Format] = &[
            &journal::JOURNAL_FORMAT,
            &journal::SNAPSHOT_FORMAT,
            &journal::CHUNK_FORMAT,
            &journal::RUNTIME_FORMAT,
        ];
        FORMATS
    }

    fn running(&self, scan: &Scan, request: &Request) -> Findings {
        processes::if_installed(&SPEC, scan, |_, findings| {
            running::find(scan, request, findings)
        })
    }

    fn ended(&self, scan: &Scan, request: &Request, since: Timestamp) -> Findings {
        history::read(scan, request, since)
    }
}
