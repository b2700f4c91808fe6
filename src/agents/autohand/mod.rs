//! Autohand, which rewrites a record for each session in `active-agents` every five seconds.

mod record;
mod spec;
mod transcript;

use self::spec::SPEC;
use super::Agent;
use crate::discover::{AgentSpec, Findings, ReadRequest, Scan};
use crate::input::Fault;
use crate::session::Source;

pub struct Autohand;

impl Agent for Autohand {
    fn spec(&self) -> &'static AgentSpec {
        &SPEC
    }

    fn running(&self, scan: &Scan, _: &ReadRequest) -> Findings {
        let mut findings = Findings::default();
        let directory = (SPEC.home)(scan.context).map(|home| home.join("active-agents"));
        let reports = match &directory {
            Some(directory) => record::read_all(directory, scan.now, &mut findings.warnings),
            None => Err(Fault::Absent),
        };
        let source = Source::new(SPEC.name, directory.as_deref(), SPEC.statuses);
        findings.add_source_with_reports(source, reports);
        findings.watched_directories.extend(directory);
        findings
    }
}
