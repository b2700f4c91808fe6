//! Finds the uncommitted work that has vanished, and brings it back.
//!
//! ```text
//! copies ──► saved ───┐
//!                     ├─► drafts ──► vanished lines ──► rule ──► losses ──► rows, patch
//! logs ──► rebuild ───┘
//! ```

pub mod draft;
mod elsewhere;
pub mod find;
pub mod loss;
pub mod merge;
pub mod misfit;
pub mod patch;
mod rebuild;
pub mod replay;
pub mod repository;
pub mod row;
pub mod rule;
pub mod saved;
pub mod vanished;
mod witness;
