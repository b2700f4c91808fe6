//! How much a session needs the user.

use std::cmp::Ordering;

use ratatui_core::style::{Color, Style};

use crate::session::{Session, Status, default_order, longest_first};

/// A status, with a failed turn set apart. The neediest is first.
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
    pub fn of(session: &Session) -> Self {
        match session.status {
            _ if !session.is_running() => Self::Dead,
            _ if session.is_left_failed() => Self::Failed,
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

    /// Tells them apart at a glance where there is no colour.
    pub fn mark(self) -> char {
        match self {
            Self::Waiting => '!',
            Self::Failed => '×',
            Self::Busy => '●',
            Self::Shell | Self::Idle => '○',
            Self::Unknown | Self::Dead => '·',
        }
    }

    /// Only the terminal's own colours, and of those the ones that read on dark and on light.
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

/// Within an urgency, those that need the user go by how long they have, and the idle by who finished last.
/// The busy keep their places.
pub fn by_need(a: &Session, b: &Session) -> Ordering {
    let urgency = Urgency::of(a);
    let by_age = || match urgency {
        Urgency::Waiting | Urgency::Failed => longest_first(a, b),
        Urgency::Shell | Urgency::Idle if a.status_age.is_some() && b.status_age.is_some() => {
            longest_first(b, a)
        }
        Urgency::Shell | Urgency::Idle => longest_first(a, b),
        _ => Ordering::Equal,
    };
    urgency
        .cmp(&Urgency::of(b))
        .then_with(by_age)
        .then_with(|| default_order(a, b))
}
