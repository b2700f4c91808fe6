//! Decides which session the caller is in, from its ancestors and its variables.

use crate::base::text;
use crate::collect::claim::Claim;
use crate::os::Pid;
use crate::os::context::Context;
use crate::session::{Hosting, Key};

/// The `via` of an answer that no variable gave.
pub const ANCESTOR: &str = "ancestor";

/// A variable that an agent or supervisor sets for its children.
pub struct Variable {
    pub name: &'static str,
    /// Whether this value names this session.
    pub names: fn(&str, &Claim) -> bool,
}

impl Variable {
    pub const fn pid(name: &'static str) -> Self {
        Self { name, names: |pid, claim| claim.pid.is_some() && claim.pid == Pid::parse(pid) }
    }

    pub const fn id(name: &'static str) -> Self {
        Self { name, names: |id, claim| claim.has_id(id) }
    }
}

/// The variables of one agent or supervisor.
pub struct Family {
    pub name: &'static str,
    pub variables: &'static [Variable],
    pub is_supervisor: bool,
}

impl Family {
    /// Whether `variable`, as the caller has it, names `session`.
    fn names(&self, context: &Context, variable: &Variable, claim: &Claim) -> bool {
        (self.is_supervisor || claim.agent == self.name)
            && context.text_var(variable.name).is_some_and(|value| (variable.names)(value, claim))
    }

    pub fn may_name(&self, context: &Context, claim: &Claim) -> bool {
        self.variables.iter().any(|variable| self.names(context, variable, claim))
    }
}

pub struct Caller<'a> {
    pub context: &'a Context,
    /// The caller's process and those above it, nearest first.
    pub lineage: &'a [Pid],
    pub daemons: &'a [(Pid, &'static str)],
    pub families: &'a [Family],
}

pub struct Identity {
    pub key: Key,
    pub via: &'static str,
    /// Where a variable or the ancestry says otherwise.
    pub notes: Vec<String>,
}

/// The nearest agent above the caller.
struct Host<'a> {
    pid: Pid,
    /// Whose variables count. Others may be inherited from further up.
    family: Option<&'a Family>,
    claims: Vec<usize>,
}

/// What one variable says: the running sessions that it names.
struct Clue {
    variable: &'static str,
    claims: Vec<usize>,
}

/// The caller's session, or what was tried.
pub fn identify(claims: &[Claim], caller: &Caller<'_>) -> Result<Identity, String> {
    let host = nearest_host(claims, caller);
    let hosted = host.as_ref().map_or(&[][..], |host| &host.claims);
    if let &[index] = hosted
        && claims[index].hosting == Hosting::Unlisted
    {
        // It is known only by the variable that holds its pid.
        let variables = host.iter().flat_map(|host| host.family).flat_map(|family| family.variables);
        let pid = claims[index].pid.map(|pid| pid.to_string());
        let mut holders =
            variables.filter(|variable| caller.context.text_var(variable.name) == pid.as_deref());
        let via = holders.next().map_or(ANCESTOR, |variable| variable.name);
        return Ok(Identity { key: claims[index].key, via, notes: Vec::new() });
    }
    let families =
        host.as_ref().map_or_else(|| caller.families.iter().collect(), |host| Vec::from_iter(host.family));
    let clues: Vec<_> =
        families.iter().map(|family| (family, clues(claims, caller.context, family, hosted))).collect();

    // Without an ancestor to decide between agents, the one that started last is the innermost.
    let answers = clues.iter().filter_map(|(family, clues)| {
        let (index, via) = clues.iter().find_map(|clue| Some((only(&clue.claims)?, clue.variable)))?;
        Some((
            (!family.is_supervisor, claims[index].signals.found.map(|process| process.started)),
            index,
            via,
        ))
    });
    let by_variable = answers.max_by_key(|(rank, ..)| *rank).map(|(_, index, via)| (index, via));
    let is_subagent =
        |index: &usize| hosted.iter().any(|other| claims[*index].parent_key() == Some(claims[*other].key));
    let by_ancestry = only(&hosted.iter().copied().filter(|index| !is_subagent(index)).collect::<Vec<_>>());

    let clues = clues.iter().flat_map(|(_, clues)| clues);
    let Some((index, via)) = by_variable.or(by_ancestry.map(|index| (index, ANCESTOR))) else {
        return Err(tried(claims, host.as_ref(), &families, clues));
    };
    let mut notes: Vec<_> =
        clues.filter(|clue| !clue.claims.contains(&index)).map(|clue| describe(clue, claims)).collect();
    if let Some(host) = host.filter(|host| !host.claims.is_empty() && !host.claims.contains(&index)) {
        notes.push(format!("the nearest agent above, pid {}, is another session", host.pid));
    }
    Ok(Identity { key: claims[index].key, via, notes })
}

