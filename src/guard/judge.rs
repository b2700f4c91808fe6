//! Judges what the caller is about to do against its peers.

use std::collections::BTreeSet;
use std::path::{Path, PathBuf};
use std::sync::Arc;

use crate::base::text;
use crate::base::vocabulary::{Vocabulary, vocabulary};
use crate::session::column::{Column, Fit, Type, Value};
use crate::session::peers::{Reach, is_peer};
use crate::session::{Place, Session, Status};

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
        FileCollision = "file_collision", "a peer wrote the path recently";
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

/// What the caller is about to do, with every path resolved.
pub struct Intent {
    pub here: Arc<Place>,
    /// Each path that will be written, with the place of its directory.
    pub writes: Vec<(PathBuf, Arc<Place>)>,
    /// Each git subcommand that will change state, with the place in which it runs.
    pub git: Vec<(String, Arc<Place>)>,
    /// The commit that HEAD should be at, and the one that it is at.
    pub head: Option<(String, String)>,
}

impl Intent {
    /// The top of each working tree that it touches.
    pub fn trees(&self) -> Vec<PathBuf> {
        let others =
            self.writes.iter().map(|(_, place)| place).chain(self.git.iter().map(|(_, place)| place));
        let trees: BTreeSet<_> = others.chain([&self.here]).map(|place| place.tree()).collect();
        trees.into_iter().map(Path::to_owned).collect()
    }
}

/// `sessions` are the peers in those trees.
pub fn judge(intent: &Intent, sessions: &[Session], tier: Tier) -> Vec<Finding> {
    let peers = |place: &Arc<Place>| {
        let place = Arc::clone(place);
        sessions.iter().filter(move |session| is_peer(session, &place, Reach::Worktree))
    };
    let mut findings = Vec::new();
    for peer in peers(&intent.here) {
        findings.push(about(peer, Kind::PeerPresent, None, "is in this working tree"));
    }
    for (subcommand, place) in &intent.git {
        let what = format!("shares the working tree that `git {subcommand}` changes");
        findings.extend(peers(place).map(|peer| about(peer, Kind::GitMutation, None, &what)));
    }
    for (path, _) in &intent.writes {
        let shown = intent.here.relative(path);
        for peer in sessions {
            let conflicts = collision(peer, path).into_iter().chain(claim(peer, path));
            findings.extend(conflicts.map(|(kind, verb)| {
                about(peer, kind, Some(shown), &format!("{verb} {}", text::show_path(shown)))
            }));
        }
    }
    if let Some((expected, actual)) =
        intent.head.as_ref().filter(|(expected, actual)| !actual.starts_with(expected))
    {
        let message = format!("HEAD has moved from {expected:.12} to {actual:.12}");
        findings.push(Finding { kind: Kind::RepoDrift, path: None, peer: None, message });
    }
    findings.retain(|finding| finding.kind.tier() <= tier);
    findings
}

fn has_written(peer: &Session, path: &Path) -> bool {
    peer.activity.as_ref().is_some_and(|activity| activity.writes.iter().any(|write| write.path == path))
}

fn collision(peer: &Session, path: &Path) -> Option<(Kind, &'static str)> {
    has_written(peer, path).then_some((Kind::FileCollision, "recently wrote"))
}

/// An agent that publishes no claims holds what it wrote for as long as it is at work.
fn claim(peer: &Session, path: &Path) -> Option<(Kind, &'static str)> {
    let activity = peer.activity.as_ref().filter(|_| peer.is_verified())?;
    let is_at_work = matches!(peer.status, Status::Busy | Status::Waiting);
    let (is_held, verb) = match &activity.claimed {
        Some(claimed) => (claimed.iter().any(|claimed| claimed == path), "has claimed"),
        None => (is_at_work && has_written(peer, path), "is still at work, and holds"),
    };
    is_held.then_some((Kind::ClaimConflict, verb))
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
