//! Links each session to the session that started it, or to the terminal that it runs in.

use std::collections::{HashMap, HashSet};

use crate::base::parallel;
use crate::collect::agent::Survey;
use crate::os::Pid;
use crate::session::{Key, Reading, Session};

/// What a walk up the process tree may end at.
#[derive(Clone, Copy)]
enum Landmark {
    Agent(Key),
    Terminal(usize),
    /// A process that hosts several sessions, or an unknown one: nothing can be said.
    Barrier,
}

pub fn link(survey: &Survey, reading: &mut Reading) {
    let landmarks = landmarks(reading);
    let sessions = &mut reading.sessions;
    let terminals: HashMap<Pid, usize> = (sessions.iter().enumerate())
        .filter(|(_, session)| session.is_terminal && session.is_verified())
        .filter_map(|(index, terminal)| Some((terminal.pid?, index)))
        .collect();
    let indexes: Vec<usize> = (0..sessions.len()).filter(|index| has_ancestry(&sessions[*index])).collect();
    let found = parallel::filter_map(&indexes, 32, |&index| {
        let session = &sessions[index];
        let terminal_at = |pid: Pid| terminals.get(&pid).copied().map(Landmark::Terminal);
        let mut above = survey.lineage(session.process_info?.parent);
        // A wrapper may have replaced itself with the agent.
        let landmark = terminal_at(session.pid?)
            .or_else(|| above.find_map(|pid| landmarks.get(&pid).copied().or_else(|| terminal_at(pid))))?;
        Some((index, landmark))
    });

    let mut occupied = HashSet::new();
    for (index, landmark) in found {
        match landmark {
            Landmark::Agent(parent) => sessions[index].parent_key = Some(parent),
            Landmark::Terminal(terminal) => {
                let Session { key, supervision, parent, parent_name, .. } = sessions[terminal].clone();
                let session = &mut sessions[index];
                (session.supervision, session.parent, session.parent_name) =
                    (supervision, parent, parent_name);
                occupied.extend((!session.unlisted).then_some(key));
            }
            Landmark::Barrier => {}
        }
    }
    sessions.retain(|session| !occupied.contains(&session.key));
    link_terminals(sessions);
}

fn has_ancestry(session: &Session) -> bool {
    !session.is_terminal && !session.in_daemon && session.parent.is_none()
}

fn landmarks(reading: &Reading) -> HashMap<Pid, Landmark> {
    let mut landmarks = HashMap::with_capacity(reading.sessions.len());
    landmarks.extend(reading.daemons.iter().map(|(pid, _)| (*pid, Landmark::Barrier)));
    let agents = reading
        .sessions
        .iter()
        .filter(|session| session.is_verified() && !session.is_terminal && session.parent.is_none());
    for (pid, session) in agents.filter_map(|session| Some((session.pid?, session))) {
        let landmark = if session.unlisted { Landmark::Barrier } else { Landmark::Agent(session.key) };
        landmarks.entry(pid).and_modify(|shared| *shared = Landmark::Barrier).or_insert(landmark);
    }
    landmarks
}

/// A supervisor names a parent by its own id for it, which may now be part of an agent's row.
fn link_terminals(sessions: &mut [Session]) {
    let supervised = sessions.iter().filter(|session| !session.unlisted);
    let rows: HashMap<String, Key> = supervised
        .filter_map(|session| Some((session.supervision.as_ref()?.id.clone()?, session.key)))
        .collect();
    for session in sessions.iter_mut().filter(|session| session.supervision.is_some()) {
        let Some(parent) = &session.parent else { continue };
        session.parent_key = rows.get(parent).copied();
        if session.parent_key.is_none() {
            session.add_note("its parent has ended");
        }
    }
}

/// Copies each parent's id and name from its row. A parent without one stays as the source has it.
pub fn name_parents(sessions: &mut [Session]) {
    let wanted: HashSet<Key> = sessions.iter().filter_map(|session| session.parent_key).collect();
    let parents: HashMap<_, _> = (sessions.iter().filter(|session| wanted.contains(&session.key)))
        .map(|parent| (parent.key, (parent.id.clone(), parent.name().map(String::from))))
        .collect();
    for session in sessions {
        if let Some(parent) = session.parent_key.and_then(|key| parents.get(&key)) {
            (session.parent, session.parent_name) = parent.clone();
        }
    }
}
