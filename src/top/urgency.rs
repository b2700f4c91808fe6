//! Ranks sessions by how much they need the user.

use std::cmp::Ordering;

use ratatui_core::style::{Color, Style};

use crate::session::{Session, Status, default_order, longest_first};

/// A session's status, with a failed turn set apart. The most urgent comes first.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord)]
pub enum Urgency {
    Waiting,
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
            Self::Failed => '×',
            Self::Busy => '●',
            Self::Shell | Self::Idle => '○',
            Self::Unknown | Self::Dead => '·',
        }
    }

    /// The styles use only those of the terminal's own colours that are legible on both a dark and
    /// a light background.
    pub fn style(self) -> Style {
        match self {
            Self::Waiting => Style::new().fg(Color::Black).bg(Color::LightYellow),
            Self::Failed => Style::new().red().bold(),
            Self::Busy => Style::new().green(),
            Self::Shell | Self::Idle => Style::new(),
            Self::Unknown | Self::Dead => Style::new().dim(),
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
        Urgency::Waiting | Urgency::Failed => longest_first(a, b),
        // The session that finished last comes first, but one with an unknown age still comes last.
        Urgency::Shell | Urgency::Idle => {
            if a.status_age.is_some() && b.status_age.is_some() {
                longest_first(b, a)
            } else {
                longest_first(a, b)
            }
        }
        // Busy sessions keep their places.
        Urgency::Busy | Urgency::Unknown | Urgency::Dead => Ordering::Equal,
    }
}
