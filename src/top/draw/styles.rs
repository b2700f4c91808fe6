//! The styles that all parts of a frame share.

use ratatui_core::style::Style;

pub const DIM: Style = Style::new().dim();

pub const BOLD: Style = Style::new().bold();
