//! `usage` adds up the tokens and costs of the sessions' requests.

mod hosts;
mod local;

use std::path::PathBuf;

use self::hosts::PartFlags;
use crate::base::error::Error;
use crate::base::text;
use crate::base::time::{self, PastTime};
use crate::base::vocabulary::{Vocabulary, WordList, flatten, word_list_parser};
use crate::cli::answer::CommandAnswer;
use crate::cli::command::CliCommand;
use crate::cli::flags::{self, SessionRowFlags};
use crate::cli::invocation::Invocation;
use crate::cli::plan::{RowFlags, RowPlan};
use crate::cli::spec::{CommandSpec, Example, HelpSection};
use crate::input::file::{self, MIB};
use crate::os::context::Context;
use crate::output;
use crate::output::usage::UsageTable;
use crate::session::condition::Condition;
use crate::session::{Query, Selection, column};
use crate::usage::keys::By;
use crate::usage::prices::PriceList;
use crate::usage::row::{self, USAGE_COLUMNS, UsageRow};
use crate::usage::tally::Division;

/// From midnight, so that the first day is whole.
const DEFAULT_SINCE: PastTime = PastTime::DaysAgo {
    days: 30,
    time: jiff::civil::Time::midnight(),
};
const PRICES_VARIABLE: &str = "SQUADRANT_PRICES";
const MAX_PRICE_FILE: u64 = 64 * MIB;

#[derive(clap::Args)]
#[group(skip)]
pub struct Args {
    /// Only requests since then: 7d, today, monday, 2026-12-01 [default: the last 30 days]
    #[arg(long, value_name = "TIME", value_parser = time::parse_past_time)]
    since: Option<PastTime>,
    /// Print a row for each of these [default: day]
    #[arg(long, value_name = "LIST", value_delimiter = ',', value_parser = word_list_parser::<By>())]
    by: Vec<WordList<By>>,
    /// Fill in missing costs from this file, in LiteLLM's format [default: $SQUADRANT_PRICES]
    #[arg(long, value_name = "FILE", value_hint = clap::ValueHint::FilePath)]
    prices: Option<PathBuf>,
    #[command(flatten)]
    for_host: PartFlags,
    #[command(flatten)]
    flags: SessionRowFlags,
}

struct PriceFile {
    /// As the user has typed it.
    path: PathBuf,
    prices: PriceList,
}

impl CliCommand for Args {
    const SPEC: CommandSpec = CommandSpec {
        section: HelpSection::WhatWasSaid,
        rank: 3,
        description: "\
            Adds up the requests of all sessions, running or ended. Each request counts once, on \
            its own day, whichever forks, resumes and sub-agents repeat it. The cost is the \
            agent's own, and a price file fills in the rest. squadrant has no prices of its own, \
            and fetches none. --where can test any column, also one that is not in --by.",
        examples: &[
            Example::new("Each of the last 30 days", "usage"),
            Example::new(
                "Which sessions have used today's tokens?",
                "usage --since today --by session",
            ),
            Example::new(
                "By month and model, for a spreadsheet",
                "usage --since 1y --by month,model --excel",
            ),
            Example::new(
                "One sum over two machines",
                "usage --by week --host local,devbox",
            ),
        ],
        columns: || column::headings(USAGE_COLUMNS),
        ..CommandSpec::ROWS
    };

    fn run(&self, invocation: &mut Invocation<'_>) -> Result<CommandAnswer, Error> {
        let context = invocation.context;
        let by = self.keys();
        let mut plan = self.plan(invocation)?;
        let query = self.flags.filters.query_without_where(context)?;
        let mut division = Division {
            since: flags::time_of(&self.since.unwrap_or(DEFAULT_SINCE), "since", context)?,
            zone: context.time_zone(),
            by: by.clone(),
            prompt_limits: Vec::new(),
        };
        if self.for_host.is_asked() {
            return self.for_host.answer(plan, &query, division, invocation);
        }

        plan.set_remark_if_empty(explain_empty(&query, &plan));
        put_keys_first(&mut plan.selection, &by)?;
        let key_tests = take_key_tests(&mut plan);
        let tested_keys = key_tests.iter().filter_map(|test| row::key_of(test.column));
        division.by.extend(tested_keys);
        let price_file = self.read_price_file(context)?;
        if let Some(file) = &price_file {
            division.prompt_limits = file.prices.prompt_limits();
        }

        let is_for_people = plan.prints_table();
        let arguments = hosts::arguments(&division);
        let mut parts = plan.gather(&query.filter, &arguments, invocation, |invocation| {
            local::find_parts(&query, &division, is_for_people, invocation)
        })?;
        parts.retain(|part| key_tests.iter().all(|test| test.holds(part)));
        if let Some(file) = &price_file {
            file.fill_in(&mut parts, invocation);
        }

        let rows = row::merge(parts, &by);
        let table = UsageTable {
            by,
            since: division.zone.to_datetime(division.since),
            has_prices: price_file.is_some(),
        };
        plan.set_layout(move |rows, style| output::usage::render(rows, &table, style));
        Ok(plan.answer(rows, invocation))
    }
}

