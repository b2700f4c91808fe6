//! What the guard reports.

use super::harm::Harm;
use crate::base::text;
use crate::base::vocabulary::{Vocabulary, vocabulary};
use crate::session::Session;
use crate::session::column::{Column, Fit, Type, Value};
use std::path::PathBuf;

vocabulary! {
    /// Each tier includes those before it.
    #[derive(PartialOrd, Ord)]
    pub enum Tier {
        Passive = "passive", "say who else is here";
        Warn = "warn", "also report work at risk, collisions, git commands and drift";
        Coordinate = "coordinate", "also report paths that a peer holds";
    }
}

vocabulary! {
    pub enum Kind {
        PeerPresent = "peer_present", "another session is in this working tree";
        GitMutation = "git_mutation", "the command changes git state that a peer shares";
        FileCollision = "file_collision", "a peer has uncommitted changes in the path, and the caller has not written it since";
        RepoDrift = "repo_drift", "HEAD is no longer at --head";
        ClaimConflict = "claim_conflict", "a peer claims the path, or wrote it and is still at work";
        WorkAtRisk = "work_at_risk", "the call would lose or take another session's uncommitted work, or end its process";
    }
}

impl Kind {
    pub fn tier(self) -> Tier {
        match self {
            Self::PeerPresent => Tier::Passive,
            Self::GitMutation | Self::FileCollision | Self::RepoDrift | Self::WorkAtRisk => {
                Tier::Warn
            }
            Self::ClaimConflict => Tier::Coordinate,
        }
    }
}

pub struct Finding {
    pub kind: Kind,
    pub path: Option<PathBuf>,
    pub peer: Option<String>,
    pub message: String,
    /// The peer, as a sentence names it.
    pub whose: String,
    /// What the call would do to the path.
    pub harm: Option<Harm>,
    /// It is everyday work, such as a commit, which a hook doesn't mention unasked.
    pub is_routine: bool,
}

#[rustfmt::skip]
pub static FINDING_COLUMNS: &[Column<Finding>] = &[
    Column::<Finding>::new("kind", Type::Text, "peer_present, git_mutation, file_collision, repo_drift, claim_conflict or work_at_risk",
        |f| Value::word(f.kind)).one_of::<Kind>(),
    Column::<Finding>::new("path", Type::Text, "the path, relative to the working tree when inside it",
        |f| Value::path(f.path.as_ref())).fit(Fit::PATH),
    Column::new("peer", Type::Text, "the other session's name", |f| Value::text(f.peer.as_ref())),
    Column::<Finding>::new("message", Type::Text, "the finding in plain words", |f| Value::text(Some(&f.message)))
        .fit(Fit::Prose("")),
];

impl Finding {
    pub fn new(kind: Kind, message: String) -> Self {
        Self {
            kind,
            path: None,
            peer: None,
            message,
            whose: String::new(),
            harm: None,
            is_routine: false,
        }
    }

    /// A sentence that begins with the peer.
    pub fn about(peer: &Session, kind: Kind, predicate: &str) -> Self {
        let whose = describe(peer);
        Self {
            peer: Some(peer.label().into_owned()),
            ..Self::new(kind, format!("{whose} {predicate}"))
        }
        .of(whose)
    }

    pub fn of(self, whose: String) -> Self {
        Self { whose, ..self }
    }
}

/// A model may read this, so a name, which can be any text, is kept short and in quotes.
pub fn describe(session: &Session) -> String {
    let state = if session.is_running() {
        session.status.word()
    } else {
        "ended"
    };
    format!(
        "\"{}\" ({}, {state})",
        text::clamp(&session.label(), 60).replace('"', "'"),
        session.agent
    )
}
