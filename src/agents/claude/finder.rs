//! Finds a session's transcript, even if it has moved.
//!
//! The usual path is `<profile>/projects/<slug>/<id>.jsonl`. The slug is the session's directory,
//! with dashes for its slashes and other punctuation.

use std::collections::HashMap;
use std::ffi::{OsStr, OsString};
use std::path::{Path, PathBuf};
use std::sync::Mutex;
use std::time::{Duration, Instant};

use crate::base::parallel::{self, lock};
use crate::base::text;
use crate::discover::ended::is_jsonl;
use crate::input::file;
use crate::session::Session;

/// How long the result of a search is kept. A session has no transcript until its first prompt,
/// and then has it in the expected place, so a failed search is seldom worth repeating.
const SEARCH_LIFETIME: Duration = Duration::from_secs(60);
/// Up to this many transcripts are looked for by name. For more, listing all projects costs less.
const MAX_SINGLE_SEARCHES: usize = 8;
const FOLDERS_IN_A_BATCH: usize = 64;
/// Claude cuts a slug at this length, and adds a hash.
const MAX_SLUG_LENGTH: usize = 200;

/// Remembers the searches in each `projects` directory.
#[derive(Default)]
pub struct TranscriptFinder(Mutex<HashMap<PathBuf, Searches>>);

impl TranscriptFinder {
    /// Looks in the other projects for a transcript that is not at the `expected` path.
    pub fn search(&self, expected: &Path) -> Option<PathBuf> {
        let name = expected.file_name()?;
        let projects = expected.parent()?.parent()?;
        let mut all = lock(&self.0);
        all.retain(|_, searches| searches.began.elapsed() < SEARCH_LIFETIME);
        let searches = all.entry(projects.to_owned()).or_insert_with(Searches::new);
        searches.find(projects, name)
    }
}

/// The searches in one `projects` directory.
struct Searches {
    began: Instant,
    /// Where each file name was found, if it was.
    results: HashMap<OsString, Option<PathBuf>>,
    /// Whether `results` has every transcript there is.
    is_complete: bool,
}

impl Searches {
    fn new() -> Self {
        Self {
            began: Instant::now(),
            results: HashMap::new(),
            is_complete: false,
        }
    }

    fn find(&mut self, projects: &Path, name: &OsStr) -> Option<PathBuf> {
        if !self.is_complete && !self.results.contains_key(name) {
            if self.results.len() < MAX_SINGLE_SEARCHES {
                let found = find_by_name(projects, name);
                self.results.insert(name.to_owned(), found);
            } else {
                self.list_all(projects);
            }
        }
        self.results.get(name)?.clone()
    }

    fn list_all(&mut self, projects: &Path) {
        for folder in file::children(projects, |_| true).unwrap_or_default() {
            for path in file::children(&folder, is_jsonl).unwrap_or_default() {
                if let Some(name) = path.file_name() {
                    self.results.insert(name.to_owned(), Some(path));
                }
            }
        }
        self.is_complete = true;
    }
}

fn find_by_name(projects: &Path, name: &OsStr) -> Option<PathBuf> {
    let folders = file::children(projects, |_| true).ok()?;
    let mut found = parallel::filter_map(&folders, FOLDERS_IN_A_BATCH, |folder| {
        let path = folder.join(name);
        if path.exists() { Some(path) } else { None }
    });
    found.pop()
}

/// Where the transcript of a session with a record should be. A long slug lacks its hash here, so
/// only a search finds that transcript.
pub fn expected_path(session: &Session) -> Option<PathBuf> {
    let registry = session.record.as_ref()?.parent()?;
    let id = session.id.as_deref().filter(|id| file::is_file_name(id))?;
    let slug = slug(session.cwd.as_deref().unwrap_or(Path::new("/")));
    Some(registry.with_file_name(format!("projects/{slug}/{id}.jsonl")))
}

/// The folders in `projects` that may have the transcripts of sessions in `cwd`.
pub fn folders_for(projects: &Path, cwd: &Path) -> Vec<PathBuf> {
    let slug = slug(cwd);
    if slug.len() < MAX_SLUG_LENGTH {
        vec![projects.join(slug)]
    } else {
        file::children(projects, |name| name.starts_with(&slug)).unwrap_or_default()
    }
}

/// Whether a transcript is in the folder for sessions in `cwd`.
pub fn is_filed_under(transcript: &Path, cwd: &Path) -> bool {
    let folder = transcript.parent().and_then(Path::file_name);
    let Some(folder) = folder.and_then(OsStr::to_str) else {
        return false;
    };
    folder.get(..MAX_SLUG_LENGTH).unwrap_or(folder) == slug(cwd)
}

/// The name of the folder in `projects` for sessions in `cwd`, without the hash that ends a long
/// one.
fn slug(cwd: &Path) -> String {
    let mut slug = text::dashed_folder_name(cwd);
    slug.truncate(MAX_SLUG_LENGTH);
    slug
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn a_slug_counts_utf16_units() {
        assert_eq!(slug(Path::new("/a/é_🚀.b")), "-a------b");
    }
}
