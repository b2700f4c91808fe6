//! Lays cells out in aligned columns that fit a terminal.
//!
//! When space is short, prose moves under its row, and `layout` fits the rest.

use std::fmt::Write;

use anstyle::Style as Paint;

use super::layout::{self, GAP, Slot, Yield};
use super::{Style, width};
use crate::session::column::Fit;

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
        Self {
            text: text.into(),
            paint,
        }
    }
}

pub struct Column {
    pub title: String,
    pub fit: Fit,
    pub yields: Yield,
    pub cells: Vec<Cell>,
}

pub struct Grid<'a> {
    slots: Vec<Slot<&'a Column>>,
    below: Vec<&'a Column>,
    style: &'a Style,
    /// Whether it fits without cutting a column further than it allows.
    pub is_legible: bool,
}

impl<'a> Grid<'a> {
    pub fn new(columns: &'a [Column], style: &'a Style) -> Self {
        let natural = |column: &'a Column| {
            let texts = column
                .cells
                .iter()
                .map(|cell| &cell.text)
                .chain(style.header.then_some(&column.title));
            let width = texts.map(|text| width::of(text)).max().unwrap_or(0);
            let least = if let Fit::Cut(least) | Fit::Path(least) = column.fit {
                least.min(width)
            } else {
                width
            };
            Slot {
                column,
                width,
                least,
                yields: column.yields,
            }
        };
        let (mut slots, mut below): (Vec<_>, _) =
            (columns.iter().map(natural).collect(), Vec::new());
        let limit = style.width.unwrap_or(usize::MAX);
        while layout::total(&slots, |slot| slot.width) > limit
            && slots.len() > 1
            && let Some(prose) = slots
                .iter()
                .rposition(|slot| matches!(slot.column.fit, Fit::Prose(_) | Fit::Line))
        {
            below.insert(0, slots.remove(prose).column);
        }
        let is_legible = layout::fit(&mut slots, limit);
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
            self.push_row(&mut out, |column| (&column.title, BOLD));
        }
        for row in 0..self.slots.first().map_or(0, |slot| slot.column.cells.len()) {
            self.push_row(&mut out, |column| {
                (&column.cells[row].text, column.cells[row].paint)
            });
            for column in &self.below {
                self.push_below(&mut out, column.fit, &column.cells[row]);
            }
        }
        out
    }

    fn push_row(&self, out: &mut String, cell: impl Fn(&'a Column) -> (&'a str, Paint)) {
        for slot in &self.slots {
            let (text, paint) = cell(slot.column);
            let (before, text, after) = layout::place(text, slot.column.fit, slot.width);
            out.extend(std::iter::repeat_n(' ', before));
            push_painted(out, &text, paint, self.style);
            out.extend(std::iter::repeat_n(' ', after + GAP));
        }
        out.truncate(out.trim_end_matches(' ').len());
        out.push('\n');
    }

    fn push_below(&self, out: &mut String, fit: Fit, cell: &Cell) {
        let room = self
            .style
            .width
            .unwrap_or(usize::MAX)
            .saturating_sub(width::of(BELOW));
        let lines = match fit {
            _ if cell.text.is_empty() => Vec::new(),
            Fit::Prose(label) => width::wrap(&format!("{label}{}", cell.text), room),
            _ => vec![cell.text.clone()],
        };
        for (index, line) in lines.iter().enumerate() {
            push_painted(
                out,
                if index == 0 { BELOW } else { BELOW_CONTINUED },
                DIM,
                self.style,
            );
            push_painted(out, line, cell.paint, self.style);
            out.push('\n');
        }
    }
}

pub fn push_painted(out: &mut String, text: &str, paint: Paint, style: &Style) {
    let paint = if style.color && !text.is_empty() {
        paint
    } else {
        Paint::new()
    };
    let _ = write!(out, "{paint}{text}{paint:#}");
}
