//! Finds a Claude session's transcript, `<profile>/projects/<slug of the cwd>/<id>.jsonl`, wherever it has moved.

use std::collections::HashMap;
use std::ffi::{OsStr, OsString};
use std::path::{Path, PathBuf};
use std::sync::Mutex;
use std::time::{Duration, Instant};

use crate::base::parallel::{self, lock};
use crate::base::text;
use crate::discover::ended::is_jsonl;
use crate::input::Fault;
use crate::input::file::{self, Stamp};
use crate::session::Session;

/// A session has no transcript until its first prompt, and then has it where it is expected.
/// So one that a search did not find is seldom worth another.
const SEARCH_LIFETIME: Duration = Duration::from_secs(60);
/// Up to this many are looked for by name in each project. For more, listing the projects costs less.
const SINGLE_SEARCHES: usize = 8;
const SLUG_LENGTH: usize = 200;

/// For each `projects` directory, what has been searched for.
#[derive(Default)]
pub struct Finder(Mutex<HashMap<PathBuf, Searches>>);

struct Searches {
    began: Instant,
    /// Where each file name was found, if it was.
    results: HashMap<OsString, Option<PathBuf>>,
}

impl Finder {
    /// Where a transcript is that is not where it was expected.
    pub fn search(&self, expected: &Path) -> Option<PathBuf> {
        let name = expected.file_name()?;
        let projects = expected.parent()?.parent()?;
        let mut all = lock(&self.0);
        all.retain(|_, searches| searches.began.elapsed() < SEARCH_LIFETIME);
        let fresh = || Searches {
            began: Instant::now(),
            results: HashMap::new(),
        };
        let results = &mut all.entry(projects.to_owned()).or_insert_with(fresh).results;
        if !results.contains_key(name) {
            match results.len() {
                ..SINGLE_SEARCHES => _ = results.insert(name.to_owned(), by_name(projects, name)),
                SINGLE_SEARCHES => {
                    results.insert(name.to_owned(), None);
                    results.extend(index(projects));
                }
                _ => {}
            }
        }
        results.get(name)?.clone()
    }
}

fn by_name(projects: &Path, name: &OsStr) -> Option<PathBuf> {
    let folders = file::children(projects, |_| true).ok()?;
    parallel::filter_map(&folders, 64, |folder| {
        Some(folder.join(name)).filter(|path| path.exists())
    })
    .pop()
}

fn index(projects: &Path) -> impl Iterator<Item = (OsString, Option<PathBuf>)> {
    let folders = file::children(projects, |_| true).into_iter().flatten();
    let transcripts = folders
        .flat_map(|folder| file::children(&folder, is_jsonl))
        .flatten();
    transcripts.filter_map(|path| Some((path.file_name()?.to_owned(), Some(path))))
}

/// Where the transcript of a session with a record should be.
pub fn expected(session: &Session) -> Option<PathBuf> {
    let registry = session.record.as_ref()?.parent()?;
    let id = session.id.as_deref().filter(|id| file::is_file_name(id))?;
    let slug = session.cwd.as_deref().map_or_else(|| "-".to_owned(), slug);
    Some(registry.with_file_name(format!("projects/{slug}/{id}.jsonl")))
}

/// The folders in `projects` that may have the transcripts of sessions in `cwd`.
pub fn folders_of(projects: &Path, cwd: &Path) -> Vec<PathBuf> {
    let slug = slug(cwd);
    if slug.len() < SLUG_LENGTH {
        vec![projects.join(slug)]
    } else {
        file::children(projects, |name| name.starts_with(&slug)).unwrap_or_default()
    }
}

/// Whether a transcript is where a session in `cwd` has it.
pub fn is_filed_under(transcript: &Path, cwd: &Path) -> bool {
    let folder = transcript
        .parent()
        .and_then(|folder| folder.file_name()?.to_str());
    folder.is_some_and(|folder| folder.get(..SLUG_LENGTH).unwrap_or(folder) == slug(cwd))
}

/// Claude ends a slug of over 200 characters with a hash, so those are found by the search.
fn slug(cwd: &Path) -> String {
    let mut slug = text::dashed(cwd);
    slug.truncate(SLUG_LENGTH);
    slug
}

/// The transcripts of a session's subagents, the most recently active first.
pub fn subagents(own: &Path) -> Result<Vec<PathBuf>, Fault> {
    let is_subagent = |name: &str| name.starts_with("agent-") && is_jsonl(name);
    let folder = own.with_extension("").join("subagents");
    let mut paths = file::children(&folder, |name| is_subagent(name) || name == "workflows")?;
    let workflows = paths
        .extract_if(.., |path| path.ends_with("workflows"))
        .next();
    if let Some(workflows) = workflows {
        for workflow in file::children(&workflows, |_| true)? {
            paths.extend(file::children(&workflow, is_subagent)?);
        }
    }
    paths.sort_by_cached_key(|path| {
        (
            Stamp::at(path).ok().and_then(|stamp| stamp.modified),
            path.clone(),
        )
    });
    paths.reverse();
    Ok(paths)
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn a_slug_counts_utf16_units() {
        assert_eq!(slug(Path::new("/a/é_🚀.b")), "-a------b");
    }
}
