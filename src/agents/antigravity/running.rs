//! Finds Antigravity's running sessions, by the locks that its processes have open.

use std::path::Path;

use super::spec::SPEC;
use super::steps;
use crate::base::text;
use crate::discover::waiting::Screen;
use crate::discover::{Findings, Request, Scan, SessionReport, processes, status};
use crate::os::{self, Pid};

/// The transcript, within `brain/<id>`.
const TRANSCRIPT: &str = ".system_generated/logs/transcript.jsonl";

pub fn find(
    scan: &Scan,
    request: &Request,
    home: &Path,
    findings: &mut Findings,
) -> Vec<SessionReport> {
    let mut reports = Vec::new();
    for (mut report, _) in processes::sessions(&SPEC, scan, request, findings) {
        if let Some(id) = report.pid.and_then(find_locked_id) {
            let path = home.join("brain").join(&id).join(TRANSCRIPT);
            let log = scan.log(&path, &steps::FORMAT);
            report.identify(id);
            status::follow(scan, request, &mut report, log, Screen::Headless, findings);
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
