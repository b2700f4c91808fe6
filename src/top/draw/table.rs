//! Draws the table: a header, and one line for each session in view.

use ratatui_core::style::{Modifier, Style};
use ratatui_core::text::{Line, Span};

use super::styles::DIM;
use crate::output::layout::{self, GAP, Slot, WhenToOmit};
use crate::session::column::{self, Fit};
use crate::session::{Order, Session};
use crate::top::state::ViewState;
use crate::top::table_column::TableColumn;

/// Each line starts with room for the marker of the selected row.
const MARKER_WIDTH: usize = 1;
const MARKER: &str = "›";
/// A column that gets less width than this is left out.
const MIN_SHOWN_WIDTH: usize = 3;
/// Text that is cut to less than this is not legible.
const MIN_LEGIBLE_WIDTH: usize = 4;

pub fn lines(state: &ViewState, width: usize) -> Vec<Line<'static>> {
    let slots = lay_out_columns(state, width);
    let home = state.settings.home.as_deref();
    let header = draw_row(&slots, |column| Span::styled(column.title(), DIM));
    let mut lines = vec![header];
    let visible_rows = state
        .rows()
        .enumerate()
        .skip(state.first_visible_row())
        .take(state.page_size());
    for (index, session) in visible_rows {
        let mut row = draw_row(&slots, |column| column.cell(session, home));
        if index == state.selected_row() {
            highlight(&mut row, width);
        }
        lines.push(row);
    }
    lines
}

/// Decides which columns are shown, and how wide each is.
fn lay_out_columns(state: &ViewState, screen_width: usize) -> Vec<Slot<TableColumn>> {
    let order = state.current_order();
    let mut slots: Vec<_> = state
        .settings
        .table_columns
        .iter()
        .filter_map(|column| measure(*column, state, &order, screen_width))
        .collect();
    // Each cell has a space on both sides, so the two outer spaces add up to one more gap.
    let available = screen_width.saturating_sub(MARKER_WIDTH + GAP);
    layout::fit_within(&mut slots, available);
    let unused = available.saturating_sub(layout::row_width(&slots, |slot| slot.width));
    for slot in &mut slots {
        if matches!(slot.column, TableColumn::Doing) {
            slot.width = unused;
        }
    }
    slots.retain(|slot| slot.width >= MIN_SHOWN_WIDTH);
    slots
}

/// Returns the room that a column wants, or `None` if it has nothing to show.
fn measure(
    column: TableColumn,
    state: &ViewState,
    order: &Order<Session>,
    screen_width: usize,
) -> Option<Slot<TableColumn>> {
    let Some(source) = column.source() else {
        // The DOING column gets its width once the others have theirs.
        return Some(Slot {
            column,
            width: 0,
            min_width: 0,
            when_to_omit: WhenToOmit::Never,
        });
    };
    let widest = widest_cell(column, state)?;
    if widest == 0 && column.is_default() {
        return None;
    }
    let width = cap_width(column, widest, screen_width).max(column.title().len());
    let min_width = match column.fit() {
        Fit::Whole | Fit::Number => width,
        _ => width.min(MIN_LEGIBLE_WIDTH),
    };
    // An order makes no sense to the user without its column.
    let is_sorted_by = order.0.iter().any(|(sorted, _)| *sorted == source);
    let when_to_omit = if is_sorted_by {
        WhenToOmit::Never
    } else {
        column.when_to_omit()
    };
    Some(Slot {
        column,
        width,
        min_width,
        when_to_omit,
    })
}

/// Measures every session, in view or not, so that neither scrolling nor filtering moves a column.
fn widest_cell(column: TableColumn, state: &ViewState) -> Option<usize> {
    let home = state.settings.home.as_deref();
    state
        .sessions()
        .iter()
        .map(|session| column.cell(session, home).width())
        .max()
}

/// Limits a default column of free text to a share of the screen. The name's share is larger.
fn cap_width(column: TableColumn, width: usize, screen_width: usize) -> usize {
    if !column.is_default() || !matches!(column.fit(), Fit::Cut(_)) {
        return width;
    }
    let max_width = if column.source() == Some(column::NAME) {
        (screen_width / 5).clamp(14, 36)
    } else {
        (screen_width / 7).clamp(12, 32)
    };
    width.min(max_width)
}

fn draw_row(
    slots: &[Slot<TableColumn>],
    cell_for: impl Fn(&TableColumn) -> Span<'static>,
) -> Line<'static> {
    let mut line = Line::from(spaces(MARKER_WIDTH));
    for slot in slots {
        let cell = cell_for(&slot.column);
        let (before, text, after) =
            layout::pad_and_cut(&cell.content, slot.column.fit(), slot.width);
        line.extend([
            spaces(before),
            Span::styled(format!(" {text} "), cell.style),
            spaces(after),
        ]);
    }
    line
}

/// Turns a row into one bar of reversed video. Only a cell with a background keeps its colours.
fn highlight(row: &mut Line<'static>, width: usize) {
    row.push_span(spaces(width.saturating_sub(row.width())));
    row.spans[0] = Span::raw(MARKER);
    for span in &mut row.spans {
        if span.style.bg.is_none() {
            let bold_if_it_was = span.style.add_modifier & Modifier::BOLD;
            span.style = Style::new().reversed().add_modifier(bold_if_it_was);
        }
    }
}

fn spaces(count: usize) -> Span<'static> {
    Span::raw(" ".repeat(count))
}
