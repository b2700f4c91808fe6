//! The styles that all parts of a frame share.

use ratatui_core::style::Style;
use ratatui_core::text::Line;

pub const PLAIN: Style = Style::new();
pub const DIM: Style = Style::new().dim();
pub const BOLD: Style = Style::new().bold();
pub const WARNING: Style = Style::new().magenta();

/// Returns a line of running text, with its left margin.
pub fn indented(text: &str, style: Style) -> Line<'static> {
    Line::styled(format!("  {text}"), style)
}
