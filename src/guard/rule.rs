//! The rule: a call that would lose or take another session's uncommitted work is stopped, and nothing else is.

use std::collections::BTreeSet;

use jiff::Timestamp;

use super::finding::{self, Finding, FindingKind};
use super::harm::Harm;
use crate::base::text;
use crate::session::{Place, Session, Status};
use crate::shell::target::Action;
use crate::transcript::access::AccessSource;
use crate::work::activity::FileActivity;
use crate::work::attribution::OwnedFile;
use crate::work::files::ChangedFile;
use crate::work::ownership::Owner;

/// Who calls, and among whom.
pub struct Scene<'a> {
    pub here: &'a Place,
    pub sessions: &'a [Session],
    pub callers_activity: &'a FileActivity,
    /// The caller's place among the sessions.
    pub caller: Option<usize>,
}

impl Scene<'_> {
    /// The other running sessions in the file's working tree.
    pub fn peers_at(&self, file: &ChangedFile) -> impl Iterator<Item = (usize, &Session)> {
        let is_there = move |session: &Session| {
            session
                .local
                .place
                .as_ref()
                .is_some_and(|place| *place.tree() == *file.tree)
        };
        let others = self
            .sessions
            .iter()
            .enumerate()
            .filter(|(index, _)| Some(*index) != self.caller);
        others.filter(move |(_, session)| {
            session.is_running() && !session.local.is_heartbeat_overdue && is_there(session)
        })
    }

    pub fn judge(
        &self,
        OwnedFile { file, owners }: &OwnedFile,
        harms: &BTreeSet<Harm>,
    ) -> Vec<Finding> {
        let shown = self.here.relative(&file.path);
        let at_path = |finding, harm| Finding {
            path: Some(shown.to_owned()),
            harm: Some(harm),
            ..finding
        };
        let (name, mut findings) = (text::show_path(shown), Vec::new());
        // That a file is inferred to be the caller's never lets a call through.
        let is_guessed_own =
            |owner: &Owner| owner.is_inferred && Some(owner.session) == self.caller;
        let may_be_a_peers = owners.has_unowned_work || owners.sessions.iter().any(is_guessed_own);
        let is_running_peers = |owner: &Owner| {
            Some(owner.session) != self.caller && self.sessions[owner.session].is_running()
        };
        if may_be_a_peers
            && !owners.sessions.iter().any(is_running_peers)
            && let Some(&harm) = harms
                .iter()
                .rfind(|harm| matches!(harm, Harm::Stash | Harm::Discard))
            && let Some((_, peer)) = self.peers_at(file).next()
        {
            let finding = Finding::about_peer(
                peer,
                FindingKind::WorkAtRisk,
                &format!("may have written {name}, which this would {}", verb(harm)),
            );
            findings.push(at_path(
                finding.with_peer_description(format!(
                    "no known session, perhaps {}",
                    finding::describe_peer(peer)
                )),
                harm,
            ));
        }
        for owner in owners
            .sessions
            .iter()
            .filter(|owner| Some(owner.session) != self.caller)
        {
            let (peer, since) = (&self.sessions[owner.session], self.since(file, owner));
            let about = |kind, predicate: &str, harm| {
                at_path(Finding::about_peer(peer, kind, predicate), harm)
            };
            let are_partners = self
                .caller
                .is_some_and(|caller| are_partners(&self.sessions[caller], peer));
            if let Some(&harm) = harms
                .iter()
                .rfind(|harm| !matches!(harm, Harm::Take | Harm::Stash))
                && peer.is_running()
                && !are_partners
                && since.action < Some(Action::Edit)
            {
                findings.push(about(
                    FindingKind::FileCollision,
                    &format!("recently wrote {name}"),
                    harm,
                ));
                // An agent that publishes no claims holds what it wrote for as long as it is at work.
                let has_claims = peer
                    .activity
                    .as_ref()
                    .is_some_and(|activity| activity.resolved_claims.is_some());
                if matches!(peer.status, Status::Busy | Status::Waiting)
                    && peer.is_verified()
                    && !has_claims
                {
                    findings.push(about(
                        FindingKind::ClaimConflict,
                        &format!("is still at work, and holds {name}"),
                        harm,
                    ));
                }
            }
            if let Some(&harm) = harms
                .iter()
                .rfind(|harm| stops(**harm, peer.is_running(), are_partners, since))
            {
                findings.push(about(
                    FindingKind::WorkAtRisk,
                    &format!(
                        "has uncommitted work in {name}, which this would {}",
                        verb(harm)
                    ),
                    harm,
                ));
            }
        }
        findings
    }

    fn since(&self, file: &ChangedFile, owner: &Owner) -> Since {
        let activity = self.callers_activity;
        let is_later = |ended: Option<Timestamp>| ended >= Some(owner.written_at);
        let done = activity.of(&file.path).iter().filter(|access| {
            matches!(
                access.source,
                AccessSource::Tool | AccessSource::Command { succeeded: true }
            )
        });
        let mut action = done
            .filter(|access| is_later(access.period.ended))
            .map(|access| access.action)
            .max();
        // An overwrite that has kept some of the owner's lines has not replaced its work.
        if owner.lines.added > 0 {
            action = action.min(Some(Action::Blind));
        }
        Since {
            action,
            has_staged: file.status.is_staged
                && activity
                    .staged
                    .iter()
                    .any(|(path, period)| file.path.starts_with(path) && is_later(period.ended)),
        }
    }
}

/// What the caller has done to a file since its owner last wrote it. Nobody is asked twice about one change.
#[derive(Clone, Copy, Default)]
struct Since {
    /// The most far-reaching.
    action: Option<Action>,
    has_staged: bool,
}

fn stops(harm: Harm, owner_runs: bool, are_partners: bool, since: Since) -> bool {
    match harm {
        _ if since.action == Some(Action::Replace) => false,
        Harm::Edit => false,
        Harm::Blind => owner_runs && !are_partners && since.action < Some(Action::Blind),
        Harm::Take => owner_runs && !are_partners && !since.has_staged,
        Harm::Stash => owner_runs,
        // An ended session's file is the caller's once the caller has seen it.
        Harm::Replace | Harm::Discard => owner_runs || since.action.is_none(),
    }
}

/// Whether one of the two has started the other.
fn are_partners(one: &Session, other: &Session) -> bool {
    one.parent_key() == Some(other.key) || other.parent_key() == Some(one.key)
}

pub fn verb(harm: Harm) -> &'static str {
    match harm {
        Harm::Edit => "edit",
        Harm::Blind => "change unseen",
        Harm::Take => "stage or commit",
        Harm::Stash => "stash",
        Harm::Replace => "overwrite or remove",
        Harm::Discard => "discard",
    }
}
