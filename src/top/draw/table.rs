//! The table: a header, and one line for each session in view.

use ratatui_core::style::{Modifier, Style};
use ratatui_core::text::{Line, Span};

use super::styles::DIM;
use crate::output::layout::{self, GAP, Slot, Yield};
use crate::session::column::{self, Fit};
use crate::top::state::State;
use crate::top::table_column::Field;

pub fn lines(state: &State, width: usize) -> Vec<Line<'static>> {
    // A row starts with the mark of the choice, and each cell has a space on both sides.
    let limit = width.saturating_sub(1 + GAP);
    let mut slots = measure(state, width);
    layout::fit(&mut slots, limit);
    let rest = limit.saturating_sub(layout::total(&slots, |slot| slot.width));
    if let Some(doing) = slots.iter_mut().find(|slot| slot.column.column.is_none()) {
        doing.width = rest;
    }
    slots.retain(|slot| slot.width >= 3);
    let mut lines = vec![line(&slots, |field| Span::styled(field.title(), DIM))];
    for (index, session) in state
        .rows()
        .enumerate()
        .skip(state.scroll())
        .take(state.page())
    {
        let row = line(&slots, |field| {
            field.cell(session, state.settings.home.as_deref())
        });
        lines.push(if index == state.cursor() {
            highlight(row, width)
        } else {
            row
        });
    }
    lines
}

/// By all the sessions, so that neither scrolling nor filtering moves a column.
fn measure(state: &State, screen: usize) -> Vec<Slot<Field>> {
    let order = state.current_order();
    let slot = |field: &Field| {
        let Some(column) = field.column else {
            return Some(Slot {
                column: *field,
                width: 0,
                least: 0,
                yields: Yield::Never,
            });
        };
        let cells = state
            .all()
            .iter()
            .map(|session| field.cell(session, state.settings.home.as_deref()));
        let widest = cells
            .map(|cell| cell.width())
            .max()
            .filter(|widest| *widest > 0 || field.is_named)?;
        let most = match field.fit() {
            _ if field.is_named => usize::MAX,
            Fit::Cut(_) if column == column::NAME => (screen / 5).clamp(14, 36),
            Fit::Cut(_) => (screen / 7).clamp(12, 32),
            _ => usize::MAX,
        };
        // An order makes no sense without its column.
        let is_sorted_by = order.0.iter().any(|(other, _)| *other == column);
        let yields = if is_sorted_by || field.spare == 0 {
            Yield::Never
        } else {
            Yield::Spare(field.spare)
        };
        let width = widest.min(most).max(field.title().len());
        let least = if matches!(field.fit(), Fit::Whole | Fit::Number) {
            width
        } else {
            width.min(4)
        };
        Some(Slot {
            column: *field,
            width,
            least,
            yields,
        })
    };
    state.settings.fields.iter().filter_map(slot).collect()
}

/// Its first cell is for the mark of the choice.
fn line(slots: &[Slot<Field>], cell: impl Fn(&Field) -> Span<'static>) -> Line<'static> {
    let mut line = Line::from(blank(1));
    for slot in slots {
        let cell = cell(&slot.column);
        let (before, text, after) = layout::place(&cell.content, slot.column.fit(), slot.width);
        line.extend([
            blank(before),
            Span::styled(format!(" {text} "), cell.style),
            blank(after),
        ]);
    }
    line
}

/// One bar in the terminal's own two colours. Only a cell with a background keeps its look.
fn highlight(mut row: Line<'static>, width: usize) -> Line<'static> {
    row.push_span(blank(width.saturating_sub(row.width())));
    row.spans[0] = Span::raw("›");
    for span in row.spans.iter_mut().filter(|span| span.style.bg.is_none()) {
        span.style = Style::new()
            .reversed()
            .add_modifier(span.style.add_modifier & Modifier::BOLD);
    }
    row
}

fn blank(width: usize) -> Span<'static> {
    Span::raw(" ".repeat(width))
}
