//! The checks of an agent's reader: are its logs understood, and has each of its processes a row?

use std::collections::{BTreeSet, HashSet};

use super::check::{self, CheckState, DoctorCheck};
use crate::agents;
use crate::collect::Listing;
use crate::discover::AgentSpec;
use crate::discover::recognition::{self, Purpose};
use crate::os;
use crate::os::context::Context;
use crate::os::{Pid, ancestors};
use crate::session::{Source, SourceState};

/// How many different causes of warnings a check names.
const MAX_CAUSES: usize = 3;

/// The checks of one agent's reader. An agent that is not installed has none.
pub fn examine(context: &Context, spec: &'static AgentSpec, listing: &Listing) -> Vec<DoctorCheck> {
    let sources: Vec<_> = listing
        .sources
        .iter()
        .filter(|source| source.name == spec.name && source.state != SourceState::Absent)
        .collect();
    if sources.is_empty() && !has_home(context, spec) {
        return Vec::new();
    }
    vec![
        check_logs(context, spec, &sources, listing),
        check_sessions(context, spec, listing),
    ]
}

fn has_home(context: &Context, spec: &AgentSpec) -> bool {
    (spec.home)(context).is_some_and(|home| home.exists())
}

/// Checks that the agent's `sources` could be read and were understood.
fn check_logs(
    context: &Context,
    spec: &AgentSpec,
    sources: &[&Source],
    listing: &Listing,
) -> DoctorCheck {
    let name = format!("{} logs", spec.name);
    let causes = warning_causes(context, spec, sources, listing);
    let find_source = |state| sources.iter().find(|source| source.state == state);

    if find_source(SourceState::Unrecognised).is_some() {
        let detail =
            format!("a log is not understood ({causes}); upgrade squadrant, or report this");
        return DoctorCheck::new(name, CheckState::Failed, detail);
    }
    if let Some(source) = find_source(SourceState::Unreadable)
        && let Some(path) = &source.path
    {
        let path = check::show_without_user(path, context);
        let detail = format!("{path} can't be read ({causes}); mend or remove it");
        return DoctorCheck::new(name, CheckState::Failed, detail);
    }
    if !causes.is_empty() {
        let detail =
            format!("a file can't be used ({causes}); `squadrant` or `squadrant history` names it");
        return DoctorCheck::new(name, CheckState::Warning, detail);
    }
    let detail = if spec.statuses.is_empty() {
        "no logs are read, since this agent is known by its process alone"
    } else if listing.all_sessions().any(|row| row.agent == spec.name) {
        "the logs of the last week are understood"
    } else {
        "no session of the last week was found, so there was nothing to check"
    };
    DoctorCheck::new(name, CheckState::Ok, detail)
}

/// The causes of the warnings about an agent's files, in one line. The paths are left out, since a
/// log's path names its project.
fn warning_causes(
    context: &Context,
    spec: &AgentSpec,
    sources: &[&Source],
    listing: &Listing,
) -> String {
    let mut roots: Vec<_> = sources
        .iter()
        .filter_map(|source| source.path.clone())
        .collect();
    roots.extend((spec.home)(context));

    let mut causes = BTreeSet::new();
    for warning in &listing.warnings {
        if roots.iter().any(|root| warning.path.starts_with(root)) {
            causes.insert(&*warning.cause);
        }
    }
    let shown: Vec<_> = causes.into_iter().take(MAX_CAUSES).collect();
    shown.join("; ")
}

/// A session's process for which the listing has no row.
struct UnlistedProcess {
    pid: Pid,
    has_terminal: bool,
}

/// Checks that each of the agent's processes has a row in the listing.
fn check_sessions(context: &Context, spec: &'static AgentSpec, listing: &Listing) -> DoctorCheck {
    let name = format!("{} sessions", spec.name);
    let running: Vec<_> = listing
        .all_sessions()
        .filter(|session| session.agent == spec.name && session.is_running())
        .collect();
    let mut listed_pids = Vec::new();
    for session in &running {
        listed_pids.extend(session.pid);
        listed_pids.extend(session.local.client);
    }

    let unlisted = find_unlisted(spec, &listed_pids);
    if unlisted.is_empty() {
        let detail = format!("{} running, and no process without a row", running.len());
        return DoctorCheck::new(name, CheckState::Ok, detail);
    }
    let detail = agents::find(spec.name)
        .and_then(|agent| agent.explain_missing(context, &listed_pids))
        .unwrap_or_else(|| general_explanation(&unlisted));
    // Agents record nothing while they ask whether to trust a folder or a hook.
    if unlisted.iter().all(|process| process.has_terminal) {
        let detail = format!("it may still be showing its first dialog. If not: {detail}");
        return DoctorCheck::new(name, CheckState::Warning, detail);
    }
    DoctorCheck::new(name, CheckState::Failed, detail)
}

/// The agent's session processes that are not listed. A process above a listed one counts as
/// listed, since it only started the agent, and so does a helper below one.
fn find_unlisted(spec: &'static AgentSpec, listed_pids: &[Pid]) -> Vec<UnlistedProcess> {
    let listed_or_above: HashSet<_> = listed_pids
        .iter()
        .flat_map(|pid| ancestors::list(*pid))
        .map(|ancestor| ancestor.pid)
        .collect();
    recognition::filter_map_processes(spec, |found| {
        if found.purpose != Purpose::Session
            || listed_or_above.contains(&found.pid)
            || is_below_any(found.pid, listed_pids)
        {
            return None;
        }
        Some(UnlistedProcess {
            pid: found.pid,
            has_terminal: os::has_terminal(found.pid, &found.process),
        })
    })
}

fn is_below_any(pid: Pid, others: &[Pid]) -> bool {
    ancestors::list(pid)
        .iter()
        .any(|ancestor| others.contains(&ancestor.pid))
}

fn general_explanation(unlisted: &[UnlistedProcess]) -> String {
    let pids: Vec<_> = unlisted
        .iter()
        .map(|process| process.pid.to_string())
        .collect();
    format!(
        "pid {} has no row; if it was started with another home or data directory, \
         set the same variable for squadrant, and otherwise report this",
        pids.join(", ")
    )
}
