//! Judges what the caller is about to do against its peers.

use std::ffi::OsStr;
use std::path::{Path, PathBuf};

use foldhash::HashMap;
use jiff::Timestamp;

use super::footprint::Footprint;
use super::intent::{GitChange, Intent};
use crate::base::text;
use crate::base::vocabulary::{Vocabulary, vocabulary};
use crate::session::column::{Column, Fit, Type, Value};
use crate::session::peers::{Reach, is_peer};
use crate::session::{Session, Status};

vocabulary! {
    /// Each tier includes those before it.
    #[derive(PartialOrd, Ord)]
    pub enum Tier {
        Passive = "passive", "say who else is here";
        Warn = "warn", "also report collisions, git commands and drift";
        Coordinate = "coordinate", "also report paths that a peer holds";
    }
}

vocabulary! {
    pub enum Kind {
        PeerPresent = "peer_present", "another session is in this working tree";
        GitMutation = "git_mutation", "the command changes git state that a peer shares";
        FileCollision = "file_collision", "a peer wrote the path recently, and the caller has not since";
        RepoDrift = "repo_drift", "HEAD is no longer at --head";
        ClaimConflict = "claim_conflict", "a peer claims the path, or wrote it and is still at work";
    }
}

impl Kind {
    fn tier(self) -> Tier {
        match self {
            Self::PeerPresent => Tier::Passive,
            Self::GitMutation | Self::FileCollision | Self::RepoDrift => Tier::Warn,
            Self::ClaimConflict => Tier::Coordinate,
        }
    }
}

pub struct Finding {
    pub kind: Kind,
    pub path: Option<PathBuf>,
    pub peer: Option<String>,
    pub message: String,
}

#[rustfmt::skip]
pub static FINDING_COLUMNS: &[Column<Finding>] = &[
    Column::new("kind", Type::Text, "peer_present, git_mutation, file_collision, repo_drift or claim_conflict",
        |f| Value::word(f.kind)),
    Column::<Finding>::new("path", Type::Text, "the path, relative to the working tree when inside it",
        |f| Value::path(f.path.as_ref())).fit(Fit::PATH),
    Column::new("peer", Type::Text, "the other session's name", |f| Value::text(f.peer.as_ref())),
    Column::<Finding>::new("message", Type::Text, "the finding in plain words", |f| Value::text(Some(&f.message)))
        .fit(Fit::Prose("")),
];

/// `own` is the caller's session, if that is known.
pub fn judge(intent: &Intent, sessions: &[Session], own: &[Session], tier: Tier) -> Vec<Finding> {
    let mut findings = Vec::new();
    for peer in sessions.iter().filter(|session| is_peer(session, &intent.here, Reach::Worktree)) {
        findings.push(about(peer, Kind::PeerPresent, None, "is in this working tree"));
    }
    for GitChange { subcommand, reach, place } in &intent.git {
        for peer in sessions.iter().filter(|session| is_peer(session, place, *reach)) {
            let shared = if is_peer(peer, place, Reach::Worktree) { "working tree" } else { "repository" };
            let predicate = format!("shares the {shared} that `{subcommand}` changes");
            findings.push(about(peer, Kind::GitMutation, None, &predicate));
        }
    }

    let own = Writes::of(own);
    let mut conflicts = Vec::new();
    for peer in sessions.iter().filter(|session| intent.may_disturb(session)) {
        conflicts.extend(conflicts_with(peer, &intent.writes, &own).into_iter().map(|found| (peer, found)));
    }
    conflicts.sort_by_cached_key(|(_, conflict)| intent.writes.rank(conflict.path));
    for (peer, Conflict { path, kind, verb }) in conflicts {
        let shown = intent.here.relative(path);
        findings.push(about(peer, kind, Some(shown), &format!("{verb} {}", text::show_path(shown))));
    }
    findings.retain(|finding| finding.kind.tier() <= tier);
    findings
}

/// A finding if HEAD is not at the commit whose id begins with `expected`.
pub fn drift(expected: &str, actual: &str, tier: Tier) -> Option<Finding> {
    if actual.starts_with(expected) || tier < Kind::RepoDrift.tier() {
        return None;
    }
    let message = format!("HEAD has moved from {expected:.12} to {actual:.12}");
    Some(Finding { kind: Kind::RepoDrift, path: None, peer: None, message })
}

struct Conflict<'a> {
    path: &'a Path,
    kind: Kind,
    verb: &'static str,
}

fn conflicts_with<'a>(peer: &'a Session, footprint: &'a Footprint, own: &Writes<'_>) -> Vec<Conflict<'a>> {
    let theirs = Writes::of([peer]);
    let mut written = footprint.overlap(theirs.0.keys().map(|path| Path::new(*path)));
    // Once the caller has written over it, the harm is done or was agreed to.
    written
        .retain(|path| own.latest(path).zip(theirs.latest(path)).is_none_or(|(own, theirs)| own <= theirs));

    // An agent that publishes no claims holds what it wrote for as long as it is at work.
    let (held, verb) = match peer.activity.as_ref().and_then(|activity| activity.claimed.as_ref()) {
        Some(claims) => (footprint.overlap(claims.iter().map(PathBuf::as_path)), "has claimed"),
        None if matches!(peer.status, Status::Busy | Status::Waiting) => {
            (written.clone(), "is still at work, and holds")
        }
        None => (Vec::new(), ""),
    };
    let collisions =
        written.into_iter().map(|path| Conflict { path, kind: Kind::FileCollision, verb: "recently wrote" });
    let held = held.into_iter().filter(|_| peer.is_verified());
    collisions.chain(held.map(|path| Conflict { path, kind: Kind::ClaimConflict, verb })).collect()
}

/// When each path was last written, where the log says.
struct Writes<'a>(HashMap<&'a OsStr, Option<Timestamp>>);

impl<'a> Writes<'a> {
    fn of(sessions: impl IntoIterator<Item = &'a Session>) -> Self {
        let activities = sessions.into_iter().filter_map(|session| session.activity.as_ref());
        let writes = activities.flat_map(|activity| &activity.writes);
        Self(writes.map(|write| (write.path.as_os_str(), write.time)).collect())
    }

    /// The last write to a path, or to a directory that it is in.
    fn latest(&self, path: &Path) -> Option<Timestamp> {
        path.ancestors().filter_map(|ancestor| *self.0.get(ancestor.as_os_str())?).max()
    }
}

fn about(peer: &Session, kind: Kind, path: Option<&Path>, predicate: &str) -> Finding {
    let name = peer.label();
    // A model may read this, so a name, which can be any text, is kept short and in quotes.
    let message = format!(
        "\"{}\" ({}, {}) {predicate}",
        text::clamp(&name, 60).replace('"', "'"),
        peer.agent,
        peer.status.word()
    );
    Finding { kind, path: path.map(Path::to_owned), peer: Some(name.into_owned()), message }
}
