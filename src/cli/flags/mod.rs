//! The flags that several commands share.
//!
//! The structs have plain comments. clap would take a doc comment for the summary of each command
//! that has the flags.

mod conditions;
mod count;
mod filters;
mod hosts;
mod output;
mod sets;

pub use conditions::WhereFlags;
pub use count::CountFlags;
pub use filters::{FilterFlags, GrepFlags, StaleFlags, age_of, time_of};
pub use hosts::{HostFlags, parse_host};
pub use output::{ColorFlags, OutputFlags, SortFlags, TreeFlags};
pub use sets::{SessionRowFlags, StandaloneRowFlags};
