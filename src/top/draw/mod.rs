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

use self::styles::{DIM, PLAIN, indented};
use super::state::{ViewMode, ViewState};
use crate::session::Session;

pub use details::DETAIL_COLUMNS;

/// The bars are the first and the last line.
const BAR_LINES: usize = 2;
const TABLE_HEADER_LINES: usize = 1;
const MIN_HEIGHT_FOR_NOTICE: usize = 5;
const MIN_HEIGHT_FOR_DETAILS: usize = 14;
const MIN_HEIGHT_FOR_GAP: usize = 20;
const MIN_DETAIL_LINES: usize = 5;
const MAX_DETAIL_LINES: usize = 12;

/// How many lines each part between the bars has, from top to bottom. The heights depend only on
/// the screen, so nothing shifts as sessions come and go.
struct Heights {
    gap: usize,
    table: usize,
    details: usize,
    notice: usize,
}

impl Heights {
    fn for_area(area: Rect) -> Self {
        let height = usize::from(area.height);
        let gap = usize::from(height >= MIN_HEIGHT_FOR_GAP);
        let details = if height >= MIN_HEIGHT_FOR_DETAILS {
            (height / 3 - 1).clamp(MIN_DETAIL_LINES, MAX_DETAIL_LINES)
        } else {
            0
        };
        let notice = usize::from(height >= MIN_HEIGHT_FOR_NOTICE);
        Self {
            gap,
            table: height.saturating_sub(BAR_LINES + gap + details + notice),
            details,
            notice,
        }
    }
}

/// Returns how many sessions are in view at once.
pub fn page_size(area: Rect) -> usize {
    Heights::for_area(area)
        .table
        .saturating_sub(TABLE_HEADER_LINES)
}

pub fn frame(state: &ViewState, area: Rect) -> Buffer {
    let heights = Heights::for_area(area);
    let width = usize::from(area.width);

    let mut lines = vec![bars::top_bar(state, width)];
    lines.extend(blank_lines(heights.gap));
    lines.extend(body(state, width, &heights));
    lines.extend(blank_lines(heights.notice));
    // A notice of several lines, such as the reason for a failed jump, covers the lines above it.
    let notice = bars::notice(state, width);
    lines.truncate(lines.len().saturating_sub(notice.len()));
    lines.extend(notice);
    lines.push(bars::bottom_bar(state, width));

    let mut buffer = Buffer::empty(area);
    for (line, y) in lines.iter().zip(0..area.height) {
        buffer.set_line(0, y, line, area.width);
    }
    if !state.settings.has_color {
        remove_color(&mut buffer);
    }
    buffer
}

/// Draws the table and the details, or the page that takes the place of both.
fn body(state: &ViewState, width: usize, heights: &Heights) -> Vec<Line<'static>> {
    let height = heights.table + heights.details;
    let lines = match (state.mode, state.selected()) {
        (ViewMode::Help, _) => help::lines(state, width),
        (_, None) => empty_page(state, width, height),
        (ViewMode::Reading { first_line }, Some(session)) => {
            reply_page(state, session, first_line, width)
        }
        (ViewMode::Browsing | ViewMode::Filtering, Some(session)) => {
            let mut lines = pad_or_cut(table::lines(state, width), heights.table);
            lines.extend(details::lines(state, session, width, heights.details));
            lines
        }
    };
    pad_or_cut(lines, height)
}

fn reply_page(
    state: &ViewState,
    session: &Session,
    first_line: usize,
    width: usize,
) -> Vec<Line<'static>> {
    let mut lines = vec![details::title_line(state, session, width)];
    for line in state.reply_lines().iter().skip(first_line) {
        lines.push(indented(line, PLAIN));
    }
    lines
}

/// Draws the message that stands in place of a table without rows, in the middle of the page.
fn empty_page(state: &ViewState, width: usize, height: usize) -> Vec<Line<'static>> {
    let (fact, hint) = if !state.sessions().is_empty() {
        ("No session matches.", "Esc clears the filter.")
    } else if state.settings.has_filter_flags {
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
    let message = [
        Line::raw(format!("{fact:^width$}")),
        Line::styled(format!("{hint:^width$}"), DIM),
    ];
    let mut lines = blank_lines(height.saturating_sub(message.len()) / 2);
    lines.extend(message);
    lines
}

fn blank_lines(count: usize) -> Vec<Line<'static>> {
    vec![Line::default(); count]
}

fn pad_or_cut(mut lines: Vec<Line<'static>>, height: usize) -> Vec<Line<'static>> {
    lines.resize(height, Line::default());
    lines
}

/// Removes all colours. A cell that stood out by its background becomes bold instead.
fn remove_color(buffer: &mut Buffer) {
    for cell in &mut buffer.content {
        if cell.bg != Color::Reset {
            cell.modifier |= Modifier::BOLD;
        }
        cell.set_fg(Color::Reset).set_bg(Color::Reset);
    }
}
