//! Finds and reads a Qwen session's files: `chats/<id>.jsonl`, and those in `subagents/<id>`.

use std::path::{Path, PathBuf};

use jiff::Timestamp;

use super::chat::FORMAT;
use crate::base::text;
use crate::discover::waiting::ApprovalUi;
use crate::discover::{Findings, ReadRequest, Scan, SessionReport, background, status};
use crate::input::{Fault, file};
use crate::transcript::{SubagentLog, Transcript, first_row, with_subagents};

/// The folder of chats, within a project's folder.
pub const CHATS_FOLDER: &str = "chats";

/// What the first row of a chat says about its session.
pub struct QwenHeader {
    pub id: String,
    pub began: Timestamp,
    pub cwd: Option<PathBuf>,
}

pub fn read_header(chat: &Path) -> Result<Option<QwenHeader>, Fault> {
    first_row(chat, |row| {
        Some(QwenHeader {
            id: row.get("sessionId").text()?,
            began: row.get("timestamp").time()?,
            cwd: row.get("cwd").path(),
        })
    })
}

/// The folder with the chats of the sessions that run in `cwd`.
pub fn chats_folder(projects: &Path, cwd: &Path) -> PathBuf {
    projects
        .join(text::dashed_folder_name(cwd))
        .join(CHATS_FOLDER)
}

/// A session's chat, with those of its sub-agents.
pub fn open(scan: &Scan, chat: &Path) -> impl Transcript + use<> {
    with_subagents(scan.log_file(chat, &FORMAT), |parent, since| {
        let chats = subagent_files(parent.path(), ".jsonl")?;
        Ok(SubagentLog::beside_records(parent, chats, &FORMAT, since))
    })
}

/// Gives a report its transcript, and the status that its chat and its sub-agents add up to.
pub fn attach(
    scan: &Scan,
    request: &ReadRequest,
    projects: &Path,
    report: &mut SessionReport,
    approval_ui: ApprovalUi,
    findings: &mut Findings,
) {
    let Some(chat) = chat_path(projects, report) else {
        return;
    };
    status::read_from_transcript(
        scan,
        request,
        report,
        open(scan, &chat),
        approval_ui,
        findings,
    );
    let subagent_records = findings
        .or_warn(&chat, subagent_files(&chat, ".meta.json"))
        .unwrap_or_default();
    background::await_running_subagents(report, &subagent_records, scan.now, findings);
}

fn chat_path(projects: &Path, report: &SessionReport) -> Option<PathBuf> {
    let id = report.id.as_ref().filter(|id| file::is_file_name(id))?;
    let cwd = report.cwd.as_ref()?;
    Some(chats_folder(projects, cwd).join(format!("{id}.jsonl")))
}

fn subagent_files(chat: &Path, suffix: &str) -> Result<Vec<PathBuf>, Fault> {
    match subagents_folder(chat) {
        Some(folder) => file::children(&folder, |name| name.ends_with(suffix)),
        None => Ok(Vec::new()),
    }
}

fn subagents_folder(chat: &Path) -> Option<PathBuf> {
    let project_folder = chat.parent()?.parent()?;
    Some(project_folder.join("subagents").join(chat.file_stem()?))
}
