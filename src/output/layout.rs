//! Decides how wide each column of a table is, and which columns are left out.
//!
//! When space is short, the least telling columns go first. Then the widest are cut. If that is not
//! enough, more columns go.

use super::width;
use crate::session::column::Fit;

/// The spaces between two columns.
pub const GAP: usize = 2;
/// A wider column is cut down to this before any [`WhenToOmit::Early`] column is left out.
const ORDINARY_WIDTH: usize = 28;

/// When a column is left out. Within one variant, the column with the highest number goes first.
#[derive(Clone, Copy, PartialEq, Eq, PartialOrd, Ord)]
pub enum WhenToOmit {
    Never,
    /// Only if cutting the others does not make room.
    Late(u8),
    /// Before anything of ordinary width is cut.
    Early(u8),
    /// Unless this much room remains beside all the columns.
    Spare(usize),
}

/// The room that one column takes.
pub struct Slot<C> {
    pub column: C,
    pub width: usize,
    /// The width below which the column's cells can't be read.
    pub min_width: usize,
    pub when_to_omit: WhenToOmit,
}

/// The width of a whole row, if each slot takes what `measure` says.
pub fn row_width<C>(slots: &[Slot<C>], measure: impl Fn(&Slot<C>) -> usize) -> usize {
    let with_gaps: usize = slots.iter().map(|slot| measure(slot) + GAP).sum();
    with_gaps.saturating_sub(GAP)
}

/// Makes the slots fit within `limit`, and says whether all that remain are legible.
pub fn fit_within<C>(slots: &mut Vec<Slot<C>>, limit: usize) -> bool {
    while let Some(index) = next_to_leave_out(slots, limit) {
        slots.remove(index);
    }
    let is_legible = row_width(slots, |slot| slot.min_width) <= limit;
    for slot in slots.iter_mut() {
        slot.width = slot.width.min(limit);
    }
    let excess = row_width(slots, |slot| slot.width).saturating_sub(limit);
    for _ in 0..excess {
        narrow_widest(slots);
    }
    is_legible
}

fn next_to_leave_out<C>(slots: &[Slot<C>], limit: usize) -> Option<usize> {
    // Among equals, this takes the last.
    let (index, candidate) = slots
        .iter()
        .enumerate()
        .max_by_key(|(_, slot)| slot.when_to_omit)?;
    let needed = match candidate.when_to_omit {
        WhenToOmit::Never => return None,
        WhenToOmit::Late(_) => row_width(slots, |slot| slot.min_width),
        WhenToOmit::Early(_) => row_width(slots, |slot| {
            slot.width.min(ORDINARY_WIDTH).max(slot.min_width)
        }),
        WhenToOmit::Spare(room) => row_width(slots, |slot| slot.width) + room,
    };
    (needed > limit).then_some(index)
}

/// Takes one cell from the widest slot. Slots that stay legible are narrowed before all others.
fn narrow_widest<C>(slots: &mut [Slot<C>]) {
    let widest = slots
        .iter_mut()
        .filter(|slot| slot.width > 1)
        .max_by_key(|slot| (slot.width > slot.min_width, slot.width));
    if let Some(slot) = widest {
        slot.width -= 1;
    }
}

/// Cuts a cell's text to `width`. Returns the spaces before it, the text, and the spaces after it.
pub fn pad_and_cut(text: &str, fit: Fit, width: usize) -> (usize, String, usize) {
    let text = match fit {
        Fit::Path(_) => width::cut_start(text, width),
        _ => width::cut_end(text, width),
    };
    let padding = width.saturating_sub(width::measure(&text));
    if fit == Fit::Number {
        (padding, text, 0)
    } else {
        (0, text, padding)
    }
}
