//! A finding of the guard, which is also a row of `guard`.

use std::path::{Path, PathBuf};

use super::harm::Harm;
use super::rule::Verdict;
use crate::base::text;
use crate::base::vocabulary::{Vocabulary, vocabulary};
use crate::session::Session;
use crate::session::column::{Fit, columns, field};

const MAX_NAME_CHARS: usize = 60;
/// How a sentence names the owner of lines that no log explains.
pub const NOBODY: &str = "no known session";

vocabulary! {
    /// How much the guard checks. Each tier includes those before it.
    #[derive(PartialOrd, Ord)]
    pub enum Tier {
        Passive = "passive", "say who else is here";
        Warn = "warn", "also report work at risk, collisions, git commands and drift";
        Coordinate = "coordinate", "also report paths that a peer holds";
    }
}

vocabulary! {
    pub enum FindingKind {
        PeerPresent = "peer_present", "another session is in this working tree";
        GitMutation = "git_mutation", "the command changes git state that a peer shares";
        FileCollision = "file_collision",
            "a peer has uncommitted changes in the path, and the caller has not written it since";
        RepoDrift = "repo_drift", "HEAD is no longer at --head";
        ClaimConflict = "claim_conflict",
            "a peer claims the path, or wrote it and is still at work";
        WorkAtRisk = "work_at_risk",
            "the call would destroy or take a running session's work, end its process, or destroy work of which no copy can be kept";
    }
}

impl FindingKind {
    /// The lowest tier that reports findings of this kind.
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

/// What a call would do to somebody's lines in a file.
#[derive(Clone)]
pub struct Risk {
    pub harm: Harm,
    pub verdict: Verdict,
    /// Zero if the lines were not counted.
    pub lines: usize,
    pub remedy: Remedy,
    /// Why no copy is kept of work that the call destroys.
    pub uncopied: Option<String>,
}

/// What the caller can do instead of a call that is stopped.
#[derive(Clone, Copy, PartialEq, Eq, PartialOrd, Ord)]
pub enum Remedy {
    Wait,
    Edit,
    NameOwnFiles,
    StageOwnFiles,
    CommitByName,
    UndoOwnLines,
    StageOwnLines,
    KeepStash,
    MoveAside,
}

#[derive(Clone)]
pub struct Finding {
    pub kind: FindingKind,
    pub path: Option<PathBuf>,
    /// The other session's name.
    pub peer: Option<String>,
    pub message: String,
    /// The peer, as a sentence names it.
    pub peer_description: String,
    pub risk: Option<Risk>,
    /// Whether the call is everyday work, such as a commit, which a hook doesn't mention unasked.
    pub is_routine: bool,
}

columns! {
    pub static FINDING_COLUMNS for Finding;

    KIND = field!(kind,
        "peer_present, git_mutation, file_collision, repo_drift, claim_conflict or work_at_risk"),
    PATH = field!(path, "the path, relative to the working tree when inside it").fit(Fit::PATH),
    PEER = field!(peer, "the other session's name"),
    MESSAGE = field!(message, "the finding in plain words").fit(Fit::Prose("")),
}

impl Finding {
    pub fn new(kind: FindingKind, message: String) -> Self {
        Self {
            kind,
            path: None,
            peer: None,
            message,
            peer_description: String::new(),
            risk: None,
            is_routine: false,
        }
    }

    /// A finding whose message is the peer, followed by the `predicate`.
    pub fn about_peer(peer: &Session, kind: FindingKind, predicate: &str) -> Self {
        let peer_description = describe_peer(peer);
        let message = format!("{peer_description} {predicate}");
        Self {
            peer: Some(peer.label().into_owned()),
            peer_description,
            ..Self::new(kind, message)
        }
    }

    /// Work at risk that is no known session's.
    pub fn about_nobody(message: &str) -> Self {
        Self {
            peer_description: NOBODY.to_owned(),
            ..Self::new(FindingKind::WorkAtRisk, message.to_owned())
        }
    }

    pub fn at(self, path: &Path) -> Self {
        Self {
            path: Some(path.to_owned()),
            ..self
        }
    }
}

/// Names a session in a sentence. A model may read that, and a name can be any text, so the name is
/// kept short and in quotes.
pub fn describe_peer(session: &Session) -> String {
    let name = text::clamp(&session.label(), MAX_NAME_CHARS).replace('"', "'");
    let state = if session.is_running() {
        session.status.word()
    } else {
        "ended"
    };
    format!("\"{name}\" ({}, {state})", session.agent)
}
