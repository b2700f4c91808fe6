//! The colours and weights of text on a terminal.

use std::fmt::Write;

use anstyle::AnsiColor;
pub use anstyle::Style as Paint;

use super::style::Style;

pub const PLAIN: Paint = Paint::new();
pub const BOLD: Paint = Paint::new().bold();
pub const DIM: Paint = Paint::new().dimmed();
pub const GREEN: Paint = AnsiColor::Green.on_default();
pub const RED: Paint = AnsiColor::Red.on_default();

/// Appends the text, which is painted only if the style has colour.
pub fn push_painted(out: &mut String, text: &str, paint: Paint, style: &Style) {
    if style.color && !text.is_empty() {
        let _ = write!(out, "{paint}{text}{paint:#}");
    } else {
        out.push_str(text);
    }
}
