//! The table: a header, and one line for each session in view.

use ratatui_core::style::{Modifier, Style};
use ratatui_core::text::{Line, Span};

use super::DIM;
use crate::cli::top::field::{Field, Source};
use crate::cli::top::state::State;
use crate::output::width;
use crate::session::column::Fit;

/// A space on each side of a cell, which takes the cell's background.
const GAP: usize = 2;

struct Slot {
    field: Field,
    width: usize,
    /// The room that must remain for it to be shown.
    spare: usize,
}

pub fn lines(state: &State, width: usize) -> Vec<Line<'static>> {
    let slots = fit(measure(state, width), width.saturating_sub(1));
    let mut lines = vec![line(&slots, |field| Span::styled(field.title(), DIM))];
    for (index, session) in state.rows().enumerate().skip(state.scroll()).take(state.page()) {
        let row = line(&slots, |field| field.cell(session, state.settings.home.as_deref()));
        lines.push(if index == state.cursor() { highlight(row, width) } else { row });
    }
    lines
}

/// By all the sessions, so that neither scrolling nor filtering moves a column.
fn measure(state: &State, screen: usize) -> Vec<Slot> {
    let order = state.current_order();
    let slot = |field: &Field| {
        if matches!(field.source, Source::Doing) {
            return Some(Slot { field: *field, width: 0, spare: 0 });
        }
        let cells = state.all().iter().map(|session| field.cell(session, state.settings.home.as_deref()));
        let widest = cells.map(|cell| cell.width()).max().filter(|widest| *widest > 0 || field.is_named)?;
        let most = match field.fit() {
            _ if field.is_named => usize::MAX,
            Fit::Cut(_) if field.name() == "name" => (screen / 5).clamp(14, 36),
            Fit::Cut(_) => (screen / 7).clamp(12, 32),
            _ => usize::MAX,
        };
        // An order makes no sense without its column.
        let is_sorted_by = order.0.iter().any(|(column, _)| column.heading.name == field.name());
        let spare = if is_sorted_by { 0 } else { field.spare };
        Some(Slot { field: *field, width: widest.min(most).max(field.title().len()), spare })
    };
    state.settings.fields.iter().filter_map(slot).collect()
}

fn fit(mut slots: Vec<Slot>, limit: usize) -> Vec<Slot> {
    let used = |slots: &[Slot]| slots.iter().map(|slot| GAP + slot.width).sum::<usize>();
    while let Some(index) = (0..slots.len()).max_by_key(|index| slots[*index].spare)
        && slots[index].spare > limit.saturating_sub(used(&slots))
    {
        slots.remove(index);
    }
    for _ in limit..used(&slots) {
        let is_text = |slot: &&mut Slot| !matches!(slot.field.fit(), Fit::Whole | Fit::Number | Fit::Size);
        if let Some(widest) = slots.iter_mut().filter(is_text).max_by_key(|slot| slot.width) {
            widest.width -= usize::from(widest.width > 4);
        }
    }
    let rest = limit.saturating_sub(used(&slots));
    if let Some(doing) = slots.iter_mut().find(|slot| matches!(slot.field.source, Source::Doing)) {
        doing.width = rest;
    }
    slots.retain(|slot| slot.width >= 3);
    slots
}

/// Its first cell is for the mark of the choice.
fn line(slots: &[Slot], cell: impl Fn(&Field) -> Span<'static>) -> Line<'static> {
    let mut line = Line::from(blank(1));
    for slot in slots {
        let cell = cell(&slot.field);
        let text = match slot.field.fit() {
            Fit::Path(_) => width::cut_start(&cell.content, slot.width),
            _ => width::cut_end(&cell.content, slot.width),
        };
        let padding = slot.width.saturating_sub(width::of(&text));
        let before = if matches!(slot.field.fit(), Fit::Number | Fit::Size) { padding } else { 0 };
        line.extend([blank(before), Span::styled(format!(" {text} "), cell.style), blank(padding - before)]);
    }
    line
}

/// One bar in the terminal's own two colours. Only a cell with a background keeps its look.
fn highlight(mut row: Line<'static>, width: usize) -> Line<'static> {
    row.push_span(blank(width.saturating_sub(row.width())));
    row.spans[0] = Span::raw("›");
    for span in row.spans.iter_mut().filter(|span| span.style.bg.is_none()) {
        span.style = Style::new().reversed().add_modifier(span.style.add_modifier & Modifier::BOLD);
    }
    row
}

fn blank(width: usize) -> Span<'static> {
    Span::raw(" ".repeat(width))
}
