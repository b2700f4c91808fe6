//! Finds the Gemini sessions that have a process of their own, and pairs each with its chat.

use std::collections::HashMap;
use std::path::{Path, PathBuf};

use jiff::SignedDuration;

use super::inputs::InputCache;
use super::projects::{self, CHATS_FOLDER, INPUTS_FILE};
use super::spec::SPEC;
use super::{switches, transcript};
use crate::base::text;
use crate::discover::pairing::{self, LogCandidate, ProcessFacts, SessionFacts, StartMode};
use crate::discover::recognition::AgentArguments;
use crate::discover::waiting::ApprovalUi;
use crate::discover::{Findings, ReadRequest, Scan, SessionReport, processes};

/// How long after its process a session may begin. Under load it takes about 9 s.
const STARTUP_WINDOW: SignedDuration = SignedDuration::from_secs(30);
const RESUME_FLAGS: &[&str] = &["-r", "--resume"];
/// The number of groups of digits in a UUID.
const UUID_GROUPS: usize = 5;

pub fn read(
    scan: &Scan,
    request: &ReadRequest,
    input_cache: &InputCache,
    findings: &mut Findings,
) -> Vec<SessionReport> {
    let mut reports = Vec::new();
    let mut arguments_by_key = HashMap::new();
    for (report, arguments) in processes::find_sessions(&SPEC, scan, request, findings) {
        arguments_by_key.insert(report.key, arguments);
        reports.push(report);
    }
    if reports.is_empty() {
        return reports;
    }

    let stores = projects::read_stores(scan.context, findings);
    for (cwd, group) in processes::group_by_directory(&mut reports) {
        let folders: Vec<_> = stores
            .iter()
            .filter_map(|store| store.folder_for(&cwd))
            .collect();
        let recent = read_recent_chats(scan, request, input_cache, &folders, &group, findings);
        let process_facts: Vec<_> = group
            .iter()
            .map(|report| process_facts(report, &arguments_by_key[&report.key]))
            .collect();
        let pairings = pairing::pair_with_switches(&process_facts, &recent.facts, STARTUP_WINDOW);
        for (report, pairing) in group.into_iter().zip(pairings) {
            let approval_ui = choose_approval_ui(&arguments_by_key[&report.key]);
            pairing::apply_pairing(scan, report, pairing, &recent.chats, approval_ui);
        }
    }
    reports
}

struct RecentChats {
    chats: Vec<LogCandidate>,
    /// The facts of each chat, in the same order. The facts of sessions without a chat may follow.
    facts: Vec<SessionFacts>,
}

/// The chats that the processes of one project may be in. A project may have a folder in each home.
fn read_recent_chats(
    scan: &Scan,
    request: &ReadRequest,
    input_cache: &InputCache,
    project_folders: &[PathBuf],
    group: &[&mut SessionReport],
    findings: &mut Findings,
) -> RecentChats {
    let since = processes::earliest_write(group);
    let mut chats = Vec::new();
    let mut inputs_of_chats = None;
    for folder in project_folders {
        let inputs = input_cache.read_since(&folder.join(INPUTS_FILE), since);
        let typed = inputs.as_deref().unwrap_or_default();
        let read = |path: &Path| transcript::read_candidate(scan, request, path, typed);
        let recent =
            pairing::read_recent_logs(scan, &folder.join(CHATS_FOLDER), group, findings, read);
        if recent.is_empty() {
            continue;
        }
        // Inputs tell only of the chats beside them, and so are useless if both homes have chats.
        inputs_of_chats = if chats.is_empty() { inputs } else { None };
        chats.extend(recent);
    }
    let facts = match inputs_of_chats {
        Some(inputs) => switches::session_facts(&chats, &inputs),
        None => chats.iter().map(LogCandidate::facts).collect(),
    };
    RecentChats { chats, facts }
}

fn process_facts(report: &SessionReport, arguments: &AgentArguments<'_>) -> ProcessFacts {
    let mut facts = pairing::process_facts(report);
    if arguments.has_option(SPEC.headless_flags) {
        facts.last_output = None;
        facts.mode = StartMode::OneShot;
    }
    if arguments.has_option(RESUME_FLAGS) {
        facts.mode = StartMode::Resuming(resumed_id(arguments));
    }
    facts
}

/// The id after `--resume`, which also takes `latest` or a number.
fn resumed_id(arguments: &AgentArguments<'_>) -> Option<String> {
    let value = arguments.option_value(RESUME_FLAGS)?;
    if value.split('-').count() == UUID_GROUPS {
        text::clean(value)
    } else {
        None
    }
}

fn choose_approval_ui(arguments: &AgentArguments<'_>) -> ApprovalUi {
    let approves_all = arguments.has_option(&["-y", "--yolo"])
        || arguments.option_value(&["--approval-mode"]) == Some("yolo");
    if approves_all || arguments.has_option(SPEC.headless_flags) {
        ApprovalUi::NeverAsks
    } else {
        ApprovalUi::Spinner
    }
}
