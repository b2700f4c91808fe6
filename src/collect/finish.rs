//! Makes a session of a claim that has been checked.

use std::sync::Arc;

use jiff::Timestamp;

use super::claim::{Claim, Trail};
use super::place::Atlas;
use super::survey::Survey;
use super::whoami::Identity;
use crate::session::{Freshness, Health, Hosting, Local, Needs, Seconds, Session, Status};

/// The sessions, and for each where its activity is to be had.
pub fn all(
    survey: &Survey,
    atlas: &mut Atlas,
    claims: Vec<Claim>,
    caller: Option<&Identity>,
) -> (Vec<Session>, Vec<Trail>) {
    if survey.needs.contains(Needs::PLACE) {
        atlas.explore(claims.iter().filter_map(|claim| claim.cwd.as_deref()));
    }
    let mut trails = Vec::with_capacity(claims.len());
    let finish = |mut claim: Claim| {
        trails.push(std::mem::take(&mut claim.trail));
        let mut session = session(claim, survey.now);
        if survey.needs.contains(Needs::PLACE) {
            locate(&mut session, atlas);
        }
        if let Some(identity) = caller.filter(|identity| identity.key == session.key) {
            session.is_self = true;
            session.via = Some(identity.via.into());
        }
        session
    };
    // Collected so, the sessions take over the claims' memory.
    (claims.into_iter().map(finish).collect(), trails)
}

fn session(mut claim: Claim, now: Timestamp) -> Session {
    let signals = claim.signals;
    let health = signals.health();
    let status = if health == Health::Dead { Status::Unknown } else { claim.status };
    let since = claim.status_updated_at.filter(|_| status != Status::Unknown);
    let terminal =
        signals.found.filter(|_| claim.hosting != Hosting::Daemon).and_then(|found| found.terminal);
    Session {
        key: claim.key,
        name: claim.title.take().or_else(|| claim.name()),
        agent: claim.agent,
        id: claim.id,
        pid: claim.pid,
        parent: claim.parent.map(Arc::from),
        status,
        status_age: since.map(|since| Seconds(now.duration_since(since).as_secs().max(0))),
        waiting_for: claim.waiting_for.filter(|_| status == Status::Waiting),
        reported_status: claim.reported_status,
        inferred: claim.inferred,
        note: (!claim.notes.is_empty()).then(|| claim.notes.join("; ")),
        health,
        process: signals.process,
        socket: signals.socket,
        socket_mode: signals.socket_mode,
        freshness: signals.freshness,
        started_at: claim.started_at,
        updated_at: claim.updated_at,
        status_updated_at: claim.status_updated_at,
        observed_at: Some(now),
        cwd: claim.cwd,
        tty: claim.tty.or_else(|| terminal.map(|terminal| terminal.to_string())),
        tmux: claim.tmux,
        address: claim.address,
        kind: claim.kind,
        entrypoint: claim.entrypoint,
        version: claim.version,
        peer_protocol: claim.peer_protocol,
        name_source: claim.name_source,
        proc_start: claim.proc_start,
        uid: claim.uid,
        record: claim.record,
        supervision: claim.supervision,
        local: Local {
            hosting: claim.hosting,
            has_lapsed: claim.heartbeat.is_some() && signals.freshness == Freshness::Stale,
            last_turn: claim.last_turn,
            ..Local::default()
        },
        ..Session::default()
    }
}

fn locate(session: &mut Session, atlas: &mut Atlas) {
    session.local.place = session.cwd.as_deref().map(|cwd| atlas.place(cwd));
    let assigned = session.supervision.as_ref().and_then(|by| by.project.clone());
    session.project = assigned.or_else(|| session.local.place.as_ref()?.project.clone());
}
