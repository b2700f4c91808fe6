//! Decides which session the caller is in, from its ancestors and its variables.

use crate::base::text;
use crate::discover::{Holds, SessionReport, Variable, VariableSet};
use crate::os::Pid;
use crate::os::context::Context;
use crate::session::{Hosting, Key, Status};

/// The `via` of an answer that no variable gave.
pub const ANCESTOR: &str = "ancestor";

pub struct Caller<'a> {
    pub context: &'a Context,
    /// The caller's process and those above it, nearest first.
    pub lineage: &'a [Pid],
    pub daemons: &'a [(Pid, &'static str)],
    pub sets: &'a [VariableSet],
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
    set: Option<&'a VariableSet>,
    reports: Vec<usize>,
}

/// What one variable says: the running sessions that it names.
struct VariableMatch {
    variable: &'static str,
    reports: Vec<usize>,
}

/// The caller's session, or what was tried.
pub fn identify(reports: &[SessionReport], caller: &Caller<'_>) -> Result<Identity, String> {
    let host = nearest_host(reports, caller);
    let hosted = host.as_ref().map_or(&[][..], |host| &host.reports);
    if let &[index] = hosted
        && reports[index].local.hosting == Hosting::Unlisted
    {
        // An unlisted session is known only by the variable that holds its pid.
        let variables = host
            .iter()
            .flat_map(|host| host.set)
            .flat_map(|set| set.variables);
        let pid = reports[index].pid.map(|pid| pid.to_string());
        let mut holders =
            variables.filter(|variable| caller.context.text_var(variable.name) == pid.as_deref());
        let via = holders.next().map_or(ANCESTOR, |variable| variable.name);
        return Ok(Identity {
            key: reports[index].key,
            via,
            notes: Vec::new(),
        });
    }
    let sets = host.as_ref().map_or_else(
        || caller.sets.iter().collect(),
        |host| Vec::from_iter(host.set),
    );
    let matches: Vec<_> = sets
        .iter()
        .map(|set| (set, matches_of(reports, caller.context, set, hosted)))
        .collect();

    // Without an ancestor to decide between agents, the one that started last is the innermost.
    let answers = matches.iter().filter_map(|(set, matches)| {
        let (index, via) = matches
            .iter()
            .find_map(|found| Some((only(&found.reports)?, found.variable)))?;
        Some((
            (
                !set.is_supervisor,
                reports[index].found.map(|process| process.started),
            ),
            index,
            via,
        ))
    });
    let by_variable = answers
        .max_by_key(|(rank, ..)| *rank)
        .map(|(_, index, via)| (index, via));
    let is_subagent = |index: &usize| {
        hosted
            .iter()
            .any(|other| reports[*index].parent_key() == Some(reports[*other].key))
    };
    let own: Vec<_> = hosted
        .iter()
        .copied()
        .filter(|index| !is_subagent(index))
        .collect();
    // Of the sessions in a server that names none, only one that is at work can have started the caller.
    let names_none = sets
        .iter()
        .flat_map(|set| set.variables)
        .all(|variable| variable.holds != Holds::Id);
    let is_served_and_busy = |index: &usize| {
        names_none
            && reports[*index].local.hosting == Hosting::Daemon
            && reports[*index].status == Status::Busy
    };
    let by_ancestry = only(&own).or_else(|| {
        only(
            &own.iter()
                .copied()
                .filter(is_served_and_busy)
                .collect::<Vec<_>>(),
        )
    });

    let matches = matches.iter().flat_map(|(_, matches)| matches);
    let Some((index, via)) = by_variable.or(by_ancestry.map(|index| (index, ANCESTOR))) else {
        return Err(tried(reports, host.as_ref(), &sets, matches));
    };
    let mut notes: Vec<_> = matches
        .filter(|found| !found.reports.contains(&index))
        .map(|found| describe(found, reports))
        .collect();
    if let Some(host) =
        host.filter(|host| !host.reports.is_empty() && !host.reports.contains(&index))
    {
        notes.push(format!(
            "the nearest agent above, pid {}, is another session",
            host.pid
        ));
    }
    Ok(Identity {
        key: reports[index].key,
        via,
        notes,
    })
}

