//! Mistral Vibe, whose server holds a lock on `active/<id>.lock` for each session. A terminal starts a server of its own.

mod history;
mod hook;
mod installation;
mod journal;
mod running;
mod spec;
mod store;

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
            &journal::FORMAT,
            &journal::SNAPSHOT,
            &journal::CHUNK,
            &journal::LIMITS,
        ];
        FORMATS
    }

    fn running(&self, scan: &Scan, request: &Request) -> Findings {
        processes::if_installed(&SPEC, scan, |_, findings| {
            let running = scan.processes(&SPEC, request);
            let mut reports = Vec::new();
            for holder in &running {
                let terminal = running
                    .iter()
                    .find(|found| Some(found.pid) == holder.process.parent);
                reports.extend(running::held(
                    scan,
                    request,
                    holder,
                    terminal.unwrap_or(holder),
                    findings,
                ));
            }
            reports
        })
    }

    fn ended(&self, scan: &Scan, request: &Request, since: Timestamp) -> Findings {
        history::read(scan, request, since)
    }
}
