//! Tells the sessions of work that has vanished since a tree's last copy.

use std::collections::BTreeMap;

use super::finding;
use super::phrases;
use super::workspace::Workspace;
use crate::base::{text, time};
use crate::copies::{Store, notices};
use crate::os::System;
use crate::recover::draft::Timelines;
use crate::recover::find::{Finder, Findings};
use crate::recover::loss::Loss;
use crate::recover::rule::Means;
use crate::work::files::REACH;
use crate::work::git::Git;

/// There is no time to look into more files. Those nearest to the top of the tree come first.
const MAX_FILES: usize = 300;

/// Leaves a notice for the caller, for the session whose call came before, and for each owner.
pub fn announce(ended: Timelines, store: &Store, workspace: &Workspace<'_>) {
    let context = workspace.context;
    let mut files = Vec::from_iter(ended);
    files.sort_by_key(|(path, _)| path.iter().count());
    let is_cut = files.len() > MAX_FILES;
    let ended = files.into_iter().take(MAX_FILES).collect();
    let git = Git::until(context, workspace.deadlines.end);
    let mut findings =
        Finder::among(context, git, store, ended, time::before(store.now, REACH)).losses();
    // A person who takes some lines out of a file has most likely meant to.
    findings
        .losses
        .retain(|loss| loss.is_wiped || loss.change.means != Means::Hand);
    if findings.is_unsure {
        return;
    }

    let mut by_hearer: BTreeMap<&str, Vec<(&Loss, Option<usize>)>> = BTreeMap::new();
    for loss in &findings.losses {
        let earlier = loss
            .draft
            .call
            .as_ref()
            .and_then(|call| call.session.as_deref());
        for &owner in loss.lines.keys() {
            let session = owner.map(|owner| &findings.sessions[owner]);
            let running = session
                .filter(|session| session.is_running())
                .and_then(|session| session.id.as_deref());
            let mut hearers = Vec::from_iter(
                [workspace.caller.session_id.as_deref(), earlier, running]
                    .into_iter()
                    .flatten(),
            );
            hearers.sort_unstable();
            hearers.dedup();
            // A session knows of the work that it has thrown away itself, if its call said so.
            let is_own_choice = owner.is_some()
                && owner == loss.change.session
                && loss.change.means != Means::Program;
            for hearer in hearers.into_iter().filter(|_| !is_own_choice) {
                by_hearer.entry(hearer).or_default().push((loss, owner));
            }
        }
    }
    for (hearer, losses) in by_hearer {
        let event = format!("{:?} {}", losses[0].0.path, losses[0].0.draft.written_at);
        notices::post(
            store,
            hearer,
            &event,
            &sentence(&losses, &findings, is_cut, workspace),
            workspace.deadlines.end,
        );
    }
}

fn sentence(
    losses: &[(&Loss, Option<usize>)],
    findings: &Findings,
    is_cut: bool,
    workspace: &Workspace<'_>,
) -> String {
    let describe = |(loss, owner): &(&Loss, Option<usize>)| phrases::OwnedPath {
        path: text::show_path(workspace.here.relative(&loss.path)),
        owner: owner.map_or(finding::NOBODY.to_owned(), |owner| {
            finding::describe_peer(&findings.sessions[owner])
        }),
        lines: loss.lines[owner].unwrap_or(0),
    };
    let draft = &losses[0].0.draft;
    let since = time::format_rfc3339(draft.seen_at.as_millisecond());
    let root = draft.site.root.clone().unwrap_or_default();
    let patch = format!("squadrant recover --patch --since {since}");
    let command = phrases::command(System::CURRENT, |shell| {
        shell.in_directory(&root, &shell.pipe(&patch, "git apply"))
    });
    let rest = if is_cut {
        ", and perhaps other files"
    } else {
        ""
    };
    format!(
        "uncommitted work has vanished: {}{rest}. Unless the user wanted that, tell them; \
         {command} brings it back",
        phrases::by_owner(losses.iter().map(describe))
    )
}
