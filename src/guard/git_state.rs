//! Finds the peers that share the git state which a call changes.

use std::collections::HashSet;

use super::finding::{Finding, FindingKind};
use super::workspace::Workspace;
use crate::session::peers::{Reach, is_peer};
use crate::shell::effect::{Effect, HeadMove};

pub fn findings(effects: &[Effect], workspace: &mut Workspace<'_>) -> Vec<Finding> {
    let mut findings = Vec::new();
    let mut seen = HashSet::new();
    for effect in effects {
        let Effect::Git(command) = effect else {
            continue;
        };
        let Some(reach) = command.reach else {
            continue;
        };
        let directory = workspace.absolute(&command.directory);
        let place = workspace.resolver.place(&directory);
        let moves_head = match &command.head {
            HeadMove::Stays => false,
            HeadMove::Moves => true,
            HeadMove::UnlessFile(word) => !directory.join(word).exists(),
        };
        for (index, peer) in workspace.company().others() {
            if !is_peer(peer, &place, reach) || !seen.insert((index, &command.name, moves_head)) {
                continue;
            }
            let is_here = is_peer(peer, &place, Reach::Worktree);
            let shared = if is_here {
                "working tree"
            } else {
                "repository"
            };
            let predicate = format!("shares the {shared} that `{}` changes", command.name);
            findings.push(Finding {
                is_routine: !(is_here && moves_head),
                ..Finding::about_peer(peer, FindingKind::GitMutation, &predicate)
            });
        }
    }
    findings
}
