//! `log` prints what was said in sessions: prompts, replies and calls.

mod follow;
mod reader;

use std::mem;

use jiff::SignedDuration;

use self::reader::LogReader;
use crate::base::error::Error;
use crate::base::time::{self, PastTime};
use crate::base::vocabulary::{WordList, flatten, word_list_parser};
use crate::cli::answer::CommandAnswer;
use crate::cli::command::CliCommand;
use crate::cli::flags::{
    self, CountFlags, FilterFlags, GrepFlags, HostFlags, OutputFlags, SortFlags,
};
use crate::cli::invocation::Invocation;
use crate::cli::plan::{RowFlags, RowPlan, View};
use crate::cli::selectors::EVER;
use crate::cli::spec::{CommandSpec, Example, ExitMeaning, HelpSection};
use crate::collect::log::{self, LOG_COLUMNS, LogFilter, LogRow};
use crate::os;
use crate::os::context::Context;
use crate::output::OutputFormat;
use crate::output::conversation::ConversationLayout;
use crate::output::document::ConversationDocument;
use crate::session::column;
use crate::transcript::MessageKind;
use crate::transcript::grep::Grep;

const DAY: SignedDuration = SignedDuration::from_hours(24);
/// `--quiet` reads this many logs at a time, until one has a row.
const QUIET_BATCH_SIZE: usize = 8;

#[derive(clap::Args)]
#[group(skip)]
pub struct Args {
    /// The sessions, running or ended [default: all that pass the filters]
    #[arg(value_name = "SELECTOR")]
    selector: Vec<String>,
    /// Only these kinds of rows
    #[arg(long, value_name = "LIST", value_delimiter = ',', value_parser = word_list_parser::<MessageKind>())]
    kind: Vec<WordList<MessageKind>>,
    /// Only what was said since then [default: 1d, or with a selector or --grep any time]
    #[arg(long, value_name = "TIME", value_parser = time::parse_past_time)]
    since: Option<PastTime>,
    /// Only the last N rows
    #[arg(short = 'n', long, value_name = "N")]
    limit: Option<usize>,
    /// Show the diff of each edit, and let --grep search it
    #[arg(short, long)]
    patch: bool,
    /// Keep printing new rows as they are logged
    #[arg(short, long, conflicts_with_all = ["count", "quiet", "sort"])]
    follow: bool,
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
        rank: 1,
        description: "\
            Prints the prompts, replies and calls of running and ended sessions, oldest first, with \
            their sub-agents' calls. The model's thinking, rewound turns and a tool's output are \
            left out, except for the beginning of an error. A selector is a \
            session's key, id, name, pid or terminal, its supervisor's id or name, or the first \
            four or more characters of its id.",
        examples: &[
            Example::new("One session's conversation", "log fix-login"),
            Example::new(
                "Everybody's replies of the last two hours",
                "log --since 2h --kind reply",
            ),
            Example::new("Each edit that mentions the tax", "log --patch --grep tax"),
            Example::new(
                "A document to share, or to hand to another agent",
                "log fix-login --format markdown",
            ),
            Example::new(
                "The commands that failed today",
                "log --since today --where failed=true",
            ),
        ],
        columns: || column::headings(LOG_COLUMNS),
        selects_ended: true,
        exits: &[ExitMeaning::AMBIGUOUS],
        ..CommandSpec::ROWS
    };

    fn run(&self, invocation: &mut Invocation<'_>) -> Result<CommandAnswer, Error> {
        let context = invocation.context;
        let now = (context.clock)();
        let period = self.period(context)?;
        let flags = RowFlags {
            conditions: Some(&self.filters.conditions),
            hosts: Some(&self.hosts),
            sort: Some(&self.sort),
            count: Some(&self.count),
            ..RowFlags::new(&self.output)
        };
        let mut plan = flags.plan(LOG_COLUMNS, invocation)?;
        if self.patch {
            plan.selection.add(log::PATCH);
        }
        if plan.selection.added.is_some() {
            // `host` is older than the last default columns, and keeps its place before them.
            let place = |column: &_| LOG_COLUMNS.iter().position(|known| known == column);
            plan.selection.columns.sort_by_key(place);
        }
        let with_patches = self.patch || plan.uses(log::PATCH);
        let names_sessions = self.selector.len() != 1;
        if plan.style.format == OutputFormat::Markdown && !self.output.names_columns() {
            let mut document = ConversationDocument::new(context.time_zone(), names_sessions);
            plan.set_document(move |rows, _| document.render(rows));
        } else if plan.view == View::Layout {
            let mut layout = ConversationLayout::new(context.time_zone(), now, names_sessions);
            plan.set_layout(move |rows, style| layout.render(rows, style));
            plan.set_remark_if_empty(if period.is_some() {
                "no prompt, reply or call matches in that period; --since looks further back"
            } else {
                "no prompt, reply or call matches"
            });
        }

        let filter = LogFilter {
            since: period.map(|period| time::before(now, period)),
            limit: self.limit,
            kinds: flatten(&self.kind),
            grep: Grep::new(&self.search.grep),
            // Rows are tested as they are read, so that those that fail take no memory.
            conditions: mem::take(&mut plan.conditions),
            with_patches,
            is_following: false,
        };
        let mut query = self.filters.query_without_where(context)?;
        query.columns = vec![column::NAME];
        let mut reader =
            LogReader::new(&self.selector, &self.search.grep, plan.hosts.clone(), query);
        reader.find_sessions(period.unwrap_or(EVER), invocation)?;

        if self.follow {
            return follow::follow(reader, filter, plan, invocation);
        }
        let is_local = plan.hosts.is_none();
        if self.count.quiet && is_local {
            let has_a_row = has_a_row(&reader, filter, invocation);
            return Ok(CountFlags::quiet_answer(has_a_row));
        }
        let can_stream = invocation.can_stream && plan.can_render_in_pieces();
        let rows = if can_stream && is_local && self.limit.is_none() {
            stream(&reader, &filter, &mut plan, invocation)?
        } else {
            reader.read(&filter, invocation)?
        };
        Ok(plan.answer(rows, invocation))
    }

    fn can_be_embedded(&self) -> bool {
        !self.follow
    }
}

