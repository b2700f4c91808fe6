//! Kimi's sessions by their folders.

use std::path::Path;

use jiff::Timestamp;

use super::folder::{STATE, State, Wires, state};
use super::spec::{self, SPEC};
use super::wire;
use crate::base::text;
use crate::discover::{Findings, Request, Scan, ended};
use crate::input::Fault;
use crate::session::Session;

pub fn read(scan: &Scan, request: &Request, since: Timestamp) -> Findings {
    let mut findings = Findings::default();
    let Some(home) = (SPEC.home)(scan.context) else {
        return findings;
    };
    let sessions = ended::folders(&home.join("sessions"), 2, &mut findings);
    let folders: Vec<_> = sessions
        .iter()
        .map(|session| session.join("agents/main"))
        .collect();
    let read = |log: &Path| {
        let folder = log.ancestors().nth(3).ok_or(Fault::Absent)?;
        let State {
            title,
            cwd,
            created,
            ..
        } = state(&folder.join(STATE))?;
        let header = Session {
            id: text::last_part(folder),
            name: title,
            cwd,
            started_at: created,
            ..Session::default()
        };
        ended::report(&SPEC, request, header, Wires(scan.log(log, &wire::FORMAT)))
    };
    ended::read_logs(
        &SPEC,
        &folders,
        |name| name == "wire.jsonl",
        since,
        &mut findings,
        read,
    );
    findings.resumed_by(spec::resume(scan.context))
}