fn only(indexes: &[usize]) -> Option<usize> {
    if let &[index] = indexes {
        Some(index)
    } else {
        None
    }
}

fn positions(reports: &[SessionReport], test: impl Fn(&SessionReport) -> bool) -> Vec<usize> {
    reports
        .iter()
        .enumerate()
        .filter(|(_, report)| test(report))
        .map(|(index, _)| index)
        .collect()
}

fn nearest_host<'a>(reports: &[SessionReport], caller: &Caller<'a>) -> Option<Host<'a>> {
    let set = |name: &str| caller.sets.iter().find(|set| set.name == name);
    let is_wrapped_by = |report: &SessionReport, pid| {
        report
            .supervision
            .as_ref()
            .is_some_and(|by| by.wrapper == Some(pid))
    };
    caller.lineage.iter().find_map(|&pid| {
        let hosted = positions(reports, |report| {
            report.is_verified() && (report.pid == Some(pid) || is_wrapped_by(report, pid))
        });
        let set = match hosted.first().map(|index| &reports[*index]) {
            Some(report)
                if report.local.hosting == Hosting::Terminal || report.pid != Some(pid) =>
            {
                caller.sets.iter().find(|set| set.is_supervisor)
            }
            Some(report) => set(&report.agent),
            None => set(caller.daemons.iter().find(|(daemon, _)| *daemon == pid)?.1),
        };
        Some(Host {
            pid,
            set,
            reports: hosted,
        })
    })
}

/// What each of the set's variables says, if the caller has it.
fn matches_of(
    reports: &[SessionReport],
    context: &Context,
    set: &VariableSet,
    hosted: &[usize],
) -> Vec<VariableMatch> {
    let readings = set.variables.chunk_by(|a, b| a.name == b.name);
    let found = |readings: &[Variable]| {
        // A looser reading of a variable applies only if the exact one matches no session at all.
        let matches = readings.iter().map(|variable| {
            positions(reports, |report| {
                report.local.hosting != Hosting::Unlisted && set.names(context, variable, report)
            })
        });
        let mut named = matches
            .into_iter()
            .find(|named| !named.is_empty())
            .unwrap_or_default();
        named.retain(|index| reports[*index].is_running());
        if named.iter().any(|index| hosted.contains(index)) {
            named.retain(|index| hosted.contains(index));
        }
        VariableMatch {
            variable: readings[0].name,
            reports: named,
        }
    };
    readings
        .filter(|readings| context.var(readings[0].name).is_some())
        .map(found)
        .collect()
}

fn describe(found: &VariableMatch, reports: &[SessionReport]) -> String {
    let named = match found.reports[..] {
        [] => "no running session".to_owned(),
        [index] => format!(
            "another session ({})",
            text::clamp(
                &reports[index]
                    .best_name()
                    .unwrap_or_else(|| reports[index].key.to_string()),
                40
            )
        ),
        _ => format!("{} sessions", found.reports.len()),
    };
    format!("{} names {named}", found.variable)
}

fn tried<'a>(
    reports: &[SessionReport],
    host: Option<&Host<'_>>,
    sets: &[&VariableSet],
    matches: impl Iterator<Item = &'a VariableMatch>,
) -> String {
    let mut attempts = vec![host.map_or_else(
        || "no ancestor process is an agent".to_owned(),
        |host| {
            format!(
                "the nearest agent above, pid {}, has {} sessions",
                host.pid,
                host.reports.len()
            )
        },
    )];
    attempts.extend(matches.map(|found| describe(found, reports)));
    let mut variables: Vec<_> = sets
        .iter()
        .flat_map(|set| set.variables)
        .map(|variable| variable.name)
        .collect();
    variables.dedup();
    if attempts.len() == 1 && !variables.is_empty() {
        attempts.push(format!("none of these is set: {}", variables.join(", ")));
    }
    format!("not inside an agent session: {}", attempts.join("; "))
}
