//! Grok Build, whose process holds `sessions/<directory>/<id>/events.jsonl` open for each of its sessions.

mod folder;
mod hook;
mod installation;
mod running;
mod spec;
mod subagents;
mod updates;

use std::sync::LazyLock;

use jiff::Timestamp;

use self::folder::{Folder, UPDATES};
use self::spec::{HOME_VARIABLE, SPEC};
use super::agent::Agent;
use crate::discover::{AgentSpec, Findings, Request, Resume, Scan, ended, processes};
use crate::hook::HookProtocol;
use crate::input::Fault;
use crate::session::Lookups;
use crate::transcript::Format;

pub struct Grok;

impl Agent for Grok {
    fn spec(&self) -> &'static AgentSpec {
        &SPEC
    }

    fn hook(&self) -> Option<&'static dyn HookProtocol> {
        Some(&hook::GrokHook)
    }

    fn formats(&self) -> &'static [&'static Format] {
        const FORMATS: &[&Format] = &[&updates::FORMAT, &folder::STATE];
        FORMATS
    }

    fn running(&self, scan: &Scan, request: &Request) -> Findings {
        let findings = processes::if_installed(&SPEC, scan, |_, findings| {
            scan.processes(&SPEC, request)
                .iter()
                .flat_map(|found| running::sessions(scan, request, found, findings))
                .collect()
        });
        findings.resumed_by(resume(scan))
    }

    fn ended(&self, scan: &Scan, request: &Request, since: Timestamp) -> Findings {
        let mut findings = Findings::default();
        let Some(home) = (SPEC.home)(scan.context) else {
            return findings;
        };
        let folders = ended::folders(&home.join("sessions"), 2, &mut findings);
        let parents = LazyLock::new(|| subagents::parents(&folders));
        ended::read_logs(
            &SPEC,
            &folders,
            |name| name == UPDATES,
            since,
            &mut findings,
            |log| {
                let folder = log.parent().ok_or(Fault::Absent)?;
                let header = folder::header(folder, |id| parents.get(id).cloned())?;
                if header.parent.is_some() && !request.lookups.contains(Lookups::SUBAGENTS) {
                    return Ok(None);
                }
                ended::report(&SPEC, request, header, Folder::new(scan, folder))
            },
        );
        findings.resumed_by(resume(scan))
    }
}

fn resume(scan: &Scan) -> Resume {
    Resume::new("grok --resume {id}").with(scan.context, HOME_VARIABLE)
}
