//! Lays cells out in aligned columns that fit a terminal.
//!
//! When space is short, prose moves under its row, and [`layout::fit_within`] cuts or leaves out
//! other columns.

use std::iter;

use super::layout::{self, GAP, Slot, WhenToOmit};
use super::paint::{BOLD, DIM, PLAIN, Paint, push_painted};
use super::{Style, width};
use crate::session::column::{Fit, Heading};

/// These start the first and the further lines of a cell that has moved under its row.
const BELOW: &str = "  └ ";
const BELOW_CONTINUED: &str = "    ";

#[derive(Default)]
pub struct GridCell {
    pub text: String,
    pub paint: Paint,
}

impl GridCell {
    pub fn new(text: impl Into<String>, paint: Paint) -> Self {
        Self {
            text: text.into(),
            paint,
        }
    }

    pub fn plain(text: impl Into<String>) -> Self {
        Self::new(text, PLAIN)
    }
}

pub struct GridColumn {
    pub title: String,
    pub fit: Fit,
    pub when_to_omit: WhenToOmit,
    pub cells: Vec<GridCell>,
}

impl GridColumn {
    pub fn new(heading: &Heading, cells: Vec<GridCell>) -> Self {
        Self {
            title: heading.name.to_uppercase(),
            fit: heading.fit,
            when_to_omit: WhenToOmit::Never,
            cells,
        }
    }

    /// A column for a grid without a header, with one paint for all its texts.
    pub fn untitled(fit: Fit, paint: Paint, texts: impl Iterator<Item = String>) -> Self {
        Self {
            title: String::new(),
            fit,
            when_to_omit: WhenToOmit::Never,
            cells: texts.map(|text| GridCell::new(text, paint)).collect(),
        }
    }

    pub fn has_text(&self) -> bool {
        self.cells.iter().any(|cell| !cell.text.is_empty())
    }

    fn can_move_below(&self) -> bool {
        matches!(self.fit, Fit::Prose(_) | Fit::Line)
    }

    /// The room that the column takes if nothing is cut.
    fn measure(&self, style: &Style) -> Slot<&Self> {
        let widths = self.cells.iter().map(|cell| width::measure(&cell.text));
        let mut width = widths.max().unwrap_or(0);
        if style.header {
            width = width.max(width::measure(&self.title));
        }
        let min_width = match self.fit {
            Fit::Cut(min_width) | Fit::Path(min_width) => min_width.min(width),
            _ => width,
        };
        Slot {
            column: self,
            width,
            min_width,
            when_to_omit: self.when_to_omit,
        }
    }
}

pub struct Grid<'a> {
    slots: Vec<Slot<&'a GridColumn>>,
    /// The columns whose cells have moved under their rows.
    below: Vec<&'a GridColumn>,
    style: &'a Style,
    /// Whether the grid fits without cutting a column further than that column allows.
    pub is_legible: bool,
}

impl<'a> Grid<'a> {
    pub fn new(columns: &'a [GridColumn], style: &'a Style) -> Self {
        let limit = style.width.unwrap_or(usize::MAX);
        let mut slots: Vec<_> = columns.iter().map(|column| column.measure(style)).collect();
        let mut below = Vec::new();
        while slots.len() > 1 && layout::row_width(&slots, |slot| slot.width) > limit {
            let Some(last_prose) = slots.iter().rposition(|slot| slot.column.can_move_below())
            else {
                break;
            };
            below.insert(0, slots.remove(last_prose).column);
        }
        let is_legible = layout::fit_within(&mut slots, limit);
        Self {
            slots,
            below,
            style,
            is_legible,
        }
    }

    pub fn render(&self) -> String {
        let mut out = String::new();
        if self.style.header {
            for slot in &self.slots {
                self.push_cell(&mut out, slot, &slot.column.title, BOLD);
            }
            end_line(&mut out);
        }
        let row_count = self.slots.first().map_or(0, |slot| slot.column.cells.len());
        for row in 0..row_count {
            for slot in &self.slots {
                let cell = &slot.column.cells[row];
                self.push_cell(&mut out, slot, &cell.text, cell.paint);
            }
            end_line(&mut out);
            for column in &self.below {
                self.push_below(&mut out, column.fit, &column.cells[row]);
            }
        }
        out
    }

    fn push_cell(&self, out: &mut String, slot: &Slot<&GridColumn>, text: &str, paint: Paint) {
        let (before, text, after) = layout::pad_and_cut(text, slot.column.fit, slot.width);
        out.extend(iter::repeat_n(' ', before));
        push_painted(out, &text, paint, self.style);
        out.extend(iter::repeat_n(' ', after + GAP));
    }

    fn push_below(&self, out: &mut String, fit: Fit, cell: &GridCell) {
        if cell.text.is_empty() {
            return;
        }
        let limit = self.style.width.unwrap_or(usize::MAX);
        let room = limit.saturating_sub(width::measure(BELOW));
        let lines = match fit {
            Fit::Prose(label) => width::wrap(&format!("{label}{}", cell.text), room),
            _ => vec![cell.text.clone()],
        };
        for (index, line) in lines.iter().enumerate() {
            let margin = if index == 0 { BELOW } else { BELOW_CONTINUED };
            push_painted(out, margin, DIM, self.style);
            push_painted(out, line, cell.paint, self.style);
            out.push('\n');
        }
    }
}

fn end_line(out: &mut String) {
    out.truncate(out.trim_end_matches(' ').len());
    out.push('\n');
}

/// Renders the lines that stand under a heading of their own, such as a session's name.
pub fn render_without_header(columns: &[GridColumn], style: &Style) -> String {
    let style = Style {
        header: false,
        ..style.clone()
    };
    Grid::new(columns, &style).render()
}