impl Args {
    /// How far back rows are wanted, or `None` for any time.
    fn period(&self, context: &Context) -> Result<Option<SignedDuration>, Error> {
        match &self.since {
            Some(since) => Ok(Some(flags::age_of(since, "since", context)?)),
            None if self.selector.is_empty() && self.search.grep.is_empty() => Ok(Some(DAY)),
            None => Ok(None),
        }
    }
}

fn has_a_row(reader: &LogReader<'_>, filter: LogFilter, invocation: &mut Invocation<'_>) -> bool {
    let filter = LogFilter {
        limit: Some(filter.max_rows().min(1)),
        ..filter
    };
    for sources in reader.sources().chunks(QUIET_BATCH_SIZE) {
        let mut found = log::read(sources, &filter);
        invocation.warn_all(&found.warnings);
        filter.sort_and_limit(&mut found.rows);
        if !found.rows.is_empty() {
            return true;
        }
    }
    false
}

/// Prints each row once no unread session can have an earlier one. Returns the rows that are left.
fn stream(
    reader: &LogReader<'_>,
    filter: &LogFilter,
    plan: &mut RowPlan<LogRow>,
    invocation: &mut Invocation<'_>,
) -> Result<Vec<LogRow>, Error> {
    let mut pending = Vec::new();
    for batch in log::batches(&reader.sources()) {
        if os::is_reader_gone() {
            break;
        }
        let found = log::read(&batch.sources, filter);
        invocation.warn_all(&found.warnings);
        pending.extend(found.rows);
        filter.sort_and_limit(&mut pending);
        let ready_count = pending.partition_point(|row| batch.is_ready(row));
        let ready = pending.drain(..ready_count).collect();
        invocation.print(&plan.render(ready))?;
    }
    Ok(pending)
}
