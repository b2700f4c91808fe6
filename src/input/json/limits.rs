//! The limits on one JSON document.

/// How deeply arrays and objects may nest.
pub const MAX_DEPTH: usize = 128;

/// The most members that one array or object may have. A member of two bytes takes 16 or more in
/// memory, and hundreds if it becomes a session.
pub const MAX_MEMBERS: usize = 100_000;
