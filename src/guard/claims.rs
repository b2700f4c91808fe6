//! Finds the paths that a call writes and that a peer has claimed.

use std::collections::BTreeSet;
use std::path::Path;

use super::finding::{Finding, FindingKind};
use super::harm::Step;
use super::workspace::Company;
use crate::base::text;
use crate::session::Place;

pub fn findings(steps: &[Step], company: &Company<'_>, here: &Place) -> Vec<Finding> {
    let mut findings = Vec::new();
    for (_, peer) in company.others() {
        if !peer.is_verified() || peer.local.is_heartbeat_overdue {
            continue;
        }
        let claims = peer
            .activity
            .iter()
            .flat_map(|activity| activity.resolved_claims.iter().flatten());
        let mut paths = BTreeSet::new();
        for claim in claims {
            paths.extend(steps.iter().filter_map(|step| overlap(claim, step)));
        }
        for path in paths {
            let shown = here.relative(path);
            let predicate = format!("has claimed {}", text::show_path(shown));
            findings
                .push(Finding::about_peer(peer, FindingKind::ClaimConflict, &predicate).at(shown));
        }
    }
    findings
}

/// The part of a claimed path that a step writes.
fn overlap<'a>(claim: &'a Path, step: &'a Step) -> Option<&'a Path> {
    let (path, is_recursive) = match step {
        Step::Write {
            path, is_recursive, ..
        } => (path, *is_recursive),
        Step::Rename { from, .. } => (from, true),
        Step::Git { .. } => return None,
    };
    if path.starts_with(claim) {
        Some(path)
    } else if is_recursive && claim.starts_with(path) {
        Some(claim)
    } else {
        None
    }
}
