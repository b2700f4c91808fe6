//! `history`.

use jiff::SignedDuration;

use crate::base::error::Error;
use crate::base::time::{self, Moment};
use crate::cli::flags::filters::Search;
use crate::cli::flags::filters::{self, Filters};
use crate::cli::flags::hosts::Machines;
use crate::cli::flags::output::{Output, Sorting};
use crate::cli::flags::tally::Tally;
use crate::cli::selectors::{EVER, WEEK};
use crate::cli::{Answer, Run};
use crate::collect::Listing;
use crate::output::{self, Format};
use crate::session::column::{self, Group};
use crate::session::{Query, Scope};

#[derive(clap::Args)]
#[group(skip)]
pub struct Args {
    /// Only sessions that were active since then: 2h, yesterday, monday, 2026-12-01 [default: 7d, or with --grep any time]
    #[arg(long, value_name = "TIME", value_parser = time::parse_moment)]
    since: Option<Moment>,
    /// Only the first N
    #[arg(short = 'n', long, value_name = "N")]
    limit: Option<usize>,
    #[command(flatten)]
    filters: Filters,
    #[command(flatten)]
    search: Search,
    #[command(flatten)]
    machines: Machines,
    #[command(flatten)]
    output: Output,
    #[command(flatten)]
    sorting: Sorting,
    #[command(flatten)]
    tally: Tally,
}

pub fn run(args: &Args, run: &mut Run<'_>) -> Result<Answer, Error> {
    let style = args.output.style(run)?;
    let usual = if args.search.grep.is_empty() {
        WEEK
    } else {
        EVER
    };
    let since = args.since.map_or(Ok(usual), |since| {
        filters::age(&since, run.context, "since")
    })?;
    let is_table = style.format == Format::Table;
    let mut selection = args
        .output
        .select_sessions(Group::Standard, &args.sorting)?;
    if !args.output.long {
        selection.add_defaults(&[column::INSTRUCTION, column::RESUME_COMMAND]);
    }
    args.machines.add_column(&mut selection);
    if !args.search.grep.is_empty() {
        selection.add(column::MATCH);
    }
    selection.order.0.push((column::UPDATED_AT, true));
    let beside_table = selection.added.filter(|_| is_table && !args.output.long);

    let mut query = Query {
        scope: Scope::Ended(since),
        ..args.machines.query(&args.filters, run.context)?
    };
    query.filter.texts.clone_from(&args.search.grep);
    if !args.tally.is_asked() {
        query.order = Some(selection.order);
        query.columns = match &beside_table {
            Some(added) => [added.clone(), output::history::columns()].concat(),
            None => selection.columns.clone(),
        };
    }
    let mut listing = run.list(&query)?;
    if is_table
        && listing.sessions.is_empty()
        && listing.failed_hosts.is_empty()
        && !args.tally.is_asked()
    {
        (run.tell)(&remark(&listing, &query, since));
    }
    listing.sessions.truncate(args.limit.unwrap_or(usize::MAX));
    Ok(
        match (args.tally.answer(listing.sessions.len()), beside_table) {
            (Some(count), _) => count,
            (None, Some(added)) => {
                Answer::text(output::history::render(&listing.sessions, &added, &style))
            }
            (None, None) => Answer::rows(listing.sessions, selection.columns, style),
        },
    )
}

fn remark(listing: &Listing, query: &Query, since: SignedDuration) -> String {
    let period = time::brief(since.as_secs());
    // Other agents, and other hosts, leave out what the filters do without counting it.
    let all_were_counted =
        listing.filter.agents.is_empty() && (query.is_local() || listing.filter.is_empty());
    if since == EVER {
        "no ended session matches; `sessions --grep` searches the running ones".to_owned()
    } else if listing.filtered.is_empty() && all_were_counted {
        format!("no ended session was active in the last {period}; --since looks further back")
    } else {
        format!("no ended session of the last {period} matches the filters")
    }
}
