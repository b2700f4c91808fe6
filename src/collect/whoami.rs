//! Decides which session the caller is in, from its ancestors and its variables.

use crate::base::text;
use crate::os::Pid;
use crate::os::context::Context;
use crate::session::Session;

/// The `via` of an answer that no variable gave.
const ANCESTOR: &str = "ancestor";

/// A variable that an agent or supervisor sets for its children.
pub struct Variable {
    pub name: &'static str,
    /// Whether this value names this session.
    pub names: fn(&str, &Session) -> bool,
}

impl Variable {
    pub const fn pid(name: &'static str) -> Self {
        Self { name, names: |pid, session| session.pid.is_some() && session.pid == Pid::parse(pid) }
    }

    pub const fn id(name: &'static str) -> Self {
        Self { name, names: |id, session| session.has_id(id) }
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
    fn names(&self, context: &Context, variable: &Variable, session: &Session) -> bool {
        (self.is_supervisor || session.agent == self.name)
            && context.text_var(variable.name).is_some_and(|value| (variable.names)(value, session))
    }

    pub fn may_name(&self, context: &Context, session: &Session) -> bool {
        self.variables.iter().any(|variable| self.names(context, variable, session))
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
    /// The session's place among those given.
    pub index: usize,
    pub via: &'static str,
    /// Where a variable or the ancestry says otherwise.
    pub notes: Vec<String>,
}

/// The nearest agent above the caller.
struct Host<'a> {
    pid: Pid,
    /// Whose variables count. Others may be inherited from further up.
    family: Option<&'a Family>,
    sessions: Vec<usize>,
}

/// What one variable says: the running sessions that it names.
struct Clue {
    variable: &'static str,
    sessions: Vec<usize>,
}

/// The caller's session, or what was tried.
pub fn identify(sessions: &[Session], caller: &Caller<'_>) -> Result<Identity, String> {
    let host = nearest_host(sessions, caller);
    let hosted = host.as_ref().map_or(&[][..], |host| &host.sessions);
    if let &[index] = hosted
        && sessions[index].unlisted
    {
        return Ok(Identity { index, via: sessions[index].via.unwrap_or(ANCESTOR), notes: Vec::new() });
    }
    let families =
        host.as_ref().map_or_else(|| caller.families.iter().collect(), |host| Vec::from_iter(host.family));
    let clues: Vec<_> =
        families.iter().map(|family| (family, clues(sessions, caller.context, family, hosted))).collect();

    // Without an ancestor to decide between agents, the one that started last is the innermost.
    let answers = clues.iter().filter_map(|(family, clues)| {
        let (index, via) = clues.iter().find_map(|clue| Some((only(&clue.sessions)?, clue.variable)))?;
        Some((
            (!family.is_supervisor, sessions[index].process_info.map(|process| process.started)),
            index,
            via,
        ))
    });
    let by_variable = answers.max_by_key(|(rank, ..)| *rank).map(|(_, index, via)| (index, via));
    let is_subagent =
        |index: &usize| hosted.iter().any(|other| sessions[*index].parent_key == Some(sessions[*other].key));
    let by_ancestry = only(&hosted.iter().copied().filter(|index| !is_subagent(index)).collect::<Vec<_>>());

    let clues = clues.iter().flat_map(|(_, clues)| clues);
    let Some((index, via)) = by_variable.or(by_ancestry.map(|index| (index, ANCESTOR))) else {
        return Err(tried(sessions, host.as_ref(), &families, clues));
    };
    let mut notes: Vec<_> =
        clues.filter(|clue| !clue.sessions.contains(&index)).map(|clue| describe(clue, sessions)).collect();
    if let Some(host) = host.filter(|host| !host.sessions.is_empty() && !host.sessions.contains(&index)) {
        notes.push(format!("the nearest agent above, pid {}, is another session", host.pid));
    }
    Ok(Identity { index, via, notes })
}

fn only(indexes: &[usize]) -> Option<usize> {
    if let &[index] = indexes { Some(index) } else { None }
}

fn positions(sessions: &[Session], test: impl Fn(&Session) -> bool) -> Vec<usize> {
    sessions.iter().enumerate().filter(|(_, session)| test(session)).map(|(index, _)| index).collect()
}

fn nearest_host<'a>(sessions: &[Session], caller: &Caller<'a>) -> Option<Host<'a>> {
    let family = |name: &str| caller.families.iter().find(|family| family.name == name);
    let is_wrapped_by =
        |session: &Session, pid| session.supervision.as_ref().is_some_and(|by| by.wrapper == Some(pid));
    caller.lineage.iter().find_map(|&pid| {
        let hosted = positions(sessions, |session| {
            session.is_verified() && (session.pid == Some(pid) || is_wrapped_by(session, pid))
        });
        let family = match hosted.first().map(|index| &sessions[*index]) {
            Some(session) if session.is_terminal || session.pid != Some(pid) => {
                caller.families.iter().find(|family| family.is_supervisor)
            }
            Some(session) => family(&session.agent),
            None => family(caller.daemons.iter().find(|(daemon, _)| *daemon == pid)?.1),
        };
        Some(Host { pid, family, sessions: hosted })
    })
}

/// One clue for each of the family's variables that is set.
fn clues(sessions: &[Session], context: &Context, family: &Family, hosted: &[usize]) -> Vec<Clue> {
    let readings = family.variables.chunk_by(|a, b| a.name == b.name);
    let clue = |readings: &[Variable]| {
        // A looser reading of a variable applies only if the exact one matches no session at all.
        let matches = readings.iter().map(|variable| {
            positions(sessions, |session| !session.unlisted && family.names(context, variable, session))
        });
        let mut named = matches.into_iter().find(|named| !named.is_empty()).unwrap_or_default();
        named.retain(|index| sessions[*index].is_running());
        if named.iter().any(|index| hosted.contains(index)) {
            named.retain(|index| hosted.contains(index));
        }
        Clue { variable: readings[0].name, sessions: named }
    };
    readings.filter(|readings| context.var(readings[0].name).is_some()).map(clue).collect()
}

fn describe(clue: &Clue, sessions: &[Session]) -> String {
    let named = match clue.sessions[..] {
        [] => "no running session".to_owned(),
        [index] => format!("another session ({})", text::clamp(&sessions[index].label(), 40)),
        _ => format!("{} sessions", clue.sessions.len()),
    };
    format!("{} names {named}", clue.variable)
}

fn tried<'a>(
    sessions: &[Session],
    host: Option<&Host<'_>>,
    families: &[&Family],
    clues: impl Iterator<Item = &'a Clue>,
) -> String {
    let mut steps = vec![host.map_or_else(
        || "no ancestor process is an agent".to_owned(),
        |host| format!("the nearest agent above, pid {}, has {} sessions", host.pid, host.sessions.len()),
    )];
    steps.extend(clues.map(|clue| describe(clue, sessions)));
    let mut variables: Vec<_> =
        families.iter().flat_map(|family| family.variables).map(|variable| variable.name).collect();
    variables.dedup();
    if steps.len() == 1 && !variables.is_empty() {
        steps.push(format!("none of these is set: {}", variables.join(", ")));
    }
    format!("not inside an agent session: {}", steps.join("; "))
}
