//! Decides how wide each column of a table is, and which ones are left out.
//!
//! When space is short, the least telling columns go. Then the widest are cut, and if that is not enough, more go.

use super::width;
use crate::session::column::Fit;

pub const GAP: usize = 2;
/// What is longer may be cut to make room for any column.
const ORDINARY: usize = 28;

/// When a column is left out. Among equals, the one with the highest rank goes first.
#[derive(Clone, Copy, PartialEq, Eq, PartialOrd, Ord)]
pub enum Yield {
    Never,
    /// Only if cutting the others does not make room.
    Late(u8),
    /// Before anything of ordinary length is cut.
    Early(u8),
    /// Unless this much room remains beside all the columns.
    Spare(usize),
}

/// The room that one column takes.
pub struct Slot<C> {
    pub column: C,
    pub width: usize,
    /// The width below which its cells are no longer legible.
    pub least: usize,
    pub yields: Yield,
}

/// The width of a whole row, if each slot takes what `measure` says.
pub fn total<C>(slots: &[Slot<C>], measure: impl Fn(&Slot<C>) -> usize) -> usize {
    slots
        .iter()
        .map(|slot| measure(slot) + GAP)
        .sum::<usize>()
        .saturating_sub(GAP)
}

/// Makes the slots fit within `limit`, and says whether all that remain are legible.
pub fn fit<C>(slots: &mut Vec<Slot<C>>, limit: usize) -> bool {
    while let Some(index) = next_to_yield(slots, limit) {
        slots.remove(index);
    }
    let is_legible = total(slots, |slot| slot.least) <= limit;
    slots
        .iter_mut()
        .for_each(|slot| slot.width = slot.width.min(limit));
    for _ in limit..total(slots, |slot| slot.width) {
        let cuttable = slots.iter_mut().filter(|slot| slot.width > 1);
        if let Some(widest) = cuttable.max_by_key(|slot| (slot.width > slot.least, slot.width)) {
            widest.width -= 1;
        }
    }
    is_legible
}

fn next_to_yield<C>(slots: &[Slot<C>], limit: usize) -> Option<usize> {
    let (yields, index) = slots.iter().map(|slot| slot.yields).zip(0..).max()?;
    let needed = match yields {
        Yield::Never => return None,
        Yield::Late(_) => total(slots, |slot| slot.least),
        Yield::Early(_) => total(slots, |slot| slot.width.min(ORDINARY).max(slot.least)),
        Yield::Spare(room) => total(slots, |slot| slot.width) + room,
    };
    (needed > limit).then_some(index)
}

/// A cell's text, cut to `width`, and the spaces before and after it.
pub fn place(text: &str, fit: Fit, width: usize) -> (usize, String, usize) {
    let cut = if matches!(fit, Fit::Path(_)) {
        width::cut_start
    } else {
        width::cut_end
    };
    let text = cut(text, width);
    let padding = width.saturating_sub(width::of(&text));
    if fit == Fit::Number {
        (padding, text, 0)
    } else {
        (0, text, padding)
    }
}
