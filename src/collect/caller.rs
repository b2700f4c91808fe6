//! Finds the caller's session, looking at as few others as it can.

use super::{Listing, Request, read};
use crate::collect::agent::Survey;
use crate::collect::supervisor::wolfpack;
use crate::collect::whoami::{self, Caller, Family, Identity};
use crate::os::context::Context;
use crate::session::{Needs, Reading, Session};

impl<'a> Listing<'a> {
    /// Just the caller's session, found without probing the others; else no session and what was tried.
    pub fn of_caller(context: &'a Context, request: Request) -> (Self, Option<String>) {
        let request = Request { needs: request.needs | Needs::CALLER, ..request };
        let mut survey = Survey::new(context);
        let terminals = wolfpack::read(&survey);
        let mut focus: Vec<_> = survey.lineage(context.pid).collect();
        // A terminal's row, and its parent's, depend on agents that need not be above the caller.
        let in_terminal = terminals.sessions.iter().any(|terminal| {
            terminal.pid.is_some_and(|pid| focus.contains(&pid))
                || wolfpack::FAMILY.may_name(context, terminal)
        });
        survey.focus = (!in_terminal).then(|| focus.clone());
        let mut reading = read(&survey, request, terminals.clone());
        let mut identity = identify(&survey, &reading);

        let pid = identity.as_ref().ok().and_then(|identity| reading.sessions[identity.index].pid);
        if !in_terminal
            && request.needs.contains(Needs::PARENTS)
            && pid.is_some_and(|pid| !focus.contains(&pid))
        {
            // A variable led elsewhere, and that session's parent is among its own ancestors.
            focus.extend(survey.lineage(pid));
            survey.focus = Some(focus);
            reading = read(&survey, request, terminals);
            identity = identify(&survey, &reading);
        }

        if let Ok(identity) = &identity {
            let session = &mut reading.sessions[identity.index];
            (session.is_self, session.via) = (true, Some(identity.via));
            session.notes.extend_from_slice(&identity.notes);
        }
        let mut listing = Self::place(survey, request.needs, reading);
        listing.sessions.retain(|session| session.is_self);
        (listing, identity.err())
    }
}

/// If the survey has a focus, drops the sessions that can't be the caller's before they are probed.
pub fn keep_in_focus(survey: &Survey, sessions: &mut Vec<Session>, terminals: &mut Vec<Session>) {
    let Some(focus) = &survey.focus else { return };
    let families = families(survey);
    sessions.retain(|session| {
        session.pid.is_none_or(|pid| focus.contains(&pid))
            || families.iter().any(|family| family.may_name(survey.context, session))
    });
    terminals.retain(|terminal| terminal.pid.is_some_and(|pid| focus.contains(&pid)));
}

fn families(survey: &Survey) -> Vec<Family> {
    let agents = survey.drivers.iter().map(|driver| Family {
        name: driver.name(),
        variables: driver.variables(),
        is_supervisor: false,
    });
    agents.chain([wolfpack::FAMILY]).collect()
}

pub fn identify(survey: &Survey, reading: &Reading) -> Result<Identity, String> {
    let lineage: Vec<_> = survey.lineage(survey.context.pid).collect();
    let caller = Caller {
        context: survey.context,
        lineage: &lineage,
        daemons: &reading.daemons,
        families: &families(survey),
    };
    whoami::identify(&reading.sessions, &caller)
}
