//! The limits on one JSON document.

pub const MAX_DEPTH: usize = 128;

/// Of one array or object. A member of two bytes takes 16 or more in memory, and a session made of it hundreds.
pub const MAX_MEMBERS: usize = 100_000;
