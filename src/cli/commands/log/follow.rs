//! `log --follow` goes on printing new rows.

use std::time::Duration;
use std::{mem, thread};

use jiff::{SignedDuration, Timestamp};

use super::reader::LogReader;
use crate::base::error::Error;
use crate::base::time;
use crate::cli::answer::CommandAnswer;
use crate::cli::invocation::Invocation;
use crate::cli::plan::RowPlan;
use crate::collect::Collector;
use crate::collect::log::{LogFilter, LogRow, PrintedRows};
use crate::os;
use crate::output::OutputFormat;

/// An agent may log a row this long after the row's time, so that much is read again each time.
const MAX_LATENESS: SignedDuration = SignedDuration::from_mins(10);
/// The pause between two questions to other hosts, each of which takes a new connection.
const HOST_PAUSE: Duration = Duration::from_secs(2);

pub fn follow(
    mut reader: LogReader<'_>,
    mut filter: LogFilter,
    mut plan: RowPlan<LogRow>,
    invocation: &mut Invocation<'_>,
) -> Result<CommandAnswer, Error> {
    let clock = invocation.context.clock;
    let started = clock();
    let mut unprinted = reader.read(&filter, invocation)?;
    os::succeed_on_interrupt();
    if plan.style.format == OutputFormat::Json {
        plan.style.format = OutputFormat::Jsonl;
    }

    let asked_since = filter.since;
    filter.limit = None;
    filter.is_following = true;
    let mut collector = Collector::following(invocation.context);
    let mut printed = None;
    let mut last_read = started;
    loop {
        filter.since = asked_since.max(Some(time::before(last_read, MAX_LATENESS)));
        last_read = clock();
        let recent = reader.read(&filter, invocation)?;
        let printed = printed.get_or_insert_with(|| known_at_start(&unprinted, &recent, started));
        unprinted.extend(printed.keep_new(recent, filter.since));
        invocation.print(&plan.render(mem::take(&mut unprinted)))?;

        collector.pause(Duration::MAX);
        if os::is_reader_gone() {
            return Ok(CommandAnswer::nothing());
        }
        let listing = collector.list(&reader.query);
        if plan.hosts.is_some() {
            thread::sleep(HOST_PAUSE);
        }
        reader.update_sessions(listing);
    }
}

/// The `first` rows count as printed. So do older ones that `--limit` has left out.
fn known_at_start(first: &[LogRow], recent: &[LogRow], started: Timestamp) -> PrintedRows {
    let older = recent
        .iter()
        .filter(|row| row.said.time.is_none_or(|time| time < started));
    PrintedRows::new(older.chain(first))
}
