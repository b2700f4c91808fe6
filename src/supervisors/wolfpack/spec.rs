//! What is constant about Wolfpack.

use crate::discover::Holds;
use crate::discover::{SessionReport, Variable, VariableSet};
use crate::input::file::MIB;
use crate::session::{Status, Supervision, Supervisor};

pub const NAME: &str = "wolfpack";
pub const LIMIT: u64 = 16 * MIB;
/// The kinds of session that are no agent.
pub const OTHER_KINDS: &[&str] = &["shell", "custom"];
pub const STATUSES: &[Status] = &[Status::Idle, Status::Busy, Status::Waiting];

pub const VARIABLES: VariableSet = VariableSet {
    name: NAME,
    is_supervisor: true,
    variables: &[
        Variable {
            name: "WOLFPACK_SESSION_ID",
            holds: Holds::Other,
            names: |id, report| {
                terminal(report).is_some_and(|terminal| terminal.id.as_deref() == Some(id))
            },
        },
        Variable {
            name: "WOLFPACK_SESSION_NAME",
            holds: Holds::Other,
            names: |name, report| {
                terminal(report).is_some_and(|terminal| terminal.name.as_deref() == Some(name))
            },
        },
    ],
};

/// A session's place in Wolfpack, if it has one.
fn terminal(report: &SessionReport) -> Option<&Supervision> {
    report
        .supervision
        .as_deref()
        .filter(|by| by.supervisor == Some(Supervisor::Wolfpack))
}
