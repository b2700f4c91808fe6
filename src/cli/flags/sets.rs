//! The two usual sets of flags for a command that prints rows.

use super::{CountFlags, FilterFlags, HostFlags, OutputFlags, SortFlags, WhereFlags};

// For rows that each belong to a session, on this machine or another.
#[derive(clap::Args)]
#[group(skip)]
pub struct SessionRowFlags {
    #[command(flatten)]
    pub filters: FilterFlags,
    #[command(flatten)]
    pub hosts: HostFlags,
    #[command(flatten)]
    pub output: OutputFlags,
    #[command(flatten)]
    pub sort: SortFlags,
    #[command(flatten)]
    pub count: CountFlags,
}

// For rows of this machine that belong to no session.
#[derive(clap::Args)]
#[group(skip)]
pub struct StandaloneRowFlags {
    #[command(flatten)]
    pub conditions: WhereFlags,
    #[command(flatten)]
    pub output: OutputFlags,
    #[command(flatten)]
    pub sort: SortFlags,
    #[command(flatten)]
    pub count: CountFlags,
}
