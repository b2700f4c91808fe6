//! Draws the help page: the keys, and every warning in full.

use ratatui_core::text::{Line, Span};

use super::styles::{BOLD, PLAIN, WARNING, indented};
use crate::output::width;
use crate::top::state::{TEXT_MARGINS, ViewState};

const KEYS: &[(&str, &str)] = &[
    ("↑ ↓  k j", "choose a session"),
    ("pgup pgdn", "a page up or down"),
    ("g G", "the first or the last session"),
    ("enter", "jump to its pane"),
    ("space", "read its whole last reply"),
    ("/", "filter by words; esc clears it"),
    ("s", "sort by the next column"),
    ("r", "reverse the order"),
    ("q", "quit"),
];

pub fn lines(state: &ViewState, width: usize) -> Vec<Line<'static>> {
    let mut lines = Vec::new();
    for &(keys, action) in KEYS {
        let keys = Span::styled(format!("  {keys:12}"), BOLD);
        lines.push(Line::from(vec![keys, Span::raw(action)]));
    }
    lines.extend([
        Line::default(),
        indented("A status that ends in ? is inferred.", PLAIN),
        Line::default(),
    ]);
    let text_width = width.saturating_sub(TEXT_MARGINS);
    for warning in &state.listing.warnings {
        for line in width::wrap(&format!("warning: {warning}"), text_width) {
            lines.push(indented(&line, WARNING));
        }
    }
    lines
}
