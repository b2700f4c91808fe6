//! Decides whether a process's session has ended. Does no I/O.
//!
//! Such a process is an orphan, unless `in_use.rs` finds that something still uses it.

use super::owner::ProcessOwner;
use crate::discover::{SessionVariable, VariableKind};
use crate::session::Session;

/// `logged` is the owner's row among the ended sessions, if it has one. The `variables` are those
/// that the owner's agent sets.
pub fn has_session_ended(
    owner: &ProcessOwner,
    logged: Option<&Session>,
    variables: &[SessionVariable],
    running: &[Session],
) -> bool {
    match owner {
        ProcessOwner::Running(_) => false,
        ProcessOwner::Ended { .. } => true,
        ProcessOwner::Unsure { .. } => {
            // With a pid, the owner would not be unsure unless that very process still ran.
            if variables
                .iter()
                .any(|variable| variable.kind == VariableKind::Pid)
            {
                return false;
            }
            let Some(logged) = logged else { return false };
            !running.iter().any(|session| may_continue(session, logged))
        }
    }
}

/// Whether a running session may have taken over from a logged one. A daemon that runs on only for
/// other directories has not.
fn may_continue(running: &Session, logged: &Session) -> bool {
    running.agent == logged.agent && (running.cwd.is_none() || running.cwd == logged.cwd)
}

#[cfg(test)]
mod tests {
    use super::*;

    const ID_ONLY: &[SessionVariable] = &[SessionVariable::id("ID")];
    const WITH_PID: &[SessionVariable] = &[SessionVariable::id("ID"), SessionVariable::pid("PID")];

    fn session(agent: &'static str, cwd: Option<&str>) -> Session {
        Session {
            agent: agent.into(),
            cwd: cwd.map(Into::into),
            ..Session::default()
        }
    }

    #[test]
    fn a_session_in_doubt_has_ended_only_if_none_can_have_taken_over() {
        let agent = "a";
        let running = ProcessOwner::Running(0);
        let unsure = ProcessOwner::Unsure { agent, id: None };
        let ended = ProcessOwner::Ended { agent, id: None };
        let here = session(agent, Some("/here"));
        let elsewhere = session(agent, Some("/elsewhere"));
        let anywhere = session(agent, None);
        let other_agent = session("b", Some("/here"));
        let cases = [
            (&running, Some(&here), ID_ONLY, &elsewhere, false),
            (&ended, None, WITH_PID, &here, true),
            (&unsure, Some(&here), ID_ONLY, &elsewhere, true),
            (&unsure, Some(&here), ID_ONLY, &other_agent, true),
            (&unsure, Some(&here), ID_ONLY, &here, false),
            (&unsure, Some(&here), ID_ONLY, &anywhere, false),
            (&unsure, Some(&here), WITH_PID, &elsewhere, false),
            (&unsure, None, ID_ONLY, &elsewhere, false),
        ];
        for (number, (owner, logged, variables, other, expected)) in cases.into_iter().enumerate() {
            let has_ended =
                has_session_ended(owner, logged, variables, std::slice::from_ref(other));
            assert_eq!(has_ended, expected, "case {number}");
        }
    }
}
