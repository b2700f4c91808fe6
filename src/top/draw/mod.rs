//! Draws a frame from the state alone.

mod bars;
mod details;
mod help;
mod styles;
mod table;

use ratatui_core::buffer::Buffer;
use ratatui_core::layout::Rect;
use ratatui_core::style::{Color, Modifier};
use ratatui_core::text::Line;

use self::styles::DIM;
use super::state::{Mode, State};

pub use details::COLUMNS;

/// How many lines each part has. That follows the screen alone, so nothing shifts as sessions come and go.
struct Heights {
    gap: usize,
    table: usize,
    details: usize,
    notice: usize,
}

impl Heights {
    fn of(area: Rect) -> Self {
        let height = usize::from(area.height);
        let gap = usize::from(height >= 20);
        let details = if height >= 14 {
            (height / 3 - 1).clamp(5, 12)
        } else {
            0
        };
        let notice = usize::from(height >= 5);
        // The first and the last line are the bars.
        Self {
            gap,
            table: height.saturating_sub(2 + gap + details + notice),
            details,
            notice,
        }
    }
}

/// How many sessions are in view at once.
pub fn page(area: Rect) -> usize {
    Heights::of(area).table.saturating_sub(1)
}

pub fn frame(state: &State, area: Rect) -> Buffer {
    let (heights, width) = (Heights::of(area), usize::from(area.width));
    let body = heights.table + heights.details;
    let mut lines = exactly(1 + heights.gap, vec![bars::counts(state, width)]);
    if state.mode == Mode::Help {
        lines.extend(exactly(body, help::lines(state, width)));
    } else if let (Mode::Reading(first), Some(chosen)) = (state.mode, state.chosen()) {
        let reply = state
            .reply()
            .into_iter()
            .skip(first)
            .map(|line| Line::raw(format!("  {line}")));
        lines.extend(exactly(
            body,
            details::lines(state, chosen, width, 1)
                .into_iter()
                .take(1)
                .chain(reply)
                .collect(),
        ));
    } else if let Some(chosen) = state.chosen() {
        lines.extend(exactly(heights.table, table::lines(state, width)));
        lines.extend(exactly(
            heights.details,
            details::lines(state, chosen, width, heights.details),
        ));
    } else {
        lines.extend(exactly(body, nothing(state, width, body)));
    }
    // A failed jump's reason is worth the lines that it covers.
    let notice = bars::notice(state, width);
    lines.resize(lines.len() + heights.notice, Line::default());
    lines.truncate(lines.len().saturating_sub(notice.len()));
    lines.extend(notice);
    lines.push(bars::keys(state, width));

    let mut buffer = Buffer::empty(area);
    for (line, y) in lines.iter().zip(0..area.height) {
        buffer.set_line(0, y, line, area.width);
    }
    if !state.settings.has_color {
        remove_color(&mut buffer);
    }
    buffer
}

fn exactly(count: usize, mut lines: Vec<Line<'static>>) -> Vec<Line<'static>> {
    lines.resize(count, Line::default());
    lines
}

/// What stands in place of a table without rows.
fn nothing(state: &State, width: usize, height: usize) -> Vec<Line<'static>> {
    let (fact, hint) = if !state.all().is_empty() {
        ("No session matches.", "Esc clears the filter.")
    } else if state.settings.is_narrowed {
        (
            "No session fits the filters.",
            "One that does will appear here.",
        )
    } else {
        (
            "No agent is running.",
            "Start one, and it will appear here.",
        )
    };
    let mut lines = vec![Line::default(); height.saturating_sub(2) / 2];
    lines.extend([
        Line::raw(format!("{fact:^width$}")),
        Line::styled(format!("{hint:^width$}"), DIM),
    ]);
    lines
}

/// What stood out by its background is bold instead.
fn remove_color(buffer: &mut Buffer) {
    for cell in &mut buffer.content {
        if cell.bg != Color::Reset {
            cell.modifier |= Modifier::BOLD;
        }
        cell.set_fg(Color::Reset).set_bg(Color::Reset);
    }
}
