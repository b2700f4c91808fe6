//! Reads shell text without running it.

pub mod words;
