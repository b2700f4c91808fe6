//! Decides which session a process is in, from its ancestors and its variables. Does no I/O.

mod nearest_agent;
#[cfg(test)]
mod tests;
mod variables;

use self::nearest_agent::NearestAgent;
use self::variables::{SetMatches, VariableMatch};
use crate::discover::{SessionReport, VariableSet};
use crate::os::Pid;
use crate::os::context::Context;
use crate::session::{Hosting, Key};

/// The value of the `via` column if no variable gave the answer.
pub const VIA_ANCESTOR: &str = "ancestor";

/// Everything that may tell which session has started a process.
pub struct ProcessOrigin<'a> {
    /// Holds the values of the variables.
    pub context: &'a Context,
    /// The process and those above it, nearest first.
    pub lineage: &'a [Pid],
    /// The processes that serve many sessions, each with its agent.
    pub daemons: &'a [(Pid, &'static str)],
    /// The variables to consult.
    pub variable_sets: &'a [VariableSet],
}

pub struct ChosenSession {
    pub key: Key,
    /// The variable that named the session, or [`VIA_ANCESTOR`].
    pub via: &'static str,
    /// A note for each variable or ancestor that points to another session.
    pub conflicts: Vec<String>,
}

/// Chooses the session that a process is in. A variable that names one session wins over the
/// ancestors. The error says what was tried.
pub fn choose_session(
    reports: &[SessionReport],
    origin: &ProcessOrigin<'_>,
) -> Result<ChosenSession, String> {
    let agent = origin
        .lineage
        .iter()
        .find_map(|&pid| NearestAgent::at(pid, reports, origin.daemons, origin.variable_sets));
    if let Some(agent) = &agent
        && let [index] = agent.sessions[..]
        && reports[index].local.hosting == Hosting::Unlisted
    {
        return Ok(choose_unlisted(&reports[index], agent, origin.context));
    }

    let clues = Clues::gather(reports, origin, agent);
    if let Some(found) = clues.best_variable() {
        return Ok(clues.choose(found.sessions[0], found.variable));
    }
    if let Some(agent) = &clues.agent
        && let Some(index) = agent.only_candidate(reports)
    {
        return Ok(clues.choose(index, VIA_ANCESTOR));
    }
    Err(clues.explain_failure())
}

/// An unlisted session is known only by the variable that holds its pid.
fn choose_unlisted(
    report: &SessionReport,
    agent: &NearestAgent<'_>,
    context: &Context,
) -> ChosenSession {
    let pid = report.pid.map(|pid| pid.to_string());
    let variables = agent.variable_set.iter().flat_map(|set| set.variables);
    let pid_variable = variables
        .map(|variable| variable.name)
        .find(|name| context.text_var(name) == pid.as_deref());
    ChosenSession {
        key: report.key,
        via: pid_variable.unwrap_or(VIA_ANCESTOR),
        conflicts: Vec::new(),
    }
}

/// The sessions that a process's ancestors and variables point to.
struct Clues<'a> {
    reports: &'a [SessionReport],
    agent: Option<NearestAgent<'a>>,
    /// Only the nearest agent's variables, or without such an agent those of all.
    sets: Vec<SetMatches<'a>>,
}

impl<'a> Clues<'a> {
    fn gather(
        reports: &'a [SessionReport],
        origin: &ProcessOrigin<'a>,
        agent: Option<NearestAgent<'a>>,
    ) -> Self {
        let context = origin.context;
        let mut sets = Vec::new();
        match &agent {
            Some(agent) => {
                if let Some(set) = agent.variable_set {
                    sets.push(SetMatches::find(set, context, reports, &agent.sessions));
                }
            }
            None => {
                for set in origin.variable_sets {
                    sets.push(SetMatches::find(set, context, reports, &[]));
                }
            }
        }
        Self {
            reports,
            agent,
            sets,
        }
    }

    /// The variable that names the innermost session, and no other. An agent is further inside
    /// than a supervisor, and of two agents the one that started last is.
    fn best_variable(&self) -> Option<&VariableMatch> {
        let mut candidates = Vec::new();
        for matches in &self.sets {
            if let Some(found) = matches.first_unambiguous() {
                let is_agent = !matches.set.is_supervisor;
                let process = self.reports[found.sessions[0]].verified_process;
                let started = process.map(|process| process.started);
                candidates.push(((is_agent, started), found));
            }
        }
        let (_, found) = candidates.into_iter().max_by_key(|(depth, _)| *depth)?;
        Some(found)
    }

    fn variable_matches(&self) -> impl Iterator<Item = &VariableMatch> {
        self.sets.iter().flat_map(|set| &set.matches)
    }

    fn choose(&self, index: usize, via: &'static str) -> ChosenSession {
        let mut conflicts = Vec::new();
        for found in self.variable_matches() {
            if !found.sessions.contains(&index) {
                conflicts.push(found.describe(self.reports));
            }
        }
        if let Some(agent) = &self.agent
            && !agent.sessions.is_empty()
            && !agent.sessions.contains(&index)
        {
            let pid = agent.pid;
            conflicts.push(format!(
                "the nearest agent above, pid {pid}, is another session"
            ));
        }
        ChosenSession {
            key: self.reports[index].key,
            via,
            conflicts,
        }
    }

    fn explain_failure(&self) -> String {
        let about_ancestors = match &self.agent {
            Some(agent) => format!(
                "the nearest agent above, pid {}, has {} sessions",
                agent.pid,
                agent.sessions.len()
            ),
            None => "no ancestor process is an agent".to_owned(),
        };
        let mut reasons = vec![about_ancestors];
        for found in self.variable_matches() {
            reasons.push(found.describe(self.reports));
        }
        let is_any_set = self.variable_matches().next().is_some();
        let names = self.variable_names();
        if !is_any_set && !names.is_empty() {
            reasons.push(format!("none of these is set: {}", names.join(", ")));
        }
        format!("not inside an agent session: {}", reasons.join("; "))
    }

    /// The names of all variables that were consulted.
    fn variable_names(&self) -> Vec<&'static str> {
        let variables = self.sets.iter().flat_map(|matches| matches.set.variables);
        let mut names: Vec<_> = variables.map(|variable| variable.name).collect();
        names.dedup();
        names
    }
}
