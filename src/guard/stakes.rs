//! Works out who holds lines in each harmed file, and makes findings of the rule's verdicts.

use std::path::Path;

use jiff::Timestamp;

use super::finding::{self, Finding, FindingKind, Remedy, Risk};
use super::harm::{Harm, Harms};
use super::inventory::Item;
use super::rule::{self, Holder, Stake, Verdict};
use super::workspace::Company;
use crate::base::text;
use crate::copies::record::Intent;
use crate::recover::draft::write_time;
use crate::session::{Place, Session, Status};
use crate::shell::target::Action;
use crate::transcript::access::AccessSource;
use crate::work::activity::{FileActivity, RecordedAccess};
use crate::work::ownership::{LineCounts, Owner, Owners};

/// A file that the call harms.
pub struct Exposed<'a> {
    pub path: &'a Path,
    pub item: &'a Item,
    pub harms: &'a Harms,
    /// `None` if no session has work in the file.
    pub owners: Option<&'a Owners>,
    /// Those of the staged lines, if the call takes only those and the file has others.
    pub staged_owners: Option<&'a Owners>,
    /// Why no copy of the file is kept.
    pub missed: Option<&'a str>,
    /// Nobody's lines in the file are no work.
    pub is_expendable: bool,
}

impl Exposed<'_> {
    /// Whether an ended session's log could change what is said of the file.
    pub fn wants_ended_sessions(&self) -> bool {
        let is_certain = |owners: &Owners| {
            !owners.has_unowned_work && owners.sessions.iter().all(|owner| !owner.is_inferred)
        };
        if self.item.status.is_ignored {
            return self.harms.destroy()
                && (self.item.status.is_directory || !self.is_expendable)
                && self.owners.is_none();
        }
        self.item.tree.is_some()
            && self.harms.all.last() >= Some(&Harm::Stash)
            && !self.is_expendable
            && !self.owners.is_some_and(is_certain)
    }
}

/// Who calls, and among whom.
pub struct Scene<'a, 'c> {
    pub here: &'a Place,
    pub company: &'a Company<'c>,
    pub callers_activity: &'a FileActivity,
}

/// One holder's part of a file.
struct Share<'a> {
    holder: Holder,
    owner: Option<&'a Owner>,
    lines: LineCounts,
}

impl Scene<'_, '_> {
    /// The other running sessions in a file's working tree, each with its index.
    pub fn peers_at(&self, item: &Item) -> Vec<(usize, &Session)> {
        let mut peers: Vec<_> = self.company.others().collect();
        peers.retain(|(_, session)| {
            let trees = session.local.place.as_ref().zip(item.tree.as_ref());
            !session.local.is_heartbeat_overdue
                && trees.is_some_and(|(place, tree)| place.tree() == tree.root)
        });
        peers
    }

    pub fn findings(&self, file: &Exposed<'_>) -> Vec<Finding> {
        let shares = self.shares(file);
        let peer = self.peers_at(file.item).first().map(|(_, peer)| *peer);
        let is_held_by_peer = shares
            .iter()
            .any(|share| matches!(share.holder, Holder::Peer | Holder::Partner));
        let mut findings = Vec::new();
        for share in &shares {
            let stake = Stake {
                holder: share.holder,
                is_beside_peer: peer.is_some(),
                is_copied: file.missed.is_none()
                    || file.is_expendable && share.holder != Holder::Ended,
            };
            let harms = file
                .harms
                .all
                .iter()
                .filter(|harm| !self.was_agreed(**harm, share, file));
            let Some((verdict, harm)) = harms.map(|harm| (rule::judge(*harm, stake), *harm)).max()
            else {
                continue;
            };
            if let (Holder::Peer, Some(owner)) = (share.holder, share.owner) {
                findings.extend(self.collisions(file, owner));
            }
            match (verdict, share.holder) {
                (Verdict::Pass, _) | (Verdict::Tell, Holder::Peer) => {}
                // One finding stops the call, and more would only blur whose the file is.
                (_, Holder::Nobody | Holder::PerhapsCaller) if is_held_by_peer => {}
                _ => findings.push(self.risk(file, share, harm, verdict, peer)),
            }
        }
        findings
    }

