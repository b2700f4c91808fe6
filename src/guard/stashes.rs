//! Finds a running session's lines in the stashes that a call would drop.

use std::sync::Arc;

use super::finding::{Finding, FindingKind, Remedy, Risk};
use super::harm::Harm;
use super::rule::Verdict;
use super::workspace::Workspace;
use crate::base::text;
use crate::input::git::Worktree;
use crate::shell::effect::{Effect, Verb};
use crate::work::attribution::{Attribution, Counting, OwnedFile};
use crate::work::commit;
use crate::work::files::ChangedFile;
use crate::work::git::Git;

/// Of a whole stash that is cleared, only the newest entries are looked into.
const MAX_ENTRIES: usize = 10;

pub fn findings(effects: &[Effect], workspace: &mut Workspace<'_>) -> Vec<Finding> {
    let mut files = Vec::new();
    let mut has_stashed = false;
    for effect in effects {
        let Effect::Git(command) = effect else {
            continue;
        };
        for step in &command.steps {
            has_stashed |= step.verb == Verb::Stash;
            let Verb::DropStash(name) = &step.verb else {
                continue;
            };
            // The newest entry is then the call's own, and its files have been judged.
            let is_own = has_stashed && name.as_deref() == Some("stash@{0}");
            let directory = workspace.resolve(&command.directory);
            if !is_own
                && workspace.company().others().next().is_some()
                && let Some(tree) = workspace.tree(&directory)
            {
                files.extend(stashed_files(&tree, name.as_deref(), workspace));
            }
        }
    }
    if files.is_empty() {
        return Vec::new();
    }
    judge(&files, workspace)
}

/// The files of one entry of the stash, or of all.
fn stashed_files(
    tree: &Arc<Worktree>,
    name: Option<&str>,
    workspace: &mut Workspace<'_>,
) -> Vec<ChangedFile> {
    let names = match name {
        Some(name) => vec![name.to_owned()],
        None => (0..MAX_ENTRIES)
            .map(|number| format!("stash@{{{number}}}"))
            .collect(),
    };
    let found = workspace.ask(tree, |git| {
        let mut files = Vec::new();
        for name in names {
            let Ok(tracked) = commit::files(git, tree, &name) else {
                break;
            };
            files.extend(tracked);
            // An entry keeps untracked files in a third parent, if it has any.
            files.extend(commit::files(git, tree, &format!("{name}^3")).unwrap_or_default());
        }
        Ok(files)
    });
    found.unwrap_or_default()
}

fn judge(files: &[ChangedFile], workspace: &mut Workspace<'_>) -> Vec<Finding> {
    let caller = workspace.company().caller().map(|caller| caller.key);
    let git = Git::until(workspace.context, workspace.deadlines.end);
    let mut attribution = Attribution::of_running(workspace.context, workspace.query.clone());
    attribution.read(files);
    let mut findings = Vec::new();
    for of_commit in files.chunk_by(|a, b| Arc::ptr_eq(&a.comparison, &b.comparison)) {
        for OwnedFile { file, owners } in
            attribution.attribute(git, of_commit, Counting::WhereNeeded)
        {
            for owner in owners.sessions.iter().filter(|owner| !owner.is_inferred) {
                let session = &attribution.sessions()[owner.session];
                if Some(session.key) == caller {
                    continue;
                }
                let name = text::show_path(&file.status.path);
                let predicate = format!("has stashed work in {name}, which this would discard");
                let mut finding = Finding::about_peer(session, FindingKind::WorkAtRisk, &predicate);
                finding.risk = Some(Risk {
                    harm: Harm::Discard,
                    verdict: Verdict::Stop,
                    lines: owner.lines.added.max(owner.lines.removed),
                    remedy: Remedy::KeepStash,
                    uncopied: Some("it is in a stash".to_owned()),
                });
                findings.push(finding.at(&file.status.path));
            }
        }
    }
    findings
}
