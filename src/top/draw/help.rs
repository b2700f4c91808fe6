//! The page behind `?`: the keys, and every warning in full.

use ratatui_core::style::Style;
use ratatui_core::text::{Line, Span};

use super::styles::BOLD;
use crate::output::width;
use crate::top::state::State;

const KEYS: &[(&str, &str)] = &[
    ("↑ ↓  k j", "choose a session"),
    ("pgup pgdn", "a page up or down"),
    ("g G", "the first, the last"),
    ("enter", "jump to its pane"),
    ("space", "read its whole last reply"),
    ("/", "filter by words; esc clears it"),
    ("s", "sort by the next column"),
    ("r", "reverse the order"),
    ("q", "quit"),
];

pub fn lines(state: &State, width: usize) -> Vec<Line<'static>> {
    let key = |&(keys, action): &(&str, &'static str)| {
        Line::from(vec![
            Span::styled(format!("  {keys:12}"), BOLD),
            Span::raw(action),
        ])
    };
    let mut lines: Vec<_> = KEYS.iter().map(key).collect();
    lines.extend([
        Line::default(),
        Line::raw("  A ? after a status says that it is inferred."),
        Line::default(),
    ]);
    for warning in &state.snapshot.warnings {
        let wrapped = width::wrap(&format!("warning: {warning}"), width.saturating_sub(3));
        lines.extend(
            wrapped
                .into_iter()
                .map(|line| Line::styled(format!("  {line}"), Style::new().magenta())),
        );
    }
    lines
}