impl Args {
    /// The hosts are added afterwards, so that `--host` brings no column. A row may sum up several.
    fn plan(&self, invocation: &Invocation<'_>) -> Result<RowPlan<UsageRow>, Error> {
        let flags = RowFlags {
            conditions: Some(&self.flags.filters.conditions),
            sort: Some(&self.flags.sort),
            count: Some(&self.flags.count),
            ..RowFlags::new(&self.flags.output)
        };
        let mut plan = flags.plan(USAGE_COLUMNS, invocation)?;
        plan.hosts = self.flags.hosts.hosts(invocation.context)?;
        Ok(plan)
    }

    fn keys(&self) -> Vec<By> {
        let mut keys = Vec::new();
        for key in flatten(&self.by) {
            if !keys.contains(&key) {
                keys.push(key);
            }
        }
        if keys.is_empty() {
            keys.push(By::Day);
        }
        keys
    }

    fn read_price_file(&self, context: &Context) -> Result<Option<PriceFile>, Error> {
        let (source, path) = match (&self.prices, context.var(PRICES_VARIABLE)) {
            (Some(path), _) => ("--prices", path.clone()),
            (None, Some(path)) => (PRICES_VARIABLE, PathBuf::from(path)),
            (None, None) => return Ok(None),
        };
        let contents = file::read_users_own(&context.absolute(&path)?, MAX_PRICE_FILE);
        match contents.and_then(|text| PriceList::parse(&text)) {
            Ok(prices) => Ok(Some(PriceFile { path, prices })),
            Err(fault) => {
                let message = format!("{source} {}: {fault}", text::show_path(&path));
                Err(Error::failure(message).with_argument("prices"))
            }
        }
    }
}

impl PriceFile {
    fn fill_in(&self, parts: &mut [UsageRow], invocation: &mut Invocation<'_>) {
        let missing = Vec::from_iter(self.prices.fill_in(parts));
        if !missing.is_empty() {
            let path = text::show_path(&self.path);
            invocation.warn(format!("{path} has no price for {}", missing.join(", ")));
        }
    }
}

/// Puts the keys before the default columns, in the order of `--by`. Refuses any other key, since
/// no row has a value for it.
fn put_keys_first(selection: &mut Selection<UsageRow>, by: &[By]) -> Result<(), Error> {
    for column in selection
        .columns
        .iter()
        .copied()
        .chain(selection.order.columns())
    {
        if let Some(key) = row::key_of(column).filter(|key| !by.contains(key)) {
            let (name, key) = (column.heading.name, key.word());
            let message = format!("the column {name} needs --by {key}");
            return Err(Error::failure(message).with_argument("by"));
        }
    }
    if selection.added.is_some() {
        selection
            .columns
            .retain(|column| row::key_of(column).is_none());
        selection
            .columns
            .splice(..0, by.iter().map(|key| row::column_of(*key)));
        if by.contains(&By::Session) {
            selection.columns.push(row::NAME);
        }
    }
    Ok(())
}

/// A test of a key applies to the requests, before they are added up.
fn take_key_tests(plan: &mut RowPlan<UsageRow>) -> Vec<Condition<UsageRow>> {
    let tests_a_key = |test: &mut Condition<UsageRow>| row::key_of(test.column).is_some();
    plan.conditions.extract_if(.., tests_a_key).collect()
}

fn explain_empty(query: &Query, plan: &RowPlan<UsageRow>) -> &'static str {
    if query.filter.is_empty() && plan.conditions.is_empty() {
        "no request was found in that period; --since looks further back"
    } else {
        "no request of that period matches the filters"
    }
}
