//! Reads shell text without running it, and says what it would do.
//!
//! ```text
//! text ──► parse ──► syntax tree ──► evaluate ──► each program ──► effects
//! ```

pub mod effect;
pub mod evaluate;
pub mod machine;
pub mod options;
pub mod parse;
pub mod patch;
pub mod program;
pub mod programs;
mod syntax;
pub mod target;
#[cfg(test)]
mod tests;
pub mod value;
