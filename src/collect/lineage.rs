//! Links each session to the session that started it, or to the terminal that it runs in.

use foldhash::{HashMap, HashMapExt, HashSet, HashSetExt};

use super::claim::Claim;
use super::reading::Reading;
use super::survey::Survey;
use crate::base::parallel;
use crate::os::Pid;
use crate::session::{Hosting, Key, Parent};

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
    let claims = &mut reading.claims;
    let terminals: HashMap<Pid, usize> = (claims.iter().enumerate())
        .filter(|(_, claim)| claim.hosting == Hosting::Terminal && claim.is_verified())
        .filter_map(|(index, terminal)| Some((terminal.pid?, index)))
        .collect();
    let indexes: Vec<usize> = (0..claims.len()).filter(|index| has_ancestry(&claims[*index])).collect();
    let found = parallel::filter_map(&indexes, 32, |&index| {
        let claim = &claims[index];
        let terminal_at = |pid: Pid| terminals.get(&pid).copied().map(Landmark::Terminal);
        let mut above = survey.table.lineage(claim.signals.found?.parent);
        // A wrapper may have replaced itself with the agent.
        let landmark = terminal_at(claim.pid?)
            .or_else(|| above.find_map(|pid| landmarks.get(&pid).copied().or_else(|| terminal_at(pid))))?;
        Some((index, landmark))
    });

    let mut occupied = HashSet::new();
    for (index, landmark) in found {
        match landmark {
            Landmark::Agent(key) => {
                claims[index].parent = Some(Box::new(Parent { key: Some(key), ..Parent::default() }))
            }
            // The supervisor knows more of such a session than its process tells.
            Landmark::Terminal(terminal) if is_process_only(survey, &claims[index], &claims[terminal]) => {
                occupied.insert(claims[index].key);
            }
            Landmark::Terminal(terminal) => {
                claims[index].supervision = claims[terminal].supervision.clone();
                claims[index].parent = claims[terminal].parent.clone();
                if claims[index].hosting != Hosting::Unlisted {
                    occupied.insert(claims[terminal].key);
                }
            }
            Landmark::Barrier => {}
        }
    }
    claims.retain(|claim| !occupied.contains(&claim.key));
    link_terminals(claims);
}

fn is_process_only(survey: &Survey, claim: &Claim, terminal: &Claim) -> bool {
    claim.agent == terminal.agent
        && survey.driver(&claim.agent).is_some_and(|driver| driver.statuses().is_empty())
}

fn has_ancestry(claim: &Claim) -> bool {
    matches!(claim.hosting, Hosting::Own | Hosting::Unlisted) && claim.parent.is_none()
}

fn landmarks(reading: &Reading) -> HashMap<Pid, Landmark> {
    let mut landmarks = HashMap::with_capacity(reading.claims.len());
    landmarks.extend(reading.daemons.iter().map(|(pid, _)| (*pid, Landmark::Barrier)));
    let is_agent =
        |claim: &&Claim| claim.is_verified() && claim.hosting != Hosting::Terminal && claim.parent.is_none();
    for claim in reading.claims.iter().filter(is_agent) {
        let Some(pid) = claim.pid else { continue };
        let landmark =
            if claim.hosting == Hosting::Unlisted { Landmark::Barrier } else { Landmark::Agent(claim.key) };
        landmarks.entry(pid).and_modify(|shared| *shared = Landmark::Barrier).or_insert(landmark);
    }
    landmarks
}

/// A supervisor names a parent by its own id for it, which may now be part of an agent's row.
fn link_terminals(claims: &mut [Claim]) {
    let listed = claims.iter().filter(|claim| claim.hosting != Hosting::Unlisted);
    let rows: HashMap<String, Key> =
        listed.filter_map(|claim| Some((claim.supervision.as_ref()?.id.clone()?, claim.key))).collect();
    for claim in claims.iter_mut().filter(|claim| claim.supervision.is_some()) {
        let Some(Parent { id: Some(id), key, .. }) = claim.parent.as_deref_mut() else { continue };
        *key = rows.get(id).copied();
        if key.is_none() {
            claim.add_note("its parent has ended");
        }
    }
}

/// Copies each parent's id and name from its row. A parent without one stays as the source has it.
pub fn name_parents(claims: &mut [Claim]) {
    let wanted: HashSet<Key> = claims.iter().filter_map(Claim::parent_key).collect();
    let parents: HashMap<_, _> = (claims.iter().filter(|claim| wanted.contains(&claim.key)))
        .map(|claim| (claim.key, Parent { id: claim.id.clone(), name: claim.name(), key: Some(claim.key) }))
        .collect();
    for claim in claims {
        if let Some(parent) = claim.parent_key().and_then(|key| parents.get(&key)) {
            claim.parent = Some(Box::new(parent.clone()));
        }
    }
}