    fn shares<'a>(&self, file: &Exposed<'a>) -> Vec<Share<'a>> {
        let mut shares = Vec::new();
        for owner in file.owners.iter().flat_map(|owners| &owners.sessions) {
            shares.push(Share {
                holder: self.holder(owner),
                owner: Some(owner),
                lines: owner.lines,
            });
        }
        let is_listed_whole = file.item.status.is_directory && !file.item.is_cut;
        let has_unowned = file.owners.is_none_or(|owners| owners.has_unowned_work);
        if has_unowned && !is_listed_whole && !file.is_expendable && !self.is_made_by_caller(file) {
            shares.push(Share {
                holder: Holder::Nobody,
                owner: None,
                lines: file
                    .owners
                    .and_then(|owners| owners.unowned)
                    .unwrap_or_default(),
            });
        }
        shares
    }

    fn holder(&self, owner: &Owner) -> Holder {
        let session = &self.company.sessions()[owner.session];
        let is_partner = |caller: &Session| {
            caller.parent_key() == Some(session.key) || session.parent_key() == Some(caller.key)
        };
        match (session.is_self, owner.is_inferred) {
            (true, false) => Holder::Caller,
            (true, true) => Holder::PerhapsCaller,
            _ if !session.is_running() => Holder::Ended,
            _ if self.company.caller().is_some_and(is_partner) => Holder::Partner,
            _ => Holder::Peer,
        }
    }

    /// A command makes no owner of a file that git doesn't list, but the caller may undo its own.
    fn is_made_by_caller(&self, file: &Exposed<'_>) -> bool {
        let is_listed = file.item.tree.is_some() && !file.item.status.is_ignored;
        let Some(changed) = write_time(file.path).filter(|_| !is_listed) else {
            return false;
        };
        let mut accesses = file
            .path
            .ancestors()
            .flat_map(|path| self.callers_activity.of(path));
        accesses.any(|access| access.action == Action::Replace && access.period.covers(changed))
    }

    /// The most far-reaching thing that the caller has done to a file since an owner last wrote it.
    fn done_since(&self, path: &Path, time: Timestamp) -> Option<Action> {
        let has_succeeded =
            |access: &RecordedAccess| access.source != AccessSource::Command { succeeded: false };
        let accesses = self.callers_activity.of(path).iter();
        let later =
            accesses.filter(|access| has_succeeded(access) && access.period.ended >= Some(time));
        later.map(|access| access.action).max()
    }

    /// Whether a harm misses these lines, or the caller has been let do it before. Nobody is asked
    /// twice about one change.
    fn was_agreed(&self, harm: Harm, share: &Share<'_>, file: &Exposed<'_>) -> bool {
        let Some(owner) = share.owner else {
            return false;
        };
        // An overwrite that has kept some of the owner's lines has not replaced its work.
        if owner.lines.added == 0
            && self.done_since(file.path, owner.written_at) == Some(Action::Replace)
        {
            return true;
        }
        let is_unstaged = file
            .staged_owners
            .is_some_and(|staged| staged.is_text && !staged.has(owner.session));
        let has_staged = file.item.status.is_staged
            && self
                .callers_activity
                .has_staged(file.path, owner.written_at);
        harm == Harm::Take && (is_unstaged || has_staged)
    }

    fn collisions(&self, file: &Exposed<'_>, owner: &Owner) -> Vec<Finding> {
        let writes = file
            .harms
            .all
            .iter()
            .any(|harm| !matches!(harm, Harm::Take | Harm::Stash));
        if !writes || self.done_since(file.path, owner.written_at) >= Some(Action::Edit) {
            return Vec::new();
        }
        let peer = &self.company.sessions()[owner.session];
        let shown = self.here.relative(file.path);
        let name = text::show_path(shown);
        let about = |kind, predicate: String| Finding::about_peer(peer, kind, &predicate).at(shown);
        let mut findings = vec![about(
            FindingKind::FileCollision,
            format!("recently wrote {name}"),
        )];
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
                format!("is still at work, and holds {name}"),
            ));
        }
        findings
    }

    fn risk(
        &self,
        file: &Exposed<'_>,
        share: &Share<'_>,
        harm: Harm,
        verdict: Verdict,
        peer: Option<&Session>,
    ) -> Finding {
        let shown = self.here.relative(file.path);
        let (name, verb) = (text::show_path(shown), harm.verb());
        let session = share
            .owner
            .map(|owner| &self.company.sessions()[owner.session]);
        let mut finding = match (session.filter(|session| !session.is_self), peer) {
            (Some(owner), _) => Finding::about_peer(
                owner,
                FindingKind::WorkAtRisk,
                &format!("has uncommitted work in {name}, which this would {verb}"),
            ),
            (None, Some(peer)) if verdict == Verdict::Stop => {
                let predicate = format!("may have written {name}, which this would {verb}");
                Finding {
                    peer_description: format!(
                        "{}, perhaps {}",
                        finding::NOBODY,
                        finding::describe_peer(peer)
                    ),
                    ..Finding::about_peer(peer, FindingKind::WorkAtRisk, &predicate)
                }
            }
            (None, _) => Finding::about_nobody(&format!(
                "{name} has uncommitted work, which this would {verb}"
            )),
        };
        let uncopied = file.missed.filter(|_| harm.destroys());
        if let (Verdict::StopUncopied, Some(cause)) = (verdict, uncopied) {
            finding.message += &format!(", and no copy can be kept: {cause}");
        }
        finding.risk = Some(Risk {
            harm,
            verdict,
            lines: share.lines.added.max(share.lines.removed),
            remedy: self.remedy(file, harm, verdict),
            uncopied: uncopied.map(String::from),
        });
        finding.at(shown)
    }

    fn remedy(&self, file: &Exposed<'_>, harm: Harm, verdict: Verdict) -> Remedy {
        let is_shared = self
            .company
            .caller
            .zip(file.owners)
            .is_some_and(|(caller, owners)| owners.has(caller));
        match harm {
            _ if verdict == Verdict::StopUncopied => Remedy::MoveAside,
            Harm::Take if !file.harms.takes_unstaged => Remedy::CommitByName,
            Harm::Take if is_shared => Remedy::StageOwnLines,
            Harm::Take => Remedy::StageOwnFiles,
            Harm::Discard if is_shared => Remedy::UndoOwnLines,
            Harm::Stash | Harm::Discard => Remedy::NameOwnFiles,
            _ if file.harms.intent == Some(Intent::Overwrite) => Remedy::Edit,
            _ => Remedy::Wait,
        }
    }
}
