//! The checks of an agent's reader: are its logs understood, and has each of its processes a row?

use std::collections::{BTreeSet, HashSet};

use super::check::{self, Check, State};
use crate::agents;
use crate::collect::Listing;
use crate::discover::AgentSpec;
use crate::discover::recognition::{self, Purpose};
use crate::os::context::Context;
use crate::os::{Pid, ancestors};
use crate::session::{Source, SourceState};

/// None for an agent that is not installed.
pub fn examine(context: &Context, spec: &'static AgentSpec, listing: &Listing) -> Vec<Check> {
    let is_own = |source: &&Source| source.name == spec.name && source.state != SourceState::Absent;
    let sources: Vec<_> = listing.sources.iter().filter(is_own).collect();
    if sources.is_empty() && !(spec.home)(context).is_some_and(|home| home.exists()) {
        return Vec::new();
    }
    vec![
        logs(context, spec, &sources, listing),
        rows(context, spec, listing),
    ]
}

fn logs(context: &Context, spec: &AgentSpec, sources: &[&Source], listing: &Listing) -> Check {
    let has = |state| sources.iter().find(|source| source.state == state);
    // A log's path names its project, so only the causes are given.
    let homes: Vec<_> = sources
        .iter()
        .filter_map(|source| source.path.clone())
        .chain((spec.home)(context))
        .collect();
    let own = listing
        .warnings
        .iter()
        .filter(|warning| homes.iter().any(|home| warning.path.starts_with(home)));
    let causes: BTreeSet<_> = own.map(|warning| &*warning.cause).collect();
    let causes = Vec::from_iter(causes.into_iter().take(3)).join("; ");
    let (state, detail) = if has(SourceState::Unrecognised).is_some() {
        (
            State::Failed,
            format!("a log is not understood ({causes}); upgrade squadrant, or report this"),
        )
    } else if let Some(path) = has(SourceState::Unreadable).and_then(|source| source.path.as_ref())
    {
        (
            State::Failed,
            format!(
                "{} can't be read ({causes}); mend or remove it",
                check::show(path, context)
            ),
        )
    } else if !causes.is_empty() {
        (
            State::Warning,
            format!("a file can't be used ({causes}); `squadrant` or `squadrant history` names it"),
        )
    } else if spec.statuses.is_empty() {
        (State::Ok, "it is known by its process".to_owned())
    } else {
        (
            State::Ok,
            "those of the last week are understood".to_owned(),
        )
    };
    Check::new(format!("{} logs", spec.name), state, detail)
}

fn rows(context: &Context, spec: &'static AgentSpec, listing: &Listing) -> Check {
    let name = format!("{} sessions", spec.name);
    let own: Vec<_> = listing
        .everyone()
        .filter(|session| session.agent == spec.name && session.is_running())
        .collect();
    let listed: Vec<_> = own
        .iter()
        .flat_map(|session| [session.pid, session.local.client])
        .flatten()
        .collect();
    // A launcher is above its session, and a helper below it.
    let above: HashSet<_> = listed
        .iter()
        .flat_map(|pid| ancestors::of(*pid))
        .map(|ancestor| ancestor.pid)
        .collect();
    let has_row = |pid: Pid| {
        above.contains(&pid)
            || ancestors::of(pid)
                .iter()
                .any(|ancestor| listed.contains(&ancestor.pid))
    };
    let missing = recognition::each_process(spec, |found| {
        (found.purpose == Purpose::Session && !has_row(found.pid))
            .then_some((found.pid, found.process.terminal))
    });
    if missing.is_empty() {
        return Check::new(
            name,
            State::Ok,
            format!("{} running, and no process without a row", own.len()),
        );
    }
    let pids: Vec<_> = missing.iter().map(|(pid, _)| pid.to_string()).collect();
    let explained =
        agents::find(spec.name).and_then(|agent| agent.explain_missing(context, &listed));
    let detail = explained.unwrap_or_else(|| {
        let remedy = "if it was started with another home or data directory, give squadrant that variable too, and else report this";
        format!("pid {} has no row; {remedy}", pids.join(", "))
    });
    // Agents record nothing while they ask whether to trust a folder or a hook.
    if missing.iter().all(|(_, terminal)| terminal.is_some()) {
        return Check::new(
            name,
            State::Warning,
            format!("it may still be showing its first dialog. If not: {detail}"),
        );
    }
    Check::new(name, State::Failed, detail)
}
