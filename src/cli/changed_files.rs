//! Finds the files and the sessions that `changes` and `diff` are about.

use std::path::{Path, PathBuf};
use std::sync::Arc;

use super::invocation::Invocation;
use super::selectors;
use crate::base::error::{Error, Exit};
use crate::base::text;
use crate::collect::PathResolver;
use crate::input::git::Worktree;
use crate::os::context::Context;
use crate::session::{Filter, Key, Query, column};
use crate::work::attribution::{self, Attribution};
use crate::work::files::ChangedFile;
use crate::work::git::Git;
use crate::work::{changes, commit, worktrees};

/// Where the changes are looked for.
#[derive(Clone, Copy)]
pub enum Extent<'a> {
    ThisTree,
    EveryTree,
    /// A commit or a range.
    Revision(&'a str),
}

/// The paths on the command line. Having none means all files.
pub struct AskedPaths<'a> {
    typed: &'a [PathBuf],
    pub resolved: Vec<PathBuf>,
}

impl<'a> AskedPaths<'a> {
    pub fn resolve(typed: &'a [PathBuf], context: &Context) -> Result<Self, Error> {
        let mut resolver = PathResolver::default();
        let mut resolved = Vec::new();
        for path in typed {
            resolved.push(resolver.resolve_keeping_file_link(&context.absolute(path)?));
        }
        Ok(Self { typed, resolved })
    }

    /// Whether `path` is one of the asked paths, or lies under one.
    fn cover(&self, path: &Path) -> bool {
        self.resolved.is_empty() || self.resolved.iter().any(|asked| path.starts_with(asked))
    }

    /// Whether the file has or had a path that is covered, or lies above an asked one. Git lists a
    /// submodule as a whole.
    pub fn reach(&self, file: &ChangedFile) -> bool {
        self.cover(&file.path)
            || file.old_path().is_some_and(|old| self.cover(&old))
            || self
                .resolved
                .iter()
                .any(|asked| asked.starts_with(&file.path))
    }

    fn check_within(&self, trees: &[Arc<Worktree>]) -> Result<(), Error> {
        for path in &self.resolved {
            let meets = |root: &Path| path.starts_with(root) || root.starts_with(path);
            if !trees.iter().any(|tree| meets(&tree.root)) {
                let message = format!("{} is outside this working tree", text::show_path(path));
                return Err(Error::failure(message).with_argument("paths"));
            }
        }
        Ok(())
    }

    /// Warns of each path that may be mistyped. A deleted file is listed, though it doesn't exist.
    pub fn warn_of_missing(
        &self,
        is_listed: impl Fn(&Path) -> bool,
        invocation: &mut Invocation<'_>,
    ) {
        for (typed, path) in self.typed.iter().zip(&self.resolved) {
            if path.symlink_metadata().is_err() && !is_listed(path) {
                invocation.warn(format!(
                    "there is no file called {}",
                    text::show_path(typed)
                ));
            }
        }
    }
}

/// Whether one of the `files` is or was at a path, or under it.
fn has_file_under(files: &[ChangedFile], path: &Path) -> bool {
    files.iter().any(|file| {
        file.path.starts_with(path) || file.old_path().is_some_and(|old| old.starts_with(path))
    })
}

pub struct ChangedFiles {
    /// All changed files, with those that were not asked for, since a file may have been moved.
    pub files: Vec<ChangedFile>,
    /// Whether files may be missing.
    pub has_gaps: bool,
}

/// Asks git for the changed files, and warns of whatever may be missing.
pub fn find(
    extent: Extent<'_>,
    asked: &AskedPaths<'_>,
    invocation: &mut Invocation<'_>,
) -> Result<ChangedFiles, Error> {
    let context = invocation.context;
    let git = Git::new(context);
    let here = current_tree(context)?;
    let mut gaps = Vec::new();
    let trees = match extent {
        Extent::EveryTree => list_worktrees(git, &here, &mut gaps)?,
        Extent::ThisTree if here.is_bare => {
            return Err(Error::failure(
                "a bare repository has no files; `changes --repo` looks in its worktrees",
            ));
        }
        _ => vec![here],
    };
    asked.check_within(&trees)?;

    let mut files = Vec::new();
    for tree in &trees {
        if let Extent::Revision(revision) = extent {
            files.extend(commit::files(git, tree, revision)?);
            continue;
        }
        match changes::uncommitted(git, tree, (context.clock)()) {
            Ok(found) => {
                files.extend(found.files);
                gaps.extend(found.warning);
            }
            Err(error) if trees.len() == 1 => return Err(error),
            Err(error) => gaps.push(error.to_string()),
        }
    }
    invocation.warn_all(&gaps);
    asked.warn_of_missing(|path| has_file_under(&files, path), invocation);
    Ok(ChangedFiles {
        files,
        has_gaps: !gaps.is_empty(),
    })
}

/// Finds every session that may have changed the asked files, running or ended. The `query` says
/// what to know of each.
pub fn survey_sessions<'a>(
    query: &Query,
    files: &[ChangedFile],
    context: &'a Context,
) -> Attribution<'a> {
    // The filters must not hide a line's owner, or the line might seem to be another session's.
    let everyone = Query {
        filter: Filter::default(),
        columns: vec![column::NAME, column::STATUS],
        extra_needs: query.needs(),
        ..query.clone()
    };
    let mut attribution = Attribution::of_running(context, everyone);
    if let Some(since) = attribution::earliest(files) {
        attribution.add_ended(since);
    }
    attribution
}

/// The keys of the sessions that the selectors mean.
pub fn select(
    selectors: &[String],
    attribution: &Attribution<'_>,
    invocation: &mut Invocation<'_>,
) -> Result<Vec<Key>, Error> {
    let mut keys = Vec::new();
    for selector in selectors {
        keys.push(match attribution.listing.select(selector) {
            Ok(session) => session.key,
            // The session may be too old to have a part in the change.
            Err(error) if error.exit == Exit::NotFound => {
                selectors::find(selector, &Query::default(), invocation)?
                    .session
                    .key
            }
            Err(error) => return Err(error),
        });
    }
    Ok(keys)
}

/// The working tree or the bare repository that the caller is in.
pub fn current_tree(context: &Context) -> Result<Arc<Worktree>, Error> {
    let cwd = context.cwd()?;
    let worktree = PathResolver::default().place(cwd).worktree.clone();
    worktree
        .ok_or_else(|| Error::failure(format!("{} is in no git repository", text::show_path(cwd))))
}

/// Lists the repository's working trees, and notes in `gaps` each that is missing.
fn list_worktrees(
    git: Git<'_>,
    here: &Worktree,
    gaps: &mut Vec<String>,
) -> Result<Vec<Arc<Worktree>>, Error> {
    let mut trees = Vec::new();
    for listed in worktrees::list(git, here)? {
        if listed.is_bare {
            continue;
        }
        match listed.worktree {
            Some(worktree) => trees.push(Arc::new(worktree)),
            None => {
                let path = text::show_path(&listed.path);
                gaps.push(format!("the worktree {path} is missing"));
            }
        }
    }
    Ok(trees)
}
