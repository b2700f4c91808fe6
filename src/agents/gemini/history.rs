//! Finds Gemini CLI's past sessions by their chats.

use std::collections::HashMap;
use std::path::{Path, PathBuf};

use jiff::Timestamp;

use super::projects::{self, CHATS_FOLDER};
use super::spec::{self, SPEC};
use super::{chat, transcript};
use crate::discover::{Findings, ReadRequest, Scan, SessionReport, ended};
use crate::input::{Fault, file, json};
use crate::session::Session;
use crate::transcript::{Document, MAX_SUMMARY_BYTES, first_row};

/// The working directory of each project, by the project's folder.
type CwdsByFolder = HashMap<PathBuf, PathBuf>;

pub fn read(scan: &Scan, request: &ReadRequest, since: Timestamp) -> Findings {
    let mut findings = Findings::default();
    let mut cwds = CwdsByFolder::new();
    let mut folders = Vec::new();
    for store in projects::read_stores(scan.context, &mut findings) {
        for (cwd, folder) in store.projects() {
            cwds.insert(folder, cwd.to_owned());
        }
        for folder in ended::folders_at_depth(&store.root, 1, &mut findings) {
            folders.push(folder.join(CHATS_FOLDER));
        }
    }
    ended::read_logs(&SPEC, &folders, is_chat, since, &mut findings, |path| {
        read_chat(scan, request, path, &cwds)
    });
    findings
}

fn is_chat(name: &str) -> bool {
    ended::is_jsonl(name) || name.ends_with(".json")
}

fn read_chat(
    scan: &Scan,
    request: &ReadRequest,
    path: &Path,
    cwds: &CwdsByFolder,
) -> Result<Option<SessionReport>, Fault> {
    // Old versions kept a chat as one JSON document.
    let is_document = path.extension().is_some_and(|ending| ending == "json");
    let header = if is_document {
        let contents = file::read(path, MAX_SUMMARY_BYTES)?;
        transcript::parse_header(&json::object(&contents.text)?)
    } else {
        first_row(path, transcript::parse_header)?
    };
    // Gemini itself can't resume a chat that has lost its header.
    let Some(header) = header else {
        return Ok(None);
    };

    let session = Session {
        id: Some(header.id.clone()),
        cwd: find_cwd(path, cwds),
        started_at: header.began,
        ..Session::default()
    };
    let report = if is_document {
        let document = Document {
            path: path.to_owned(),
            parse: chat::parse_document,
        };
        ended::build_report(&SPEC, request, session, document)?
    } else {
        let log = transcript::open(scan, path, header.id);
        ended::build_report(&SPEC, request, session, log)?
    };
    Ok(report.map(|report| SessionReport {
        resume: Some(spec::resume(scan.context, path)),
        ..report
    }))
}

fn find_cwd(chat: &Path, cwds: &CwdsByFolder) -> Option<PathBuf> {
    let project_folder = chat.parent()?.parent()?;
    match cwds.get(project_folder) {
        Some(cwd) => Some(cwd.clone()),
        None => projects::read_project_root(project_folder),
    }
}
