//! The flags that several commands share.

pub mod filters;
pub mod hosts;
pub mod output;
pub mod tally;
