//! Reads shell text without running it.
//!
//! ```text
//! text ──► lexer (commands of words) ──► walk (programs, with their directory) ──► writes
//! ```

pub mod lexer;
pub mod options;
pub mod patch;
mod runner;
pub mod walk;
pub mod word;
pub mod writes;
