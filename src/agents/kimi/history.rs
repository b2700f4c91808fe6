//! Finds Kimi's ended sessions by their folders.

use std::path::Path;

use jiff::Timestamp;

use super::spec::SPEC;
use super::transcript::{KimiTranscript, MAIN_AGENT_FOLDER};
use super::{state, wire};
use crate::base::text;
use crate::discover::{Findings, ReadRequest, Scan, SessionReport, ended};
use crate::input::Fault;
use crate::session::Session;

pub fn read(scan: &Scan, request: &ReadRequest, since: Timestamp) -> Findings {
    let mut findings = Findings::default();
    let Some(home) = (SPEC.home)(scan.context) else {
        return findings;
    };
    let folders: Vec<_> = ended::folders_at_depth(&home.join("sessions"), 2, &mut findings)
        .iter()
        .map(|session| session.join(MAIN_AGENT_FOLDER))
        .collect();
    let is_log = |name: &str| name == wire::FILE_NAME;
    ended::read_logs(&SPEC, &folders, is_log, since, &mut findings, |log| {
        read_session(scan, request, log)
    });
    findings
}

/// Reads the session whose log is `<id>/agents/main/wire.jsonl`.
fn read_session(
    scan: &Scan,
    request: &ReadRequest,
    log: &Path,
) -> Result<Option<SessionReport>, Fault> {
    let folder = log.ancestors().nth(3).ok_or(Fault::Absent)?;
    let state = state::read(&folder.join(state::FILE_NAME))?;
    let header = Session {
        id: text::clean_file_name(folder),
        name: state.title,
        cwd: state.cwd,
        started_at: state.created_at,
        ..Session::default()
    };
    ended::build_report(&SPEC, request, header, KimiTranscript::new(scan, folder))
}
