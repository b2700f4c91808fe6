//! `recap` sums up what each session has done, for a person who comes back.

use jiff::SignedDuration;

use super::processes;
use crate::base::error::Error;
use crate::base::time::{self, PastTime};
use crate::cli::answer::CommandAnswer;
use crate::cli::command::CliCommand;
use crate::cli::flags::{self, SessionRowFlags};
use crate::cli::invocation::Invocation;
use crate::cli::plan::{RowFlags, RowPlan, View};
use crate::cli::spec::{CommandSpec, Example, HelpSection};
use crate::collect::processes::ProcessRow;
use crate::output::OutputFormat;
use crate::output::recap::{self, Recap};
use crate::session::column::{self, Column, SESSION_COLUMNS};
use crate::session::{Query, Scope, Session};

const DAY: SignedDuration = SignedDuration::from_hours(24);
static REPORT_COLUMNS: &[&Column<Session>] = &[
    column::NAME,
    column::AGENT,
    column::STATUS,
    column::PROJECT,
    column::HOST,
];

#[derive(clap::Args)]
#[group(skip)]
pub struct Args {
    /// How far back: 2h, yesterday, friday, 2026-12-01 [default: 1d]
    #[arg(long, value_name = "TIME", value_parser = time::parse_past_time)]
    since: Option<PastTime>,
    #[command(flatten)]
    flags: SessionRowFlags,
}

impl CliCommand for Args {
    const SPEC: CommandSpec = CommandSpec {
        section: HelpSection::WhoNeedsMe,
        rank: 4,
        description: "\
            Prints a short block for each session that was active, running or ended: what it was \
            asked, how its last reply begins, and its tasks, commits, uncommitted files, servers \
            and tokens. The blocks are grouped by project, and those that need you come first. In \
            the other formats these are the rows of `sessions --since`, with more columns. It \
            runs git, which takes no lock.",
        examples: &[
            Example::new("What has happened in the last day?", "recap"),
            Example::new(
                "In this project, since Friday",
                "recap --project . --since friday",
            ),
            Example::new("On this machine and another", "recap --host local,devbox"),
            Example::new(
                "Each session's commits, for a report",
                "recap -o name,commits --format markdown",
            ),
        ],
        columns: || column::headings(SESSION_COLUMNS),
        ..CommandSpec::ROWS
    };

    fn run(&self, invocation: &mut Invocation<'_>) -> Result<CommandAnswer, Error> {
        let period = match &self.since {
            Some(since) => flags::age_of(since, "since", invocation.context)?,
            None => DAY,
        };
        let mut plan = self.plan(invocation)?;
        let mut query = plan.query_sessions(&self.flags.filters, invocation.context)?;
        query.scope = Scope::WithEnded(period);
        let is_for_people = plan.view != View::Columns && plan.prints_table();
        let is_sorted = !plan.selection.order.is_empty();
        let mut columns = recap::ORDER_COLUMNS.to_vec();
        if is_for_people {
            columns.extend([plan.added_columns(), &recap::columns()].concat());
        } else {
            columns.extend(&plan.selection.columns);
        }
        plan.hand_to_collector(&mut query, columns);

        let mut listing = invocation.list(&query)?;
        if !is_sorted {
            recap::sort(&mut listing.sessions);
        }
        if !is_for_people {
            return Ok(plan.answer(listing.sessions, invocation));
        }
        let mut servers = Vec::new();
        if !listing.sessions.is_empty() {
            servers = find_servers(&plan, invocation);
        }
        let recap = Recap {
            period,
            servers: &servers,
            added: plan.added_columns(),
            style: &plan.style,
        };
        let text = recap.render(&listing.sessions);
        if text.is_empty() && listing.failed_hosts.is_empty() {
            invocation.tell(&explain_empty(&query, period));
        }
        Ok(CommandAnswer::text(text))
    }
}

impl Args {
    fn plan(&self, invocation: &Invocation<'_>) -> Result<RowPlan<Session>, Error> {
        let flags = RowFlags {
            hosts: Some(&self.flags.hosts),
            sort: Some(&self.flags.sort),
            count: Some(&self.flags.count),
            ..RowFlags::new(&self.flags.output)
        };
        let mut plan = flags.plan(SESSION_COLUMNS, invocation)?;
        if plan.style.format == OutputFormat::Markdown && !self.flags.output.names_columns() {
            // People read Markdown, and most standard columns are for programs.
            plan.selection
                .columns
                .retain(|column| REPORT_COLUMNS.contains(column));
        }
        plan.selection.add_defaults(recap::STORY_COLUMNS);
        Ok(plan)
    }
}

/// The sessions' processes that listen on a port, with those that have outlived their session.
fn find_servers(plan: &RowPlan<Session>, invocation: &Invocation<'_>) -> Vec<ProcessRow> {
    // The listing of the sessions has given the same warnings.
    let mut quiet = Invocation {
        on_message: &mut |_| {},
        out: &mut std::io::sink(),
        ..*invocation
    };
    let everyone = Query::default();
    let found = plan.gather(&everyone.filter, &[], &mut quiet, |invocation| {
        processes::find_local(&everyone, invocation)
    });
    let mut servers = found.unwrap_or_default();
    servers.retain(|row| row.ports.as_ref().is_some_and(|ports| !ports.is_empty()));
    servers
}

fn explain_empty(query: &Query, period: SignedDuration) -> String {
    let period = time::format_brief(period.as_secs());
    if query.filter.is_empty() {
        format!("no session was active in the last {period}; --since looks further back")
    } else {
        format!("no session of the last {period} matches the filters")
    }
}
