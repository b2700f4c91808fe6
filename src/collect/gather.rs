//! Reads the sources that a query needs, checks their claims, and relates them to one another.

use std::collections::HashSet;
use std::path::Path;

use super::agent::Driver;
use super::claim::Claim;
use super::reading::Reading;
use super::supervisor::orchestrator::{self, Project};
use super::survey::Survey;
use super::whoami::Identity;
use super::{caller, lineage, overlap, probe};
use crate::base::error::Warning;
use crate::os::Pid;
use crate::session::{Hosting, Needs, Query, Scope};

pub struct Gathered {
    pub reading: Reading,
    pub projects: Vec<Project>,
    /// The caller's session; else what was tried, if it was looked for.
    pub caller: Result<Identity, Option<String>>,
}

/// `remembered` are the claims of the last look, if there may be a next one.
pub fn all(
    survey: &mut Survey,
    query: &Query,
    terminals: Reading,
    remembered: Option<&mut Vec<Claim>>,
) -> Gathered {
    let mut reading = match query.scope {
        Scope::Caller => of_caller(survey, query, terminals),
        _ => of_query(survey, query, terminals, remembered),
    };
    let caller = if survey.needs.contains(Needs::CALLER) {
        caller::identify(survey, &reading).map_err(Some)
    } else {
        Err(None)
    };
    let mut projects = Vec::new();
    if survey.needs.contains(Needs::CREWS) {
        projects = orchestrator::projects(survey.context, &mut reading);
        orchestrator::assign(survey.context, &projects, &mut reading);
    }
    lineage::name_parents(&mut reading.claims);
    match (&query.scope, &caller) {
        (Scope::Caller, Ok(identity)) => {
            reading.claims.retain(|claim| claim.key == identity.key);
            reading.claims.iter_mut().for_each(|claim| claim.notes.extend_from_slice(&identity.notes));
        }
        _ => reading.claims.retain(|claim| claim.hosting != Hosting::Unlisted),
    }
    // Where there are rows, their notes say this. It matters most where the answer is who is not here.
    if (matches!(query.scope, Scope::Peers(..)) || reading.claims.is_empty())
        && let Some(reason) = survey.sandbox()
    {
        let cause = format!("{reason}, so sessions that keep no record are missing");
        reading.warnings.push(Warning::new(Path::new("the process table"), cause));
    }
    Gathered { reading, projects, caller }
}

fn of_query(
    survey: &mut Survey,
    query: &Query,
    terminals: Reading,
    remembered: Option<&mut Vec<Claim>>,
) -> Reading {
    // A terminal's row, and its parent's, depend on whichever agents run in the terminals.
    let is_wanted = |driver: &&dyn Driver| !terminals.claims.is_empty() || query.admits(driver.name());
    let (wanted, others): (Vec<_>, Vec<_>) = survey.drivers().partition(is_wanted);
    let mut reading = read(survey, &wanted);
    if !others.is_empty() && survey.needs.intersects(Needs::CALLER | Needs::PARENTS) {
        // The other agents matter only as the caller's session, or as somebody's parent.
        let mut focus: HashSet<Pid> = survey.caller_lineage().collect();
        if survey.needs.contains(Needs::PARENTS) {
            focus.extend(reading.claims.iter().flat_map(|claim| survey.table.lineage(claim.pid).skip(1)));
        }
        reading.append(read_in_focus(survey, &others, focus.into_iter().collect()));
    }
    if let Some(remembered) = remembered {
        keep_unreadable(&mut reading, std::mem::take(remembered));
        remembered.clone_from(&reading.claims);
    }
    check(survey, query, reading, terminals)
}

/// Finds the caller's session, looking at as few others as it can.
fn of_caller(survey: &mut Survey, query: &Query, mut terminals: Reading) -> Reading {
    let mut focus: Vec<_> = survey.caller_lineage().collect();
    if caller::may_be_in(survey, &focus, &terminals.claims) {
        return of_query(survey, query, terminals, None);
    }
    terminals.claims.clear();
    let drivers: Vec<_> = survey.drivers().collect();
    let nearby = read_in_focus(survey, &drivers, focus.clone());
    // A variable may lead elsewhere, and that session's parent is among its own ancestors.
    let elsewhere: Vec<_> =
        nearby.claims.iter().filter_map(|claim| claim.pid).filter(|pid| !focus.contains(pid)).collect();
    if elsewhere.is_empty() || !survey.needs.contains(Needs::PARENTS) {
        return check(survey, query, nearby, terminals);
    }
    focus.extend(elsewhere.into_iter().flat_map(|pid| survey.table.lineage(Some(pid))));
    let wider = read_in_focus(survey, &drivers, focus);
    check(survey, query, wider, terminals)
}

fn read(survey: &Survey, drivers: &[&dyn Driver]) -> Reading {
    let mut reading = Reading::default();
    for driver in drivers {
        driver.read(survey, &mut reading);
        if survey.needs.contains(Needs::CALLER) && !survey.is_sandboxed() {
            let unrecorded = driver.unrecorded_caller(survey, &reading.claims);
            reading.claims.extend(unrecorded);
        }
    }
    reading
}

/// Only the sessions in these processes, and those that the caller's variables name.
fn read_in_focus(survey: &mut Survey, drivers: &[&dyn Driver], mut focus: Vec<Pid>) -> Reading {
    focus.sort_unstable();
    survey.focus = Some(focus);
    let mut reading = read(survey, drivers);
    let focus = survey.focus.take().unwrap_or_default();
    reading.claims.retain(|claim| {
        claim.pid.is_none_or(|pid| focus.binary_search(&pid).is_ok()) || caller::is_named(survey, claim)
    });
    reading
}

/// A session whose record can't be read just now is taken to be as it was.
fn keep_unreadable(reading: &mut Reading, remembered: Vec<Claim>) {
    let failures: HashSet<_> =
        reading.warnings.iter().filter(|warning| !warning.is_partial).map(|warning| &*warning.path).collect();
    if failures.is_empty() {
        return;
    }
    let found: HashSet<_> = reading.claims.iter().map(|claim| claim.key).collect();
    for claim in remembered {
        let is_unreadable =
            claim.record.as_ref().is_some_and(|path| path.ancestors().any(|path| failures.contains(path)));
        if is_unreadable && claim.seen().is_none() && !found.contains(&claim.key) {
            reading.claims.push(claim);
        }
    }
}

/// Probes the agents' sessions and the supervisor's terminals, and links each to what started it.
fn check(survey: &Survey, query: &Query, mut reading: Reading, terminals: Reading) -> Reading {
    let has_terminals = !terminals.claims.is_empty();
    reading.append(terminals);
    overlap::drop_copies(&mut reading.claims);
    probe::all(survey, query.stale_after, &mut reading.claims);
    if has_terminals || survey.needs.contains(Needs::PARENTS) {
        lineage::link(survey, &mut reading);
    }
    overlap::note_shared_ids(&mut reading.claims);
    reading
}
