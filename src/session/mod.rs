//! The finished session, and all that is pure over it. Nothing here does I/O.

mod activity;
pub mod column;
pub mod condition;
pub mod event;
mod filter;
mod hosts;
mod key;
mod needs;
mod note;
mod order;
pub mod peers;
mod place;
pub mod progress;
mod query;
mod row;
mod selection;
pub mod selector;
mod shell_line;
mod source;
mod state;
pub mod summary;
mod tree;
pub mod until;

pub use activity::{Activity, TurnError, Write};
pub use filter::{Filter, ProjectFilter, StatusFilter};
pub use hosts::{Hosts, LOCAL, Remote};
pub use key::Key;
pub use needs::{Fields, Lookups, Needs};
pub use note::{Note, Notes};
pub use order::{Order, default_order, longest_first};
pub use place::Place;
pub use query::{Members, Query, Scope};
pub use row::{
    Bytes, Checkout, Hosting, Local, Parent, Seconds, Session, SocketMode, Supervision, Usage,
};
pub use selection::Selection;
pub use shell_line::ShellLine;
pub use source::{Source, SourceState};
pub use state::{
    Freshness, Health, Inferred, ProcessState, Role, SocketState, Status, Supervisor, WaitingFor,
};
pub use tree::arrange_as_tree;
