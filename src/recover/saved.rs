//! Makes drafts of the hook's copies.

use std::path::{Component, Path, PathBuf};
use std::sync::Arc;

use jiff::Timestamp;

use super::draft::{Body, Draft, Sequel, Site, Source, Timelines};
use crate::base::error::Warning;
use crate::copies::history::SavedVersion;
use crate::copies::journal::Journal;
use crate::copies::record::Tree;
use crate::copies::{Store, contents};
use crate::input::git::Worktree;
use crate::os::normal_form;

/// The files that are asked about.
pub struct Scope {
    /// The top of the caller's working tree, or outside git the caller's directory.
    pub root: PathBuf,
    pub tree: Option<Arc<Worktree>>,
    /// Only these files, and those under these directories. They may lie anywhere.
    pub paths: Vec<PathBuf>,
}

impl Scope {
    pub fn site(&self) -> Arc<Site> {
        let root = self.tree.as_ref().map(|tree| tree.root.clone());
        Arc::new(Site {
            git_directory: root.clone(),
            root,
        })
    }

    /// The directories and files under which work is looked for.
    pub fn tops(&self) -> &[PathBuf] {
        if self.paths.is_empty() {
            std::slice::from_ref(&self.root)
        } else {
            &self.paths
        }
    }

    fn covers(&self, path: &Path) -> bool {
        self.tops().iter().any(|top| path.starts_with(top))
    }

    /// Whether a tree is another working tree of the caller's repository.
    fn is_sibling(&self, site: &Site, tree: &Tree) -> bool {
        let repository = tree.repository.as_ref().map(|path| path.to_path());
        let own = self.tree.as_ref().map(|tree| tree.repository.clone());
        own.is_some() && own == repository && site.root.as_ref() != Some(&self.root)
    }
}

/// The drafts in a scope that were last seen at or after `since`.
pub fn timelines(
    store: &Store,
    scope: &Scope,
    since: Timestamp,
    warnings: &mut Vec<Warning>,
) -> Timelines {
    for folder in store.unknown_formats() {
        warnings.push(Warning::new(&folder, "these copies need a newer squadrant"));
    }
    let journals = Journal::all(store).map_err(|warning| warnings.push(warning));
    let mut timelines = Timelines::new();
    for (journal, tree) in journals.unwrap_or_default() {
        let root = tree.root.to_path();
        let site = site_of(&tree);
        // Another tree's losses are its own affair, unless the tree has been removed.
        let is_sibling = scope.paths.is_empty() && scope.is_sibling(&site, &tree);
        let is_near = scope.covers(&root) || scope.tops().iter().any(|top| top.starts_with(&root));
        if is_sibling && root.exists() || !is_sibling && !is_near {
            continue;
        }
        for version in journal.versions(since, warnings) {
            let Some((path, mut draft)) = draft_of(&version, &root, &site) else {
                continue;
            };
            let is_kept = version
                .file
                .sha256
                .as_ref()
                .is_none_or(|name| contents::path_of(store, name).exists());
            if !is_kept || !is_sibling && !scope.covers(&path) {
                continue;
            }
            // Where git could not be asked, the hook has copied committed files too.
            if site.root.is_none() && scope.tree.is_some() && path.starts_with(&scope.root) {
                draft.site = scope.site();
                draft.base = Some("HEAD".to_owned());
            }
            timelines.entry(path).or_default().push(draft);
        }
    }
    for drafts in timelines.values_mut() {
        drafts.sort_by_key(|draft| draft.seen_at);
    }
    timelines
}

pub fn site_of(tree: &Tree) -> Arc<Site> {
    let Some(repository) = &tree.repository else {
        return Arc::new(Site {
            root: None,
            git_directory: None,
        });
    };
    let root = tree.root.to_path();
    let mut places = [root.clone(), repository.to_path()].into_iter();
    Arc::new(Site {
        git_directory: places
            .find(|place| place.join(".git").exists() || place.join("HEAD").exists()),
        root: Some(root),
    })
}

/// A version as a draft, with its absolute path. `None` if that path would lead out of its tree.
pub fn draft_of(version: &SavedVersion, root: &Path, site: &Arc<Site>) -> Option<(PathBuf, Draft)> {
    let file = &version.file;
    let relative = file.path.to_path();
    if !relative
        .components()
        .all(|part| matches!(part, Component::Normal(_)))
    {
        return None;
    }
    let draft = Draft {
        site: Arc::clone(site),
        source: Source::Copy,
        body: file.sha256.clone().map_or(Body::Absent, Body::Saved),
        mode: file.stamp.mode,
        base: version.last.head.clone(),
        written_at: version.written_at,
        seen_at: version.last.time(),
        sequel: match &version.next {
            Some(next) if !version.is_replaced && !file.named => {
                Sequel::Clean(next.time(), next.head.clone())
            }
            _ => Sequel::Next,
        },
        call: Some(version.last.call.clone()),
        intent: version.last.intents.get(&file.path).copied(),
        made_by: None,
        is_incomplete: false,
    };
    Some((normal_form(root.join(relative)), draft))
}
