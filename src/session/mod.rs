//! The values that flow through a listing. Nothing here does I/O.

pub mod column;
pub mod event;
mod filter;
mod needs;
pub mod peers;
mod row;
mod selection;
mod selector;
mod source;
mod state;
mod tree;
pub mod until;

pub use filter::{Filter, ProjectFilter};
pub use needs::Needs;
pub use row::{Details, Evidence, Key, Place, Session, Supervision};
pub use selection::{Selection, default_order};
pub use selector::select;
pub use source::{Reading, Source, SourceState};
pub use state::{Freshness, Health, ProcessState, Role, SocketState, Status, Supervisor};
pub use tree::arrange_as_tree;