fn only(indexes: &[usize]) -> Option<usize> {
    if let &[index] = indexes { Some(index) } else { None }
}

fn positions(claims: &[Claim], test: impl Fn(&Claim) -> bool) -> Vec<usize> {
    claims.iter().enumerate().filter(|(_, claim)| test(claim)).map(|(index, _)| index).collect()
}

fn nearest_host<'a>(claims: &[Claim], caller: &Caller<'a>) -> Option<Host<'a>> {
    let family = |name: &str| caller.families.iter().find(|family| family.name == name);
    let is_wrapped_by =
        |claim: &Claim, pid| claim.supervision.as_ref().is_some_and(|by| by.wrapper == Some(pid));
    caller.lineage.iter().find_map(|&pid| {
        let hosted = positions(claims, |claim| {
            claim.is_verified() && (claim.pid == Some(pid) || is_wrapped_by(claim, pid))
        });
        let family = match hosted.first().map(|index| &claims[*index]) {
            Some(claim) if claim.hosting == Hosting::Terminal || claim.pid != Some(pid) => {
                caller.families.iter().find(|family| family.is_supervisor)
            }
            Some(claim) => family(&claim.agent),
            None => family(caller.daemons.iter().find(|(daemon, _)| *daemon == pid)?.1),
        };
        Some(Host { pid, family, claims: hosted })
    })
}

/// One clue for each of the family's variables that is set.
fn clues(claims: &[Claim], context: &Context, family: &Family, hosted: &[usize]) -> Vec<Clue> {
    let readings = family.variables.chunk_by(|a, b| a.name == b.name);
    let clue = |readings: &[Variable]| {
        // A looser reading of a variable applies only if the exact one matches no session at all.
        let matches = readings.iter().map(|variable| {
            positions(claims, |claim| {
                claim.hosting != Hosting::Unlisted && family.names(context, variable, claim)
            })
        });
        let mut named = matches.into_iter().find(|named| !named.is_empty()).unwrap_or_default();
        named.retain(|index| claims[*index].is_running());
        if named.iter().any(|index| hosted.contains(index)) {
            named.retain(|index| hosted.contains(index));
        }
        Clue { variable: readings[0].name, claims: named }
    };
    readings.filter(|readings| context.var(readings[0].name).is_some()).map(clue).collect()
}

fn describe(clue: &Clue, claims: &[Claim]) -> String {
    let named = match clue.claims[..] {
        [] => "no running session".to_owned(),
        [index] => format!(
            "another session ({})",
            text::clamp(&claims[index].name().unwrap_or_else(|| claims[index].key.to_string()), 40)
        ),
        _ => format!("{} sessions", clue.claims.len()),
    };
    format!("{} names {named}", clue.variable)
}

fn tried<'a>(
    claims: &[Claim],
    host: Option<&Host<'_>>,
    families: &[&Family],
    clues: impl Iterator<Item = &'a Clue>,
) -> String {
    let mut steps = vec![host.map_or_else(
        || "no ancestor process is an agent".to_owned(),
        |host| format!("the nearest agent above, pid {}, has {} sessions", host.pid, host.claims.len()),
    )];
    steps.extend(clues.map(|clue| describe(clue, claims)));
    let mut variables: Vec<_> =
        families.iter().flat_map(|family| family.variables).map(|variable| variable.name).collect();
    variables.dedup();
    if steps.len() == 1 && !variables.is_empty() {
        steps.push(format!("none of these is set: {}", variables.join(", ")));
    }
    format!("not inside an agent session: {}", steps.join("; "))
}
