//! What every layer uses: errors, text, time, vocabulary and threads.

pub mod cache;
pub mod error;
pub mod parallel;
pub mod quote;
pub mod secret;
pub mod sieve;
pub mod text;
pub mod time;
pub mod vocabulary;
