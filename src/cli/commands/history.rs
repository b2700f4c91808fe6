//! `history` lists the sessions that have ended.

use jiff::SignedDuration;

use crate::base::error::Error;
use crate::base::time::{self, PastTime};
use crate::cli::answer::CommandAnswer;
use crate::cli::command::CliCommand;
use crate::cli::flags::{
    self, CountFlags, FilterFlags, GrepFlags, HostFlags, OutputFlags, SortFlags,
};
use crate::cli::help;
use crate::cli::invocation::Invocation;
use crate::cli::plan::{RowFlags, RowPlan, View};
use crate::cli::selectors::{EVER, WEEK};
use crate::cli::spec::{CommandSpec, Example, HelpSection};
use crate::collect::Listing;
use crate::output;
use crate::session::column::{self, SESSION_COLUMNS};
use crate::session::{Query, Scope, Session};

#[derive(clap::Args)]
#[group(skip)]
pub struct Args {
    /// Only sessions that were active since then: 2h, yesterday, monday, 2026-12-01 [default: 7d,
    /// or with --grep any time]
    #[arg(long, value_name = "TIME", value_parser = time::parse_past_time)]
    since: Option<PastTime>,
    /// Only the first N
    #[arg(short = 'n', long, value_name = "N")]
    limit: Option<usize>,
    #[command(flatten)]
    filters: FilterFlags,
    #[command(flatten)]
    search: GrepFlags,
    #[command(flatten)]
    hosts: HostFlags,
    #[command(flatten)]
    output: OutputFlags,
    #[command(flatten)]
    sort: SortFlags,
    #[command(flatten)]
    count: CountFlags,
}

impl CliCommand for Args {
    const SPEC: CommandSpec = CommandSpec {
        section: HelpSection::WhatWasSaid,
        rank: 2,
        description: help::HISTORY_DESCRIPTION,
        examples: &[
            Example::new(
                "What ran in this project in the last month",
                "history --project . --since 30d",
            ),
            Example::new(
                "The session about the cart bug, however long ago",
                "history --grep 'cart bug'",
            ),
            Example::new(
                "The line that resumes the latest one",
                "history --limit 1 -o resume_command --tsv --no-header",
            ),
        ],
        columns: || column::headings(SESSION_COLUMNS),
        ..CommandSpec::ROWS
    };

    fn run(&self, invocation: &mut Invocation<'_>) -> Result<CommandAnswer, Error> {
        let period = match &self.since {
            Some(since) => flags::age_of(since, "since", invocation.context)?,
            None if self.search.grep.is_empty() => WEEK,
            None => EVER,
        };
        let mut plan = self.plan(invocation)?;
        let mut query = plan.query_sessions(&self.filters, invocation.context)?;
        query.scope = Scope::Ended(period);
        query.filter.texts.clone_from(&self.search.grep);
        let needed_columns = if plan.view == View::Columns {
            plan.selection.columns.clone()
        } else {
            [plan.added_columns(), &output::history::columns()].concat()
        };
        plan.hand_to_collector(&mut query, needed_columns);

        let mut listing = invocation.list(&query)?;
        if listing.sessions.is_empty() && listing.failed_hosts.is_empty() {
            plan.set_remark_if_empty(explain_empty(&listing, &query, period));
        }
        if let Some(limit) = self.limit {
            listing.sessions.truncate(limit);
        }
        Ok(plan.answer(listing.sessions, invocation))
    }
}

impl Args {
    fn plan(&self, invocation: &Invocation<'_>) -> Result<RowPlan<Session>, Error> {
        let flags = RowFlags {
            hosts: Some(&self.hosts),
            sort: Some(&self.sort),
            count: Some(&self.count),
            ..RowFlags::new(&self.output)
        };
        let mut plan = flags.plan(SESSION_COLUMNS, invocation)?;
        let selection = &mut plan.selection;
        if !self.output.long {
            selection.add_defaults(&[column::INSTRUCTION, column::RESUME_COMMAND]);
        }
        if !self.search.grep.is_empty() {
            selection.add(column::MATCH);
        }
        selection.order.then_descending(column::UPDATED_AT);

        let added = plan.added_columns().to_vec();
        plan.set_layout_with_added(move |rows, style| output::history::render(rows, &added, style));
        Ok(plan)
    }
}

fn explain_empty(listing: &Listing, query: &Query, period: SignedDuration) -> String {
    if period == EVER {
        return "no ended session matches; `sessions --grep` searches the running ones".to_owned();
    }
    // The sessions that `--agent`, or another host, leaves out are not counted as filtered.
    let all_were_counted =
        listing.filter.agents.is_empty() && (query.is_local() || listing.filter.is_empty());
    let period = time::format_brief(period.as_secs());
    if listing.filtered_out.is_empty() && all_were_counted {
        format!("no ended session was active in the last {period}; --since looks further back")
    } else {
        format!("no ended session of the last {period} matches the filters")
    }
}
