//! Adds up the requests of many sessions, each once.
//!
//! [`logs`] chooses the logs in a listing, and [`tally`] turns their requests into parts: rows whose
//! requests all have the same price. Other hosts send such parts too. [`prices`] gives each part its
//! cost, and [`row::merge`] adds the parts up.

pub mod keys;
pub mod logs;
pub mod prices;
pub mod row;
pub mod tally;
