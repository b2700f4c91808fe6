//! `sessions` lists the sessions. `peers` shares its flags and its steps.

use crate::agents;
use crate::base::error::Error;
use crate::base::time::{self, PastTime};
use crate::cli::answer::CommandAnswer;
use crate::cli::command::CliCommand;
use crate::cli::flags::{
    self, CountFlags, FilterFlags, GrepFlags, HostFlags, OutputFlags, SortFlags, TreeFlags,
};
use crate::cli::invocation::Invocation;
use crate::cli::plan::RowFlags;
use crate::cli::session_plan::SessionPlan;
use crate::cli::spec::{CommandSpec, Example, HelpSection};
use crate::collect::Listing;
use crate::os::context::Context;
use crate::session::column::{self, Group, SESSION_COLUMNS};
use crate::session::{Filter, Health, Query, Scope};

#[derive(clap::Args)]
#[group(skip)]
pub struct Args {
    /// Also the sessions that have ended, and were active since then: 2h, yesterday, monday
    #[arg(long, value_name = "TIME", value_parser = time::parse_past_time)]
    since: Option<PastTime>,
    #[command(flatten)]
    list: ListFlags,
    #[command(flatten)]
    hosts: HostFlags,
}

impl CliCommand for Args {
    const SPEC: CommandSpec = CommandSpec {
        section: HelpSection::WhoNeedsMe,
        rank: 1,
        description: "\
            Prints one row for each session, including the leftovers of dead ones. A row must \
            pass every filter, and fit one of each filter's values. Running sessions come first, \
            by project and then by their start.\n\n\
            The table is for people, and may change. The columns of the other formats keep their \
            names, types and order.",
        examples: &[
            Example::new(
                "Those that wait for you, the longest first",
                "sessions --status waiting --sort -status_age",
            ),
            Example::new(
                "This project's, in all its worktrees, with their branches",
                "sessions --project . -o +branch",
            ),
            Example::new(
                "Which one eats the memory, and which holds a port",
                "sessions -o name,memory,ports --sort -memory",
            ),
            Example::new(
                "A test of any column, printed or not",
                "sessions --where 'memory>1G'",
            ),
            Example::new(
                "Chosen columns, for a script",
                "sessions --running -o name,pid,cwd --json",
            ),
            Example::new(
                "Is any session running in this project?",
                "sessions --project . --running --quiet",
            ),
            Example::new(
                "A line of your own for each",
                "sessions --template '{name} is {status} in {cwd:sh}'",
            ),
            Example::new(
                "On this machine and two others, through ssh",
                "sessions --host local,devbox,gpu1",
            ),
        ],
        columns: || column::headings(SESSION_COLUMNS),
        ..CommandSpec::ROWS
    };

    fn run(&self, invocation: &mut Invocation<'_>) -> Result<CommandAnswer, Error> {
        let program = invocation.program;
        let scope = match &self.since {
            Some(since) => Scope::WithEnded(flags::age_of(since, "since", invocation.context)?),
            None => Scope::All,
        };
        let request = ListRequest {
            scope,
            hosts: Some(&self.hosts),
            default_columns: Group::Standard,
            if_nobody: &format!(
                "no agent sessions found; `{program} sources` shows where it looked"
            ),
        };
        self.list.answer(request, invocation)
    }
}

// The flags of `sessions` and `peers`. clap would take a doc comment for their summary.
#[derive(clap::Args)]
#[group(skip)]
pub struct ListFlags {
    #[command(flatten)]
    filters: FilterFlags,
    #[command(flatten)]
    search: GrepFlags,
    #[command(flatten)]
    output: OutputFlags,
    #[command(flatten)]
    sort: SortFlags,
    #[command(flatten)]
    tree: TreeFlags,
    #[command(flatten)]
    count: CountFlags,
}

