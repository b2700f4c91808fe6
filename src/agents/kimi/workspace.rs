//! Finds the sessions that Kimi has had in a directory, which it calls a workspace.

use std::path::{Path, PathBuf};

use jiff::Timestamp;

use super::state::{self, KimiState};
use super::transcript;
use crate::discover::Findings;
use crate::input::file::{self, MIB, Stamp};
use crate::input::{Fault, json};

/// A directory that Kimi has run in.
pub struct KimiWorkspace {
    pub directory: PathBuf,
    /// The folder that has a folder for each of the directory's sessions.
    sessions_folder: PathBuf,
}

/// A session whose log was written recently.
pub struct RecentSession {
    pub folder: PathBuf,
    pub written_at: Timestamp,
    pub state: KimiState,
}

pub fn read_all(home: &Path, findings: &mut Findings) -> Vec<KimiWorkspace> {
    let index = home.join("workspaces.json");
    let workspaces = read_index(home, &index);
    findings.or_warn(&index, workspaces).unwrap_or_default()
}

fn read_index(home: &Path, index: &Path) -> Result<Vec<KimiWorkspace>, Fault> {
    let contents = file::read(index, MIB)?;
    let by_name = json::object(&contents.text)?.get("workspaces").object();
    let mut workspaces = Vec::new();
    for (name, entry) in by_name.fields() {
        if file::is_file_name(name)
            && let Some(directory) = entry.object().get("root").path()
        {
            workspaces.push(KimiWorkspace {
                directory,
                sessions_folder: home.join("sessions").join(name),
            });
        }
    }
    Ok(workspaces)
}

impl KimiWorkspace {
    /// The sessions whose logs were written at or after `since`.
    pub fn sessions_since(&self, since: Timestamp, findings: &mut Findings) -> Vec<RecentSession> {
        let parent = &self.sessions_folder;
        findings.watched_directories.push(parent.clone());
        let names = findings.or_warn(parent, file::names(parent));
        names
            .unwrap_or_default()
            .into_iter()
            .filter_map(|name| read_if_recent(parent.join(name), since, findings))
            .collect()
    }
}

fn read_if_recent(
    folder: PathBuf,
    since: Timestamp,
    findings: &mut Findings,
) -> Option<RecentSession> {
    let log = transcript::main_log_path(&folder);
    if !file::is_recent(log.metadata(), since) {
        return None;
    }
    let written_at = findings.or_warn(&log, Stamp::at(&log))?.modified?;
    let state_path = folder.join(state::FILE_NAME);
    let state = findings.or_warn(&state_path, state::read(&state_path))?;
    Some(RecentSession {
        folder,
        written_at,
        state,
    })
}
