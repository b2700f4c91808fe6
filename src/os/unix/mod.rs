//! What Linux and macOS share.

pub(super) mod account;
pub mod child_guard;
pub mod files;
mod pid_exists;
pub mod signals;
pub mod sockets;
mod stdio;
pub mod streams;
mod this_process;

pub use account::{HOME_VARIABLE, account_home, host_name, user_id};
pub(super) use pid_exists::hidden_or_gone;
pub use stdio::{has_terminal, is_on_sockets, is_on_terminal, reads_terminal};
pub use this_process::{exec, parent_pid, thread_cpu_time};
