//! Autohand, which rewrites a record for each session in `active-agents` every five seconds.

mod record;
mod spec;

use self::spec::{NAME, SPEC};
use super::Agent;
use crate::discover::{AgentSpec, Findings, Request, Scan};
use crate::input::Fault;
use crate::input::registry;
use crate::session::Source;

pub struct Autohand;

impl Agent for Autohand {
    fn spec(&self) -> &'static AgentSpec {
        &SPEC
    }

    fn running(&self, scan: &Scan, _: &Request) -> Findings {
        let mut findings = Findings::default();
        let directory = (SPEC.home)(scan.context).map(|home| home.join("active-agents"));
        let reports = directory
            .as_deref()
            .ok_or(Fault::Absent)
            .and_then(|directory| {
                let names = registry::names(directory, |name| name.ends_with(".json"))?;
                registry::read(
                    directory,
                    &names,
                    scan.now,
                    &mut findings.warnings,
                    |record| record::parse(&record).map(Some),
                )
            });
        findings.add(
            Source::new(NAME, directory.as_deref(), SPEC.statuses),
            reports,
        );
        findings.directories.extend(directory);
        findings
    }
}
