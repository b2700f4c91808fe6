//! The colour of each urgency.

use ratatui_core::style::{Color, Style};

use crate::session::urgency::Urgency;

/// The styles use only those of the terminal's own colours that are legible on both a dark and a
/// light background.
pub fn style(urgency: Urgency) -> Style {
    match urgency {
        Urgency::Waiting => Style::new().fg(Color::Black).bg(Color::LightYellow),
        Urgency::Asked => Style::new().cyan().bold(),
        Urgency::Failed => Style::new().red().bold(),
        Urgency::Busy => Style::new().green(),
        Urgency::Shell | Urgency::Idle => Style::new(),
        Urgency::Unknown | Urgency::Dead => Style::new().dim(),
    }
}
