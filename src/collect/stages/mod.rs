//! The stages of a listing, each in a module of its own. `pipeline.rs` runs them.

pub mod caller;
pub mod containers;
pub mod departure;
pub mod describe;
pub mod ended;
pub mod find;
pub mod finish;
pub mod health;
pub mod launcher;
pub mod lineage;
pub mod overlap;
pub mod resources;
pub mod search;
pub mod unrecognised;
pub mod verify;
pub mod whoami;
pub mod windows_paths;
