//! Ranks sessions by how much they need the user.

use std::cmp::Ordering;

use super::{Session, Status, default_order, longest_first};

/// A session's status, with a question and a failed turn set apart. The most urgent comes first.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord)]
pub enum Urgency {
    Waiting,
    Asked,
    Failed,
    Busy,
    Shell,
    Idle,
    Unknown,
    Dead,
}

impl Urgency {
    pub fn from_session(session: &Session) -> Self {
        if !session.is_running() {
            return Self::Dead;
        }
        if session.is_stopped_at_failure() {
            return Self::Failed;
        }
        if session.question().is_some() {
            return Self::Asked;
        }
        match session.status {
            Status::Waiting => Self::Waiting,
            Status::Busy => Self::Busy,
            Status::Shell => Self::Shell,
            Status::Idle => Self::Idle,
            Status::Unknown => Self::Unknown,
        }
    }

    pub fn word(self) -> &'static str {
        match self {
            Self::Waiting => "waiting",
            Self::Asked => "asked",
            Self::Failed => "failed",
            Self::Busy => "busy",
            Self::Shell => "shell",
            Self::Idle => "idle",
            Self::Unknown => "unknown",
            Self::Dead => "dead",
        }
    }

    /// Returns the symbol that tells urgencies apart at a glance where there is no colour.
    pub fn symbol(self) -> char {
        match self {
            Self::Waiting => '!',
            Self::Asked => '?',
            Self::Failed => '×',
            Self::Busy => '●',
            Self::Shell | Self::Idle => '○',
            Self::Unknown | Self::Dead => '·',
        }
    }
}

/// Orders sessions with the most urgent first.
pub fn compare(a: &Session, b: &Session) -> Ordering {
    let urgency = Urgency::from_session(a);
    urgency
        .cmp(&Urgency::from_session(b))
        .then_with(|| compare_status_ages(urgency, a, b))
        .then_with(|| default_order(a, b))
}

/// Orders two sessions that have the same urgency.
fn compare_status_ages(urgency: Urgency, a: &Session, b: &Session) -> Ordering {
    match urgency {
        // The session that has needed the user longest comes first.
        Urgency::Waiting | Urgency::Asked | Urgency::Failed => longest_first(a, b),
        // The session that finished last comes first, but one with an unknown age still comes last.
        Urgency::Shell | Urgency::Idle => {
            if a.status_age.is_some() && b.status_age.is_some() {
                longest_first(b, a)
            } else {
                longest_first(a, b)
            }
        }
        Urgency::Dead => b.updated_at.cmp(&a.updated_at),
        // Busy sessions keep their places.
        Urgency::Busy | Urgency::Unknown => Ordering::Equal,
    }
}
