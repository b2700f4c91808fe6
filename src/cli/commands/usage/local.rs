//! Finds the parts of this machine.

use std::collections::HashSet;

use crate::base::error::Error;
use crate::cli::invocation::Invocation;
use crate::collect::PathResolver;
use crate::os::context::Context;
use crate::session::{Filter, Lookups, Query, Scope, column};
use crate::usage::keys::By;
use crate::usage::logs;
use crate::usage::row::UsageRow;
use crate::usage::tally::{self, Division};

pub fn find_parts(
    query: &Query,
    division: &Division,
    is_for_people: bool,
    invocation: &mut Invocation<'_>,
) -> Result<Vec<UsageRow>, Error> {
    let listing = invocation.list(&query_every_log(query, division, invocation.context))?;
    let filter = PathResolver::default().resolve_filter(&query.filter);
    let chosen = logs::choose(&listing, &filter, division.since);
    let (parts, mut warnings) = tally::read_parts(&chosen.logs, division);

    let mut warned: HashSet<_> = listing
        .warnings
        .iter()
        .map(|given| given.path.clone())
        .collect();
    warnings.retain(|warning| warned.insert(warning.path.clone()));
    invocation.warn_all(warnings);
    if is_for_people && !chosen.silent_agents.is_empty() {
        let agents = Vec::from_iter(chosen.silent_agents).join(", ");
        invocation.tell(&format!(
            "these agents log no requests, and are left out: {agents}"
        ));
    }
    Ok(parts)
}

/// The filter is left for later, since a sub-agent's log passes it if its parent does.
fn query_every_log(query: &Query, division: &Division, context: &Context) -> Query {
    let mut every_log = Query {
        scope: Scope::with_ended_since(division.since, (context.clock)()),
        filter: Filter {
            agents: query.filter.agents.clone(),
            ..Filter::default()
        },
        extra_needs: query.needs(),
        ..query.clone()
    };
    every_log.extra_needs.lookups |= Lookups::EVERY_LOG | Lookups::SUBAGENTS;
    for key in &division.by {
        match key {
            By::Project => every_log.columns.push(column::PROJECT),
            // The project brings a moved session's directory, by which a name is told from a title.
            By::Session => {
                every_log
                    .columns
                    .extend([column::NAME, column::FIRST_PROMPT, column::PROJECT])
            }
            By::Host => every_log.columns.push(column::HOST),
            _ => {}
        }
    }
    every_log
}
