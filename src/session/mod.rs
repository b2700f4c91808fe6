//! A session's row, and the pure functions that choose, order and compare rows.
//!
//! Nothing here does I/O.

mod activity;
pub mod column;
pub mod condition;
mod dialect;
pub mod event;
mod filter;
mod hosts;
mod key;
mod local;
mod needs;
mod note;
mod order;
mod parts;
pub mod peers;
mod pin;
mod place;
pub mod progress;
mod query;
mod row;
mod scope;
mod selection;
pub mod selector;
mod shell_line;
mod source;
mod state;
pub mod summary;
mod tree;
mod units;
pub mod until;
pub mod urgency;

pub use activity::{Activity, TurnError, WrittenFile};
pub use dialect::Dialect;
pub use filter::{Filter, ProjectFilter, StatusFilter};
pub use hosts::{Hosts, LOCAL, Remote};
pub use key::Key;
pub use local::{Hosting, LocalFacts};
pub use needs::{Fields, Lookups, Needs};
pub use note::{Note, Notes};
pub use order::{Order, default_order, longest_first};
pub use parts::{Checkout, Parent, Resources, Supervision};
pub use place::Place;
pub use query::Query;
pub use row::Session;
pub use scope::{Scope, ScopeMembers};
pub use selection::Selection;
pub use shell_line::ShellLine;
pub use source::{Source, SourceState};
pub use state::{
    CrewRole, Freshness, Health, Inferred, ProcessState, SocketState, Status, Supervisor,
    WaitingFor,
};
pub use tree::arrange_as_tree;
pub use units::{Bytes, Seconds, SocketMode};
