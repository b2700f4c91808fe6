//! What is constant about Wolfpack.

use crate::discover::{SessionReport, SessionVariable, VariableKind, VariableSet};
use crate::input::file::MIB;
use crate::session::{Status, Supervision, Supervisor};

pub const NAME: &str = "wolfpack";
/// The most that is read of one of Wolfpack's files, or of its broker's reply.
pub const MAX_BYTES: u64 = 16 * MIB;
/// Wolfpack's kinds of session that are not agents.
pub const NON_AGENT_KINDS: &[&str] = &["shell", "custom"];
/// The statuses that an agent can report to Wolfpack.
pub const STATUSES: &[Status] = &[Status::Idle, Status::Busy, Status::Waiting];

/// The variables that Wolfpack sets in each of its terminals.
pub const VARIABLES: VariableSet = VariableSet {
    name: NAME,
    is_supervisor: true,
    variables: &[
        SessionVariable {
            name: "WOLFPACK_SESSION_ID",
            kind: VariableKind::Other,
            names_session: has_terminal_id,
        },
        SessionVariable {
            name: "WOLFPACK_SESSION_NAME",
            kind: VariableKind::Other,
            names_session: has_terminal_name,
        },
    ],
};

fn has_terminal_id(id: &str, report: &SessionReport) -> bool {
    terminal_of(report).is_some_and(|terminal| terminal.id.as_deref() == Some(id))
}

fn has_terminal_name(name: &str, report: &SessionReport) -> bool {
    terminal_of(report).is_some_and(|terminal| terminal.name.as_deref() == Some(name))
}

/// The Wolfpack terminal that a session runs in, if any.
fn terminal_of(report: &SessionReport) -> Option<&Supervision> {
    let supervision = report.supervision.as_deref();
    supervision.filter(|supervision| supervision.supervisor == Some(Supervisor::Wolfpack))
}
