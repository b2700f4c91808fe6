//! Finds Cursor's ended sessions by their transcripts.

use std::path::{Path, PathBuf};

use jiff::Timestamp;

use super::messages;
use super::spec::SPEC;
use crate::base::text;
use crate::discover::{Findings, ReadRequest, Scan, SessionReport, ended};
use crate::input::{Fault, file};
use crate::os::drives;
use crate::session::Session;

pub fn read(scan: &Scan, request: &ReadRequest, since: Timestamp) -> Findings {
    let mut findings = Findings::default();
    let Some(home) = (SPEC.home)(scan.context) else {
        return findings;
    };
    let mut folders = Vec::new();
    for project in ended::folders_at_depth(&home.join("projects"), 1, &mut findings) {
        let transcripts = project.join("agent-transcripts");
        folders.extend(ended::folders_at_depth(&transcripts, 1, &mut findings));
    }
    let read = |log: &Path| read_session(scan, request, log);
    ended::read_logs(&SPEC, &folders, ended::is_jsonl, since, &mut findings, read);
    findings
}

/// Reads the session whose log is in `<project>/agent-transcripts/<id>`.
fn read_session(
    scan: &Scan,
    request: &ReadRequest,
    log: &Path,
) -> Result<Option<SessionReport>, Fault> {
    let project_folder = log.ancestors().nth(3);
    let project_name = project_folder
        .and_then(text::clean_file_name)
        .unwrap_or_default();
    let header = Session {
        id: log.parent().and_then(text::clean_file_name),
        cwd: find_project(&project_name),
        ..Session::default()
    };
    ended::build_report(
        &SPEC,
        request,
        header,
        scan.log_file(log, &messages::FORMAT),
    )
}

/// Finds the directory that a project is named for.
fn find_project(name: &str) -> Option<PathBuf> {
    find_project_on_drive(name).or_else(|| find_directory(Path::new("/"), name))
}

/// On Windows a project's name begins with the letter of its drive.
fn find_project_on_drive(name: &str) -> Option<PathBuf> {
    let (letter, below) = name.split_once('-')?;
    let root = PathBuf::from(format!("{letter}:/"));
    let drive = drives::locate(&root);
    if !drive.is_absolute() {
        return None;
    }
    find_directory(&drive, below.trim_start_matches('-'))
}

/// Finds the directory under `parent` that a project is named for. The name has a dash for each
/// slash or other mark of the path, so only the file system can tell which dashes were slashes.
fn find_directory(parent: &Path, dashed_path: &str) -> Option<PathBuf> {
    for child in file::children(parent, |_| true).ok()? {
        let Some(rest) = strip_name(dashed_path, &child) else {
            continue;
        };
        if rest.is_empty() {
            return Some(child);
        }
        if rest.starts_with('-')
            && let Some(directory) = find_directory(&child, rest.trim_start_matches('-'))
        {
            return Some(directory);
        }
    }
    None
}

/// The rest of `dashed_path`, if that begins with the name of this file.
fn strip_name<'a>(dashed_path: &'a str, file: &Path) -> Option<&'a str> {
    let dashed_name = text::dashed_folder_name(Path::new(file.file_name()?));
    let name = dashed_name.trim_matches('-');
    if name.is_empty() {
        return None;
    }
    dashed_path.strip_prefix(name)
}
