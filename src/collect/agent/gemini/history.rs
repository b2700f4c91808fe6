//! Gemini CLI's sessions by their chats.

use std::collections::HashMap;
use std::path::{Path, PathBuf};

use jiff::Timestamp;

use super::{HOME_VARIABLE, NAME, chat, stores};
use crate::collect::agent::scanned;
use crate::collect::claim::Claim;
use crate::collect::history;
use crate::collect::log::Part;
use crate::collect::reading::Reading;
use crate::collect::resume::Resume;
use crate::collect::survey::Survey;
use crate::input::file::{self, MIB};

pub fn read(survey: &Survey, since: Timestamp, reading: &mut Reading) {
    let mut directories = HashMap::new();
    let mut projects = Vec::new();
    for (tmp, slugs) in stores(survey.context, reading) {
        directories.extend(slugs.into_iter().map(|(directory, slug)| (tmp.join(slug), directory)));
        projects.extend(history::folders(&tmp, 1, reading));
    }
    let folders: Vec<_> = projects.iter().map(|project| project.join("chats")).collect();
    history::read_logs(&folders, history::is_jsonl, since, reading, |log| {
        // Gemini itself can't resume a chat that has lost its header.
        let header = scanned::first_row(log, |row| {
            let id = row.get("sessionId").text().filter(|_| !row.get("kind").is("subagent"))?;
            Some((id, row.get("startTime").time()))
        })?;
        let Some((id, started_at)) = header else { return Ok(None) };
        let story = survey.readers.logs.story(Part::whole(log), &chat::FORMAT, history::needs(survey))?;
        let project = log.ancestors().nth(2);
        let cwd =
            project.and_then(|project| directories.get(project).cloned().or_else(|| marked_root(project)));
        Ok(history::claim(NAME, id, log, &story).map(|claim| Claim { cwd, started_at, ..claim }))
    });
}

pub fn resume(survey: &Survey) -> Resume {
    Resume::new("gemini --resume {id}").with(survey.context, HOME_VARIABLE)
}

/// Gemini rebuilds its index of projects from these files.
fn marked_root(project: &Path) -> Option<PathBuf> {
    Some(file::read(&project.join(".project_root"), MIB).ok()?.text.trim().into())
}
