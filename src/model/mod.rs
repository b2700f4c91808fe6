//! The values that flow through a listing. Nothing here does I/O.

mod needs;
mod session;
mod source;
mod state;

pub use needs::Needs;
pub use session::{Details, Evidence, Key, Place, Session, Supervision, Worktree};
pub use source::{Reading, Source, SourceState};
pub use state::{Freshness, Health, ProcessState, Role, SocketState, Status, Supervisor};
