//! Draws the lines at the top and the bottom: the counts, the warnings and the keys.

use std::collections::BTreeMap;

use ratatui_core::style::Style;
use ratatui_core::text::{Line, Span};

use super::styles::{BOLD, DIM, PLAIN, WARNING, indented};
use crate::output::width;
use crate::session::urgency::Urgency;
use crate::top::state::{TEXT_MARGINS, ViewMode, ViewState};
use crate::top::urgency;

/// The space between two items of a bar.
const ITEM_GAP: &str = "  ";
const RIGHT_MARGIN: usize = 1;

/// Draws the number of sessions at each urgency, the title if it fits too, and the sort order.
pub fn top_bar(state: &ViewState, width: usize) -> Line<'static> {
    let mut counts: BTreeMap<Urgency, usize> = BTreeMap::new();
    for session in state.sessions() {
        *counts.entry(Urgency::from_session(session)).or_default() += 1;
    }
    let mut line = Line::default();
    for (urgency, count) in counts {
        // The count of waiting sessions has a background, which needs a margin.
        let padding = if urgency == Urgency::Waiting { " " } else { "" };
        let text = format!("{padding}{count} {}{padding}", urgency.word());
        let item = Span::styled(text, urgency::style(urgency));
        if line.width() + ITEM_GAP.len() + item.width() <= width {
            line.extend([Span::raw(ITEM_GAP), item]);
        }
    }
    let title = Span::styled("  squadrant", BOLD);
    if line.width() + title.width() <= width {
        line.spans.insert(0, title);
    }
    push_right_aligned(&mut line, describe_order(state), width);
    line
}

fn describe_order(state: &ViewState) -> String {
    let order = state.current_order();
    let mut words: Vec<_> = order
        .0
        .iter()
        .map(|(column, _)| column.heading.name)
        .collect();
    if words.is_empty() {
        words.push("need");
    }
    if state.is_reversed {
        words.push("reversed");
    }
    format!("by {}", words.join(", "))
}

/// Draws the whole reason for a failed jump, or else the first warning in one line.
pub fn notice(state: &ViewState, width: usize) -> Vec<Line<'static>> {
    let text_width = width.saturating_sub(TEXT_MARGINS);
    if let Some(error) = &state.jump_error {
        return width::wrap(error, text_width)
            .iter()
            .map(|line| indented(line, Style::new().red().bold()))
            .collect();
    }
    let warnings = &state.listing.warnings;
    let label = match warnings.len() {
        0 => return Vec::new(),
        1 => "warning: ".to_owned(),
        count => format!("{count} warnings (?): "),
    };
    // The start is cut, because a warning ends with its cause.
    let warning = width::cut_start(&warnings[0], text_width.saturating_sub(label.len()));
    vec![indented(&format!("{label}{warning}"), WARNING)]
}

/// Draws the typed filter, the keys that fit, and the position of the selected row.
pub fn bottom_bar(state: &ViewState, width: usize) -> Line<'static> {
    let mut line = Line::default();
    if state.mode == ViewMode::Filtering || !state.filter.is_empty() {
        line.extend(filter_prompt(state, width));
    }
    for (key, action) in key_hints(state) {
        let key = format!("{ITEM_GAP}{key} ");
        if line.width() + width::measure(&key) + action.len() <= width {
            line.extend([Span::raw(key), Span::styled(*action, DIM)]);
        }
    }
    let position = match state.rows().len() {
        0 => String::new(),
        count => format!("{}/{count}", state.selected_row() + 1),
    };
    push_right_aligned(&mut line, position, width);
    line
}

/// Draws the filter, with a caret after it while it is being typed.
fn filter_prompt(state: &ViewState, width: usize) -> [Span<'static>; 2] {
    const PROMPT: &str = "  /";
    const CARET: &str = " ";
    let room = width.saturating_sub(PROMPT.len() + CARET.len() + RIGHT_MARGIN);
    let typed = width::cut_start(&state.filter, room);
    let caret_style = if state.mode == ViewMode::Filtering {
        Style::new().reversed()
    } else {
        PLAIN
    };
    [
        Span::styled(format!("{PROMPT}{typed}"), BOLD),
        Span::styled(CARET, caret_style),
    ]
}

/// Returns the keys that matter in the present mode, each with what it does.
fn key_hints(state: &ViewState) -> &'static [(&'static str, &'static str)] {
    match state.mode {
        ViewMode::Help => &[("any key", "back")],
        ViewMode::Reading { .. } => &[("↑ ↓", "scroll"), ("any other key", "back")],
        ViewMode::Filtering => &[("enter", "keep"), ("esc", "clear")],
        ViewMode::Browsing if !state.filter.is_empty() => {
            &[("enter", "jump"), ("esc", "clear"), ("q", "quit")]
        }
        ViewMode::Browsing => &[
            ("enter", "jump"),
            ("space", "read"),
            ("/", "filter"),
            ("s", "sort"),
            ("?", "help"),
            ("q", "quit"),
        ],
    }
}

/// Adds a text at the right edge, if there is room.
fn push_right_aligned(line: &mut Line<'static>, text: String, width: usize) {
    let gap = width.saturating_sub(line.width() + text.len() + RIGHT_MARGIN);
    if gap >= ITEM_GAP.len() {
        line.extend([Span::raw(" ".repeat(gap)), Span::styled(text, DIM)]);
    }
}
