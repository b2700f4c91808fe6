//! Cline, which keeps a record for each session in `sessions/<id>/<id>.json`.
//!
//! The first terminal hosts its own session, and starts a hub that hosts those of all later ones.

mod messages;
mod record;
mod running;
mod spec;
mod transcript;

use jiff::Timestamp;

use self::spec::SPEC;
use super::agent::Agent;
use crate::discover::{AgentSpec, Findings, Request, Resume, Scan, ended, processes};
use crate::os::context::Context;

pub struct Cline;

impl Agent for Cline {
    fn spec(&self) -> &'static AgentSpec {
        &SPEC
    }

    fn running(&self, scan: &Scan, request: &Request) -> Findings {
        processes::if_installed(&SPEC, scan, |_, findings| {
            running::reports(scan, request, findings)
        })
        .resumed_by(resume(scan.context))
    }

    fn ended(&self, scan: &Scan, request: &Request, since: Timestamp) -> Findings {
        record::read_records(scan, since, |record| {
            ended::report(
                &SPEC,
                request,
                record::header(record)?,
                transcript::of(record),
            )
        })
        .resumed_by(resume(scan.context))
    }
}

fn resume(context: &Context) -> Resume {
    Resume::new("cline --id {id}")
        .with(context, "CLINE_DIR")
        .with(context, "CLINE_DATA_DIR")
}
