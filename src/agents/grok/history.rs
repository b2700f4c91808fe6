//! Finds Grok's ended sessions by their folders.

use std::path::Path;
use std::sync::LazyLock;

use jiff::Timestamp;

use super::spec::SPEC;
use super::transcript::GrokTranscript;
use super::{header, subagents, updates};
use crate::discover::{Findings, ReadRequest, Scan, ended};
use crate::input::Fault;
use crate::session::Lookups;

pub fn read(scan: &Scan, request: &ReadRequest, since: Timestamp) -> Findings {
    let mut findings = Findings::default();
    let Some(home) = (SPEC.home)(scan.context) else {
        return findings;
    };
    let folders = ended::folders_at_depth(&home.join("sessions"), 2, &mut findings);
    let parent_ids = LazyLock::new(|| subagents::parent_ids(&folders));
    let find_parent = |id: &str| parent_ids.get(id).cloned();
    let is_log = |name: &str| name == updates::FILE_NAME;
    let read_session = |log: &Path| {
        let folder = log.parent().ok_or(Fault::Absent)?;
        let header = header::read(folder, find_parent)?;
        if header.parent.is_some() && !request.lookups.contains(Lookups::SUBAGENTS) {
            return Ok(None);
        }
        ended::build_report(&SPEC, request, header, GrokTranscript::new(scan, folder))
    };
    ended::read_logs(&SPEC, &folders, is_log, since, &mut findings, read_session);
    findings
}
