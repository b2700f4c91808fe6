//! Lays cells out in aligned columns that fit a terminal.
//!
//! When space is short, prose moves under its row and the least telling columns go. Then the widest are cut,
//! and if that is not enough, more columns go.

use std::fmt::Write;

use anstyle::Style as Paint;

use super::{Style, width};
use crate::session::column::Fit;

const GAP: usize = 2;
/// What is longer may be cut to make room for any column.
const ORDINARY: usize = 28;
const BELOW: &str = "  └ ";
const BELOW_CONTINUED: &str = "    ";

pub const BOLD: Paint = Paint::new().bold();
pub const DIM: Paint = Paint::new().dimmed();

#[derive(Default)]
pub struct Cell {
    pub text: String,
    pub paint: Paint,
}

impl Cell {
    pub fn new(text: impl Into<String>, paint: Paint) -> Self {
        Self { text: text.into(), paint }
    }
}

/// When a column is left out. Among equals, the one with the highest rank goes first.
#[derive(Clone, Copy, PartialEq, Eq, PartialOrd, Ord)]
pub enum Yield {
    Never,
    /// Only if cutting the others does not make room.
    Late(u8),
    /// Before anything of ordinary length is cut.
    Early(u8),
}

pub struct Column {
    pub title: String,
    pub fit: Fit,
    pub yields: Yield,
    pub cells: Vec<Cell>,
}

/// A column that is laid out in the row, at a width.
struct Slot<'a> {
    column: &'a Column,
    width: usize,
}

impl Slot<'_> {
    fn least(&self) -> usize {
        match self.column.fit {
            Fit::Cut(least) | Fit::Path(least) => least.min(self.width),
            Fit::Whole | Fit::Number | Fit::Size | Fit::Prose(_) | Fit::Line => self.width,
        }
    }
}

pub struct Grid<'a> {
    slots: Vec<Slot<'a>>,
    below: Vec<&'a Column>,
    style: &'a Style,
    /// Whether it fits without cutting a column further than it allows.
    pub is_legible: bool,
}

impl<'a> Grid<'a> {
    pub fn new(columns: &'a [Column], style: &'a Style) -> Self {
        let natural = |column: &'a Column| {
            let title = style.header.then_some(&column.title);
            Slot {
                column,
                width: column
                    .cells
                    .iter()
                    .map(|cell| &cell.text)
                    .chain(title)
                    .map(|text| width::of(text))
                    .max()
                    .unwrap_or(0),
            }
        };
        let mut grid =
            Self { slots: columns.iter().map(natural).collect(), below: Vec::new(), style, is_legible: true };
        if let Some(limit) = style.width {
            grid.fit(limit);
        }
        grid
    }

    fn total(&self, measure: impl Fn(&Slot<'a>) -> usize) -> usize {
        self.slots.iter().map(|slot| measure(slot) + GAP).sum::<usize>().saturating_sub(GAP)
    }

    fn fit(&mut self, limit: usize) {
        while self.total(|slot| slot.width) > limit
            && self.slots.len() > 1
            && let Some(prose) =
                self.slots.iter().rposition(|slot| matches!(slot.column.fit, Fit::Prose(_) | Fit::Line))
        {
            self.below.insert(0, self.slots.remove(prose).column);
        }
        while let Some(index) = self.next_to_yield(limit) {
            self.slots.remove(index);
        }
        self.is_legible = self.total(Slot::least) <= limit;
        self.slots.iter_mut().for_each(|slot| slot.width = slot.width.min(limit));
        for _ in limit..self.total(|slot| slot.width) {
            let widest = self
                .slots
                .iter_mut()
                .filter(|slot| slot.width > 1)
                .max_by_key(|slot| (slot.width > slot.least(), slot.width));
            if let Some(slot) = widest {
                slot.width -= 1;
            }
        }
    }

    fn next_to_yield(&self, limit: usize) -> Option<usize> {
        let (yields, index) = self.slots.iter().map(|slot| slot.column.yields).zip(0..).max()?;
        let needed = match yields {
            Yield::Never => return None,
            Yield::Late(_) => self.total(Slot::least),
            Yield::Early(_) => self.total(|slot| slot.width.min(ORDINARY).max(slot.least())),
        };
        (needed > limit).then_some(index)
    }

    pub fn render(&self) -> String {
        let mut out = String::new();
        if self.style.header {
            self.push_row(&mut out, |column| (&column.title, BOLD));
        }
        for row in 0..self.slots.first().map_or(0, |slot| slot.column.cells.len()) {
            self.push_row(&mut out, |column| (&column.cells[row].text, column.cells[row].paint));
            for column in &self.below {
                self.push_below(&mut out, column.fit, &column.cells[row]);
            }
        }
        out
    }

    fn push_row(&self, out: &mut String, cell: impl Fn(&'a Column) -> (&'a str, Paint)) {
        for slot in &self.slots {
            let (text, paint) = cell(slot.column);
            let text = if matches!(slot.column.fit, Fit::Path(_)) {
                width::cut_start(text, slot.width)
            } else {
                width::cut_end(text, slot.width)
            };
            let padding = slot.width.saturating_sub(width::of(&text));
            let before = if matches!(slot.column.fit, Fit::Number | Fit::Size) { padding } else { 0 };
            out.extend(std::iter::repeat_n(' ', before));
            push_painted(out, &text, paint, self.style);
            out.extend(std::iter::repeat_n(' ', padding - before + GAP));
        }
        out.truncate(out.trim_end_matches(' ').len());
        out.push('\n');
    }

    fn push_below(&self, out: &mut String, fit: Fit, cell: &Cell) {
        let room = self.style.width.unwrap_or(usize::MAX).saturating_sub(width::of(BELOW));
        let lines = match fit {
            _ if cell.text.is_empty() => Vec::new(),
            Fit::Prose(label) => width::wrap(&format!("{label}{}", cell.text), room),
            _ => vec![cell.text.clone()],
        };
        for (index, line) in lines.iter().enumerate() {
            push_painted(out, if index == 0 { BELOW } else { BELOW_CONTINUED }, DIM, self.style);
            push_painted(out, line, cell.paint, self.style);
            out.push('\n');
        }
    }
}

pub fn push_painted(out: &mut String, text: &str, paint: Paint, style: &Style) {
    let paint = if style.color && !text.is_empty() { paint } else { Paint::new() };
    let _ = write!(out, "{paint}{text}{paint:#}");
}
