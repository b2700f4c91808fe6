//! The basics that every layer uses: errors, bytes, text, paths, secrets, time, vocabulary and threads.

pub mod byte_set;
pub mod cache;
pub mod caseless;
pub mod diff;
pub mod error;
pub mod parallel;
pub mod path;
pub mod progress;
pub mod quote;
pub mod rescan;
pub mod secret;
pub mod text;
pub mod time;
pub mod vocabulary;
pub mod windows_path;
