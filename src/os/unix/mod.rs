//! What Linux and macOS share.

pub(super) mod account;
pub mod child_guard;
pub mod files;
pub mod listeners;
pub mod signals;
pub(super) mod stdio;
pub mod streams;
mod this_process;

pub use account::{account_home, host_name, user_id};
pub use stdio::{is_on_sockets, is_on_terminal};
pub use this_process::{exec, parent_pid, thread_cpu_time};