/// The parts that differ between `sessions` and `peers`.
pub struct ListRequest<'a> {
    pub scope: Scope,
    pub hosts: Option<&'a HostFlags>,
    pub default_columns: Group,
    /// The remark that a person gets if no session is in the scope.
    pub if_nobody: &'a str,
}

impl ListFlags {
    pub fn answer(
        &self,
        request: ListRequest<'_>,
        invocation: &mut Invocation<'_>,
    ) -> Result<CommandAnswer, Error> {
        let flags = RowFlags {
            hosts: request.hosts,
            sort: Some(&self.sort),
            count: Some(&self.count),
            default_columns: request.default_columns,
            ..RowFlags::new(&self.output)
        };
        let rows = flags.plan(SESSION_COLUMNS, invocation)?;
        let mut plan = SessionPlan::for_list(rows, &self.tree)?;
        let mut query = plan
            .rows
            .query_sessions(&self.filters, invocation.context)?;
        query.scope = request.scope;
        if !self.search.grep.is_empty() {
            query.filter.texts.clone_from(&self.search.grep);
            plan.rows.selection.add(column::MATCH);
        }
        let needed_columns = plan.needed_columns();
        plan.rows.hand_to_collector(&mut query, needed_columns);

        let mut listing = invocation.list(&query)?;
        if plan.rows.prints_table()
            && let Some(remark) = self.explain_missing_rows(&listing, &query, request.if_nobody)
        {
            match find_agents_hint(&listing, &query, invocation.context) {
                Some(hint) => invocation.tell(&format!("{remark}. {hint}")),
                None => invocation.tell(&remark),
            }
        }
        let mut unlisted = listing.filtered_out;
        unlisted.append(&mut listing.out_of_scope);
        Ok(plan.answer(listing.sessions, &unlisted))
    }

    /// Says why a table has fewer rows than a person might expect.
    fn explain_missing_rows(
        &self,
        listing: &Listing,
        query: &Query,
        if_nobody: &str,
    ) -> Option<String> {
        if self.filters.live_only {
            let hidden = count_running_but_not_live(listing);
            if hidden > 0 {
                return Some(format!(
                    "--live-only hides {hidden} running {}; --running shows all but the dead",
                    session_noun(hidden)
                ));
            }
        }
        if !listing.sessions.is_empty() || !listing.failed_hosts.is_empty() {
            return None;
        }
        // The sessions that `--agent`, or another host, leaves out are not counted as filtered.
        let filter = &listing.filter;
        if !filter.agents.is_empty() || (!query.is_local() && !filter.is_empty()) {
            return Some("no session matches the filters".to_owned());
        }
        let filtered = listing.filtered_out.len();
        if filtered > 0 {
            return Some(format!(
                "no session matches the filters ({filtered} {} filtered out)",
                session_noun(filtered)
            ));
        }
        let is_about_peers = !listing.peer_places.is_empty();
        if is_about_peers && !listing.warnings.is_empty() {
            return Some("no peer among the sessions that could be seen".to_owned());
        }
        Some(if_nobody.to_owned())
    }
}

/// Counts the sessions that `--running` would show, and `--live-only` does not.
fn count_running_but_not_live(listing: &Listing) -> usize {
    let any_running = Filter {
        healths: Vec::new(),
        running: true,
        ..listing.filter.clone()
    };
    listing
        .filtered_out
        .iter()
        .filter(|session| session.health != Health::Live && any_running.accepts(session))
        .count()
}

fn session_noun(count: usize) -> &'static str {
    if count == 1 { "session" } else { "sessions" }
}

/// Asks the agents why this machine has no session at all.
fn find_agents_hint(listing: &Listing, query: &Query, context: &Context) -> Option<String> {
    if listing.all_sessions().next().is_some() || query.hosts.is_some() {
        return None;
    }
    agents::all()
        .into_iter()
        .filter(|agent| query.admits_agent(agent.spec().name))
        .find_map(|agent| agent.explain_missing(context, &[]))
}
