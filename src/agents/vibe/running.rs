//! Finds Vibe's running sessions, by the locks that its processes hold.

use std::path::{Path, PathBuf};

use jiff::Timestamp;

use super::spec::{self, SESSIONS_FOLDER, SPEC};
use super::store;
use super::transcript::VibeTranscript;
use crate::base::text;
use crate::discover::recognition::AgentProcess;
use crate::discover::waiting::ApprovalUi;
use crate::discover::{Findings, ReadRequest, Scan, SessionReport, status};
use crate::input::file::Stamp;
use crate::os::{self, Pid};

pub fn find(scan: &Scan, request: &ReadRequest, findings: &mut Findings) -> Vec<SessionReport> {
    let running = scan.processes(&SPEC, request);
    let mut reports = Vec::new();
    for holder in &running {
        // If a terminal started the process that holds the locks, the rows name the terminal.
        let terminal = running
            .iter()
            .find(|found| Some(found.pid) == holder.process.parent);
        let owner = terminal.unwrap_or(holder);
        let locks = held_session_locks(holder.pid);
        for lock in &locks {
            let Some(mut report) = read_session(scan, request, owner, lock, findings) else {
                continue;
            };
            // A sub-agent shares its parent's process, so a session that is alone has no parent.
            if locks.len() > 1
                && let Some(transcript) = &report.transcript
            {
                let parent_id = store::read_parent_id(transcript.path());
                report.set_parent(parent_id);
            }
            reports.push(report);
        }
    }
    reports
}

fn held_session_locks(pid: Pid) -> Vec<PathBuf> {
    os::open_files(pid)
        .into_iter()
        .filter(|file| is_session_lock(&file.path) && os::holds_lock(pid, file))
        .map(|file| file.path)
        .collect()
}

fn is_session_lock(path: &Path) -> bool {
    let is_in_active = path
        .parent()
        .is_some_and(|folder| folder.ends_with("active"));
    is_in_active && path.extension() == Some("lock".as_ref())
}

/// Reads the session whose lock is `<root>/active/<id>.lock`, as a row of the process `owner`.
fn read_session(
    scan: &Scan,
    request: &ReadRequest,
    owner: &AgentProcess<'_>,
    lock: &Path,
    findings: &mut Findings,
) -> Option<SessionReport> {
    let locks_folder = lock.parent()?;
    let root = locks_folder.parent()?;
    let folder = root.join(SESSIONS_FOLDER).join(lock.file_stem()?);
    let id = text::clean_file_name(&folder)?;
    let meta_path = folder.join(store::META_FILE);
    let meta = findings.or_warn(&meta_path, store::read_meta(&meta_path));
    let meta = meta.unwrap_or_default();

    let mut report = SessionReport::from_process(SPEC.name, owner.pid, owner.process);
    report.set_id_and_key(id);
    report.name = meta.title;
    report.cwd = meta.cwd.or(report.cwd.take());
    report.started_at = locked_at(lock).or(report.started_at);
    report.record = Some(lock.to_owned());
    report.resume = spec::resume(scan.context, &folder);
    findings.watched_directories.push(locks_folder.to_owned());
    findings.watched_directories.push(folder.join("journal"));

    let transcript = VibeTranscript::new(scan, &folder);
    status::read_from_transcript(
        scan,
        request,
        &mut report,
        transcript,
        ApprovalUi::NoTerminalSign,
        findings,
    );
    if owner.arguments.has_option(SPEC.headless_flags) {
        status::mark_unknown_before_turn(&mut report);
    }
    Some(report)
}

/// Vibe writes `<id>.lock.json` as it takes a lock.
fn locked_at(lock: &Path) -> Option<Timestamp> {
    Stamp::at(&lock.with_extension("lock.json")).ok()?.modified
}
