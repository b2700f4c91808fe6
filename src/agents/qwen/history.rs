//! Finds Qwen's past sessions by their chats.

use std::path::Path;

use jiff::Timestamp;

use super::spec::{self, SPEC};
use super::transcript::{self, CHATS_FOLDER};
use crate::discover::{Findings, ReadRequest, Scan, SessionReport, ended};
use crate::input::Fault;
use crate::session::{Lookups, Session};
use crate::transcript::last_text;

pub fn read(scan: &Scan, request: &ReadRequest, since: Timestamp) -> Findings {
    let mut findings = Findings::default();
    let Some(home) = (SPEC.home)(scan.context) else {
        return findings;
    };
    let projects = spec::projects_folder(scan.context, &home);
    let folders: Vec<_> = ended::folders_at_depth(&projects, 1, &mut findings)
        .iter()
        .map(|project| project.join(CHATS_FOLDER))
        .collect();
    let read = |chat: &Path| read_chat(scan, request, chat);
    ended::read_logs(&SPEC, &folders, ended::is_jsonl, since, &mut findings, read);
    findings.with_resume(spec::resume(scan.context))
}

fn read_chat(
    scan: &Scan,
    request: &ReadRequest,
    chat: &Path,
) -> Result<Option<SessionReport>, Fault> {
    let Some(header) = transcript::read_header(chat)? else {
        return Ok(None);
    };
    let mut session = Session {
        id: Some(header.id),
        cwd: header.cwd,
        started_at: Some(header.began),
        ..Session::default()
    };
    if request.lookups.contains(Lookups::BRANCH) {
        session.local.branch = last_text(chat, "gitBranch");
    }
    ended::build_report(&SPEC, request, session, transcript::open(scan, chat))
}
