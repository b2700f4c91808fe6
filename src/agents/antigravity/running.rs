//! Finds Antigravity's running sessions, by the locks that its processes have open.

use std::path::Path;

use super::spec::SPEC;
use super::steps;
use crate::base::text;
use crate::discover::waiting::ApprovalUi;
use crate::discover::{Findings, ReadRequest, Scan, SessionReport, processes, status};
use crate::os::{self, Pid};

/// The transcript, within `brain/<id>`.
const TRANSCRIPT: &str = ".system_generated/logs/transcript.jsonl";

pub fn find(
    scan: &Scan,
    request: &ReadRequest,
    home: &Path,
    findings: &mut Findings,
) -> Vec<SessionReport> {
    let mut reports = Vec::new();
    for (mut report, _) in processes::find_sessions(&SPEC, scan, request, findings) {
        if let Some(id) = report.pid.and_then(find_locked_id) {
            let path = home.join("brain").join(&id).join(TRANSCRIPT);
            let log = scan.log_file(&path, &steps::FORMAT);
            report.set_id_and_key(id);
            status::read_from_transcript(
                scan,
                request,
                &mut report,
                log,
                ApprovalUi::NeverAsks,
                findings,
            );
        } else {
            report.add_note("no id: it holds no conversation's lock");
        }
        reports.push(report);
    }
    reports
}

fn find_locked_id(pid: Pid) -> Option<String> {
    let open_files = os::open_files(pid);
    open_files.iter().find_map(|file| id_in_lock(&file.path))
}

/// The id in a path that ends with `presence/<id>.lock`.
fn id_in_lock(path: &Path) -> Option<String> {
    if !path.parent()?.ends_with("presence") {
        return None;
    }
    let name = path.file_name()?.to_str()?;
    text::clean(name.strip_suffix(".lock")?)
}
