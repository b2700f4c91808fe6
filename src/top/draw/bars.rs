//! The lines at the top and the bottom: the counts, the warnings and the keys.

use std::collections::BTreeMap;

use ratatui_core::style::Style;
use ratatui_core::text::{Line, Span};

use super::styles::{BOLD, DIM};
use crate::output::width;
use crate::top::state::{Mode, State};
use crate::top::urgency::Urgency;

pub fn counts(state: &State, width: usize) -> Line<'static> {
    let mut counts: BTreeMap<Urgency, usize> = BTreeMap::new();
    for session in state.all() {
        *counts.entry(Urgency::of(session)).or_default() += 1;
    }
    let mut line = Line::default();
    for (urgency, count) in counts {
        let padding = if urgency == Urgency::Waiting { " " } else { "" };
        let part = Span::styled(
            format!("{padding}{count} {}{padding}", urgency.word()),
            urgency.style(),
        );
        if line.width() + 2 + part.width() <= width {
            line.extend([Span::raw("  "), part]);
        }
    }
    let title = Span::styled("  squadrant", BOLD);
    if line.width() + title.width() <= width {
        line.spans.insert(0, title);
    }
    with_right(line, &order(state), width)
}

fn order(state: &State) -> String {
    let columns = state.current_order().0;
    let names: Vec<_> = columns
        .iter()
        .map(|(column, _)| column.heading.name)
        .collect();
    let by = if names.is_empty() {
        "need".to_owned()
    } else {
        names.join(", ")
    };
    format!(
        "by {by}{}",
        if state.is_reversed { ", reversed" } else { "" }
    )
}

/// A failed jump, whole, or else the first warning.
pub fn notice(state: &State, width: usize) -> Vec<Line<'static>> {
    let room = width.saturating_sub(3);
    if let Some(failure) = &state.failure {
        let lines = width::wrap(failure, room).into_iter();
        return lines
            .map(|line| Line::styled(format!("  {line}"), Style::new().red().bold()))
            .collect();
    }
    let label = match state.snapshot.warnings.len() {
        0 => return Vec::new(),
        1 => "warning: ".to_owned(),
        count => format!("{count} warnings (?): "),
    };
    // Its cause is at its end.
    let warning = width::cut_start(
        &state.snapshot.warnings[0],
        room.saturating_sub(label.len()),
    );
    vec![Line::styled(
        format!("  {label}{warning}"),
        Style::new().magenta(),
    )]
}

pub fn keys(state: &State, width: usize) -> Line<'static> {
    let hints: &[(&str, &str)] = match state.mode {
        Mode::Help => &[("any key", "back")],
        Mode::Reading(_) => &[("↑ ↓", "scroll"), ("any other key", "back")],
        Mode::Filtering => &[("enter", "keep"), ("esc", "clear")],
        Mode::Browsing if !state.filter.is_empty() => {
            &[("enter", "jump"), ("esc", "clear"), ("q", "quit")]
        }
        Mode::Browsing => &[
            ("enter", "jump"),
            ("space", "read"),
            ("/", "filter"),
            ("s", "sort"),
            ("?", "help"),
            ("q", "quit"),
        ],
    };
    let mut line = Line::default();
    if state.mode == Mode::Filtering || !state.filter.is_empty() {
        let typed = width::cut_start(&state.filter, width.saturating_sub(5));
        line.push_span(Span::styled(format!("  /{typed}"), BOLD));
        let cursor = if state.mode == Mode::Filtering {
            Style::new().reversed()
        } else {
            Style::new()
        };
        line.push_span(Span::styled(" ", cursor));
    }
    for (key, action) in hints {
        if line.width() + key.len() + action.len() + 3 <= width {
            line.extend([Span::raw(format!("  {key} ")), Span::styled(*action, DIM)]);
        }
    }
    let count = state.rows().len();
    let position = if count == 0 {
        String::new()
    } else {
        format!("{}/{count}", state.cursor() + 1)
    };
    with_right(line, &position, width)
}

/// Adds a remark at the right edge, if there is room.
fn with_right(mut line: Line<'static>, remark: &str, width: usize) -> Line<'static> {
    if let Some(gap) = width
        .checked_sub(line.width() + remark.len() + 1)
        .filter(|gap| *gap >= 2)
    {
        line.extend([
            Span::raw(" ".repeat(gap)),
            Span::styled(remark.to_owned(), DIM),
        ]);
    }
    line
}
