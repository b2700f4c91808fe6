//! Finds Qwen's headless runs, which have no record, and works out the id of each.

use std::path::Path;

use jiff::SignedDuration;

use super::spec::{HEADLESS_KIND, ID_VARIABLE, SPEC};
use super::transcript::{self, QwenHeader};
use crate::base::text;
use crate::discover::recognition::AgentArguments;
use crate::discover::waiting::ApprovalUi;
use crate::discover::{Findings, ReadRequest, Scan, SessionReport, pairing, processes, status};
use crate::session::Inferred;

/// How long after its process a headless run may log its prompt.
const STARTUP_WINDOW: SignedDuration = SignedDuration::from_secs(60);
const UUID_LENGTH: usize = 36;

/// `recorded` are the sessions that have a record.
pub fn read(
    scan: &Scan,
    request: &ReadRequest,
    projects: &Path,
    recorded: &[SessionReport],
    findings: &mut Findings,
) -> Vec<SessionReport> {
    let mut runs = Vec::new();
    for (mut report, arguments) in processes::find_sessions(&SPEC, scan, request, findings) {
        let has_record = recorded
            .iter()
            .any(|other| other.pid == report.pid && other.found_process().is_some());
        // A process that has no record and is not headless is still starting.
        if !has_record && is_headless(scan, &report, &arguments) {
            report.kind = Some(HEADLESS_KIND.to_owned());
            report.id = id_in_arguments(&arguments);
            runs.push(report);
        }
    }
    identify_caller(scan, recorded, &mut runs);

    let known_ids: Vec<_> = recorded
        .iter()
        .chain(&runs)
        .filter_map(|report| report.id.clone())
        .collect();
    let unidentified = runs.iter_mut().filter(|report| report.id.is_none());
    for (cwd, mut group) in processes::group_by_directory(unidentified) {
        let folder = transcript::chats_folder(projects, &cwd);
        let mut chats = read_headless_chats(scan, &folder, &group, findings);
        chats.retain(|chat| !known_ids.contains(&chat.id));
        infer_ids(&mut group, &chats);
    }

    for report in &mut runs {
        transcript::attach(
            scan,
            request,
            projects,
            report,
            ApprovalUi::NeverAsks,
            findings,
        );
        status::mark_unknown_before_turn(report);
    }
    runs
}

fn is_headless(scan: &Scan, report: &SessionReport, arguments: &AgentArguments<'_>) -> bool {
    let has_prompt = arguments.has_option(SPEC.headless_flags) || arguments.subcommand().is_some();
    if has_prompt && !arguments.has_option(&["-i", "--prompt-interactive"]) {
        return true;
    }
    report
        .pid
        .is_some_and(|pid| !scan.table.reads_terminal(pid))
}

fn id_in_arguments(arguments: &AgentArguments<'_>) -> Option<String> {
    let id = match arguments.option_value(&["--session-id"]) {
        Some(id) => id,
        // A fork gets an id of its own.
        None if arguments.has_option(&["--fork-session"]) => return None,
        None => arguments.option_value(&["-r", "--resume"])?,
    };
    // A session can also be resumed by its title.
    if is_uuid(id) {
        Some(id.to_owned())
    } else {
        None
    }
}

fn is_uuid(text: &str) -> bool {
    text.len() == UUID_LENGTH && text.chars().all(|c| c.is_ascii_hexdigit() || c == '-')
}

/// Qwen tells its shell the session's id. The id belongs to the nearest Qwen above the caller.
fn identify_caller(scan: &Scan, recorded: &[SessionReport], runs: &mut [SessionReport]) {
    for pid in scan.caller_lineage() {
        if let Some(run) = runs.iter_mut().find(|run| run.pid == Some(pid)) {
            if let Some(id) = scan.context.text_var(ID_VARIABLE).and_then(text::clean) {
                run.id = Some(id);
            }
            return;
        }
        if recorded.iter().any(|report| report.pid == Some(pid)) {
            return;
        }
    }
}

/// The headers of the chats in `folder` that one of the runs in `group` may have written.
fn read_headless_chats(
    scan: &Scan,
    folder: &Path,
    group: &[&mut SessionReport],
    findings: &mut Findings,
) -> Vec<QwenHeader> {
    findings.watched_directories.push(folder.to_owned());
    let since = processes::earliest_write(group);
    let recent = scan.caches.log_folders.logs_since(folder, since);
    let mut headers = Vec::new();
    for chat in findings.or_warn(folder, recent).unwrap_or_default() {
        // An interactive session leaves this file behind.
        if chat.with_extension("runtime.json").exists() {
            continue;
        }
        if let Some(Some(header)) = findings.or_warn(&chat, transcript::read_header(&chat)) {
            headers.push(header);
        }
    }
    headers
}

/// Gives each run the id of the chat that began as its process did.
fn infer_ids(group: &mut [&mut SessionReport], chats: &[QwenHeader]) {
    let process_starts: Vec<_> = group
        .iter()
        .map(|report| report.started_at.unwrap_or_default())
        .collect();
    let chat_starts: Vec<_> = chats.iter().map(|chat| chat.began).collect();
    let pairings = pairing::pair_by_start(&process_starts, &chat_starts, STARTUP_WINDOW);
    for (report, pairing) in group.iter_mut().zip(pairings) {
        report.add_note(pairing.note());
        if let Some(index) = pairing.session_index() {
            report.id = Some(chats[index].id.clone());
            report.inferred |= Inferred::ID;
        }
    }
}
