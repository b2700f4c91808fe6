//! Reads shell text without running it.
//!
//! ```text
//! text ──► lexer (commands of words) ──► walk (programs, with their directory) ──► effects
//! ```

pub mod effect;
pub mod find;
pub mod git;
pub mod here_document;
mod inline;
pub mod lexer;
pub mod options;
pub mod patch;
pub mod program;
mod runner;
pub mod signal;
pub mod target;
pub mod text_tools;
pub mod walk;
pub mod word;
mod writes;
