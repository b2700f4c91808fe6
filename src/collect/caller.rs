//! Looks up what `whoami` decides from: the caller's ancestors, and whose variables there are.

use super::agent::Driver;
use super::claim::Claim;
use super::reading::Reading;
use super::supervisor::wolfpack;
use super::survey::Survey;
use super::whoami::{self, Caller, Family, Identity};
use crate::os::{Lookup, Pid};

/// The caller's session, or what was tried.
pub fn identify(survey: &Survey, reading: &Reading) -> Result<Identity, String> {
    let lineage: Vec<_> = survey.caller_lineage().collect();
    let families: Vec<_> = survey.drivers().map(family).chain([wolfpack::FAMILY]).collect();
    let caller =
        Caller { context: survey.context, lineage: &lineage, daemons: &reading.daemons, families: &families };
    whoami::identify(&reading.claims, &caller)
}

/// Keeps only the sessions that these processes run under, by ancestry alone. Says why the others have none.
pub fn keep_above(survey: &Survey, pids: &[Pid], reading: &mut Reading) -> String {
    let (mut keys, mut failures) = (Vec::new(), Vec::new());
    for &pid in pids {
        let lineage: Vec<_> = survey.table.lineage(Some(pid)).collect();
        let process =
            Caller { context: survey.context, lineage: &lineage, daemons: &reading.daemons, families: &[] };
        match whoami::identify(&reading.claims, &process) {
            Ok(identity) => keys.push(identity.key),
            Err(_) if survey.table.process(pid) == Lookup::Gone => {
                failures.push(format!("no process has pid {pid}"))
            }
            Err(tried) => failures.push(format!("pid {pid} is {tried}")),
        }
    }
    reading.claims.retain(|claim| keys.contains(&claim.key));
    failures.join("; ")
}

/// Whether one of the caller's variables names this agent's session.
pub fn is_named(survey: &Survey, claim: &Claim) -> bool {
    survey.driver(&claim.agent).is_some_and(|driver| family(driver).may_name(survey.context, claim))
}

/// Whether the caller, with these processes above it, may be in one of the supervisor's terminals.
pub fn may_be_in(survey: &Survey, lineage: &[Pid], terminals: &[Claim]) -> bool {
    terminals.iter().any(|terminal| {
        terminal.pid.is_some_and(|pid| lineage.contains(&pid))
            || wolfpack::FAMILY.may_name(survey.context, terminal)
    })
}

fn family(driver: &dyn Driver) -> Family {
    Family { name: driver.name(), variables: driver.variables(), is_supervisor: false }
}
