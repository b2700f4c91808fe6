//! `processes`.

use crate::base::error::Error;
use crate::cli::flags::filters::Filters;
use crate::cli::flags::hosts::Machines;
use crate::cli::flags::output::{Output, Sorting};
use crate::cli::flags::tally::Tally;
use crate::cli::run::{Answer, Run};
use crate::collect::PathResolver;
use crate::collect::processes::{self, PROCESS_COLUMNS, ProcessRow};
use crate::collect::remote::rows;
use crate::output::{self, Format};
use crate::session::column::{self, Group};
use crate::session::{Filter, Hosts, LOCAL, Lookups, Needs, Query};

#[derive(clap::Args)]
#[group(skip)]
pub struct Args {
    /// Only those whose session has ended, and that nothing uses
    #[arg(long)]
    orphaned: bool,
    #[command(flatten)]
    filters: Filters,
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
    let (style, mut selection) = (
        args.output.style(run)?,
        args.output
            .select(PROCESS_COLUMNS, Group::Standard, &args.sorting)?,
    );
    let is_for_people = style.format == Format::Table
        && selection.added.as_ref().is_some_and(Vec::is_empty)
        && !args.output.long;
    let (hosts, query) = (
        args.machines.hosts(run.context)?,
        args.filters.query_for_other_rows(run.context)?,
    );
    let mut rows = if hosts.as_ref().is_none_or(Hosts::has_local) {
        here(&query, run)?
    } else {
        Vec::new()
    };
    if let Some(hosts) = &hosts {
        for host in PROCESS_COLUMNS
            .iter()
            .filter(|column| column.heading.name == "host")
        {
            selection.add(host);
        }
        rows.iter_mut()
            .for_each(|row| row.host = Some(LOCAL.to_owned()));
        let answers = rows::ask(
            run.context,
            hosts,
            "processes",
            &[],
            &query.filter,
            processes::from_json,
        );
        run.warn(
            answers
                .warnings
                .iter()
                .chain(answers.failures.iter().map(|(warning, _)| warning)),
        );
        run.lacks_a_host = !answers.failures.is_empty();
        rows.extend(answers.rows);
    }
    rows.retain(|row| row.is_orphaned || !args.orphaned);
    args.filters
        .conditions
        .keep(&mut rows, PROCESS_COLUMNS, run.context)?;
    selection.order.sort(&mut rows);
    if let Some(count) = args.tally.answer(rows.len()) {
        return Ok(count);
    }
    if style.format == Format::Table && rows.is_empty() {
        (run.tell)(if args.orphaned {
            "no ended session has left an unused process"
        } else {
            "no session has a process running"
        });
    }
    Ok(if is_for_people {
        Answer::text(output::processes::render(&rows, &style))
    } else {
        Answer::rows(rows, selection.columns, style)
    })
}

fn here(query: &Query, run: &mut Run<'_>) -> Result<Vec<ProcessRow>, Error> {
    // A session that the filters leave out still keeps its processes from being orphans.
    let everyone = Query {
        filter: Filter::default(),
        columns: vec![column::NAME],
        also: query.needs()
            | Needs {
                lookups: Lookups::STRAYS,
                ..Needs::NONE
            },
        ..query.clone()
    };
    let mut listing = run.list(&everyone)?;
    run.check_agents(query, &listing)?;
    if let Some(reason) = listing.sandbox {
        (run.tell)(&format!(
            "warning: {reason}, so those that run outside it are missing"
        ));
    }
    listing.sessions.retain(|session| session.is_running());
    let filter = PathResolver::default().resolve_filter(&query.filter);
    let mut rows = processes::find(run.context, &everyone, &listing.sessions, None);
    rows.retain(|row| filter.accepts(&row.session));
    Ok(rows)
}
