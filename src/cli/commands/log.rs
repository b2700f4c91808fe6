//! `log`.

use std::collections::HashMap;
use std::collections::hash_map::Entry;
use std::sync::Arc;
use std::time::Duration;

use jiff::{SignedDuration, Timestamp};

use crate::base::error::{Error, Exit};
use crate::base::time::{self, Moment};
use crate::base::vocabulary::{Several, Vocabulary, flatten, several};
use crate::cli::flags::filters::{self, Filters, Search};
use crate::cli::flags::hosts::Machines;
use crate::cli::flags::output::{Output, Sorting};
use crate::cli::flags::tally::Tally;
use crate::cli::run::{Answer, Run};
use crate::cli::selectors::{self, EVER};
use crate::collect::log::{self, Choice, LOG_COLUMNS, LogRow, Printed, Source};
use crate::collect::remote::rows;
use crate::collect::{Collector, Listing};
use crate::os;
use crate::output::conversation::Narrator;
use crate::output::{Format, Style};
use crate::session::column::{self, Column, Group};
use crate::session::{Hosts, LOCAL, Query, Scope, Session};
use crate::transcript::Transcript;
use crate::transcript::conversation::Kind;
use crate::transcript::grep::Grep;

const DAY: SignedDuration = SignedDuration::from_hours(24);
/// An agent may log a row this long after its time.
const LATENESS: SignedDuration = SignedDuration::from_mins(10);

#[derive(clap::Args)]
#[group(skip)]
pub struct Args {
    /// The sessions, running or ended [default: all that pass the filters]
    #[arg(value_name = "SELECTOR")]
    selector: Vec<String>,
    /// Only these kinds of rows
    #[arg(long, value_name = "LIST", value_delimiter = ',', value_parser = several::<Kind>())]
    kind: Vec<Several<Kind>>,
    /// Only what was said since then [default: 1d, or with a selector or --grep any time]
    #[arg(long, value_name = "TIME", value_parser = time::parse_moment)]
    since: Option<Moment>,
    /// Only the last N rows
    #[arg(short = 'n', long, value_name = "N")]
    limit: Option<usize>,
    /// Go on printing what is said
    #[arg(short, long, conflicts_with_all = ["count", "quiet", "sort"])]
    follow: bool,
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

impl Args {
    pub fn is_question(&self) -> bool {
        !self.follow
    }
}

pub fn run(args: &Args, run: &mut Run<'_>) -> Result<Answer, Error> {
    let style = args.output.style(run)?;
    let mut selection = args
        .output
        .select(LOG_COLUMNS, Group::Standard, &args.sorting)?;
    let is_for_people = style.format == Format::Table
        && selection.added.as_ref().is_some_and(Vec::is_empty)
        && !args.output.long;
    let (hosts, now) = (args.machines.hosts(run.context)?, (run.context.clock)());
    LOG_COLUMNS
        .last()
        .filter(|_| hosts.is_some())
        .into_iter()
        .for_each(|host| selection.add(host));
    let usual = (args.selector.is_empty() && args.search.grep.is_empty()).then_some(DAY);
    let age = args
        .since
        .map(|since| filters::age(&since, run.context, "since"))
        .transpose()?
        .or(usual);
    let choice = Choice {
        since: age.map(|age| time::before(now, age)),
        limit: args.limit.unwrap_or(usize::MAX),
        kinds: flatten(&args.kind),
        grep: Grep::new(&args.search.grep),
        conditions: args.filters.conditions.on(LOG_COLUMNS, run.context)?,
        is_following: false,
    };
    let query = Query {
        columns: vec![column::NAME],
        ..args.filters.query_for_other_rows(run.context)?
    };
    let mut reader = Reader {
        args,
        hosts,
        query,
        sources: HashMap::new(),
        missing: None,
    };
    reader.find(age.unwrap_or(EVER), run)?;

    let narrator = is_for_people
        .then(|| Narrator::new(run.context.time_zone(), now, args.selector.len() != 1));
    let mut printer = Printer {
        narrator,
        columns: selection.columns,
        style,
        count: 0,
    };
    if args.follow {
        return follow(&mut reader, choice, &mut printer, run);
    }
    if args.tally.is_quiet() && reader.hosts.is_none() {
        let count = usize::from(has_a_row(&reader, choice, run));
        return Ok(args
            .tally
            .answer(count)
            .unwrap_or_else(|| Answer::text(String::new())));
    }
    let is_in_order =
        args.limit.is_none() && selection.order.0.is_empty() && reader.hosts.is_none();
    let mut rows =
        if is_in_order && !args.tally.is_asked() && run.can_stream && printer.can_stream() {
            stream(&reader, &choice, &mut printer, run)?
        } else {
            reader.read(&choice, run)?
        };
    if is_for_people && rows.is_empty() && printer.count == 0 && !args.tally.is_asked() {
        (run.tell)(if age.is_some() {
            "nothing that fits was said in that time; --since looks further back"
        } else {
            "nothing that fits was said"
        });
    }
    selection.order.sort(&mut rows);
    Ok(args
        .tally
        .answer(rows.len())
        .unwrap_or_else(|| printer.answer(rows)))
}

/// Lays out rows, in one piece or in several.
struct Printer {
    /// `None` unless the rows are for people.
    narrator: Option<Narrator>,
    columns: Vec<&'static Column<LogRow>>,
    style: Style,
    /// How many rows it has been given.
    count: usize,
}

impl Printer {
    /// An array and a table can't be printed in pieces.
    fn can_stream(&self) -> bool {
        self.narrator.is_some()
            || self.style.template.is_some()
            || !matches!(self.style.format, Format::Json | Format::Table)
    }

    fn answer(&mut self, rows: Vec<LogRow>) -> Answer {
        self.count += rows.len();
        let answer = match &mut self.narrator {
            Some(narrator) => Answer::text(narrator.tell(&rows, &self.style)),
            None => Answer::rows(rows, self.columns.clone(), self.style.clone()),
        };
        self.style.header = false;
        answer
    }
}

fn has_a_row(reader: &Reader<'_>, choice: Choice, run: &mut Run<'_>) -> bool {
    const AT_ONCE: usize = 8;
    let choice = Choice {
        limit: choice.limit.min(1),
        ..choice
    };
    reader.sources().chunks(AT_ONCE).any(|sources| {
        let (mut rows, warnings) = log::read(sources, &choice);
        run.warn(&warnings);
        choice.merge(&mut rows);
        !rows.is_empty()
    })
}

/// Prints each row once no unread session can come before it, and returns those that are left.
fn stream(
    reader: &Reader<'_>,
    choice: &Choice,
    printer: &mut Printer,
    run: &mut Run<'_>,
) -> Result<Vec<LogRow>, Error> {
    let mut pending = Vec::new();
    for batch in log::batches(&reader.sources()) {
        if os::is_reader_gone() {
            break;
        }
        let (rows, warnings) = log::read(&batch.sources, choice);
        run.warn(&warnings);
        pending.extend(rows);
        choice.merge(&mut pending);
        let ready = pending.partition_point(|row| row.said.time < batch.complete_before);
        run.print(&printer.answer(pending.drain(..ready).collect()))?;
    }
    Ok(pending)
}

fn follow(
    reader: &mut Reader<'_>,
    mut choice: Choice,
    printer: &mut Printer,
    run: &mut Run<'_>,
) -> Result<Answer, Error> {
    let started = (run.context.clock)();
    let mut rows = reader.read(&choice, run)?;
    os::succeed_on_interrupt();
    if printer.style.format == Format::Json {
        printer.style.format = Format::Jsonl;
    }
    let first = choice.since;
    choice = Choice {
        limit: usize::MAX,
        is_following: true,
        ..choice
    };
    let mut collector = Collector::following(run.context);
    let mut printed = None;
    let mut looked = started;
    loop {
        // The rows of the last minutes are read again and again. Those from before the start count as printed.
        choice.since = first.max(Some(time::before(looked, LATENESS)));
        looked = (run.context.clock)();
        let recent = reader.read(&choice, run)?;
        let earlier = recent.iter().filter(|row| row.said.time < Some(started));
        let known = printed.get_or_insert_with(|| Printed::of(earlier.chain(&rows)));
        rows.extend(known.keep_new(recent, choice.since));
        run.print(&printer.answer(std::mem::take(&mut rows)))?;
        collector.pause(Duration::MAX);
        if os::is_reader_gone() {
            return Ok(Answer::text(String::new()));
        }
        let listing = collector.list(&reader.query);
        if reader.hosts.is_some() {
            std::thread::sleep(Duration::from_secs(2));
        }
        if reader.args.selector.is_empty() {
            // An ended session has been read for the last time. If it is resumed, a listing has it again.
            reader
                .sources
                .retain(|_, source| source.session.is_running());
            reader.add(listing);
        }
    }
}

struct Reader<'a> {
    args: &'a Args,
    hosts: Option<Hosts>,
    query: Query,
    /// The sessions of this machine that are read, by their agent and id.
    sources: HashMap<(String, Option<String>), Source>,
    /// Why a selector fits nothing here, where another host may have its session.
    missing: Option<Error>,
}

impl Reader<'_> {
    fn is_local(&self) -> bool {
        self.hosts.as_ref().is_none_or(Hosts::has_local)
    }

    fn find(&mut self, age: SignedDuration, run: &mut Run<'_>) -> Result<(), Error> {
        for selector in self
            .args
            .selector
            .iter()
            .filter(|_| self.is_local())
            .collect::<Vec<_>>()
        {
            match selectors::find(selector, &self.query, run) {
                Ok((session, Some(transcript))) => self.insert(session, transcript),
                Ok((session, None)) => (run.tell)(&format!(
                    "warning: {} has no log that can be read",
                    session.label()
                )),
                Err(error) if self.hosts.is_some() && error.exit == Exit::NotFound => {
                    self.missing = Some(error)
                }
                Err(error) => return Err(error),
            }
        }
        if self.args.selector.is_empty() && self.is_local() {
            if !self.query.filter.running {
                self.add(run.list(&Query {
                    scope: Scope::Ended(age),
                    ..self.query.clone()
                })?);
            }
            self.add(run.list(&self.query)?);
        }
        Ok(())
    }

    fn add(&mut self, mut listing: Listing) {
        for session in listing
            .sessions
            .into_iter()
            .filter(|_| self.is_local())
            .collect::<Vec<_>>()
        {
            if let Some(transcript) = listing.transcripts.remove(&session.key) {
                self.insert(session, transcript);
            }
        }
    }

    fn insert(&mut self, session: Session, transcript: Arc<dyn Transcript>) {
        let session = Session {
            host: self.hosts.as_ref().map(|_| LOCAL.to_owned()),
            ..session
        };
        match self
            .sources
            .entry((session.agent.to_string(), session.id.clone()))
        {
            Entry::Occupied(known) => known.into_mut().update(session, transcript),
            Entry::Vacant(slot) => _ = slot.insert(Source::new(session, transcript)),
        }
    }

    fn sources(&self) -> Vec<&Source> {
        let mut sources: Vec<_> = self.sources.values().collect();
        sources.sort_by_key(|source| source.session.key);
        sources
    }

    fn read(&mut self, choice: &Choice, run: &mut Run<'_>) -> Result<Vec<LogRow>, Error> {
        let (mut rows, warnings) = log::read(&self.sources(), choice);
        run.warn(&warnings);
        if let Some(hosts) = &self.hosts {
            let answers = rows::ask(
                run.context,
                hosts,
                "log",
                &self.remote_arguments(choice, (run.context.clock)()),
                &self.query.filter,
                log::from_json,
            );
            // A host that lacks the session says so with 1.
            let (lacking, failed): (Vec<_>, Vec<_>) = answers
                .failures
                .into_iter()
                .partition(|(_, code)| *code == Some(1));
            run.warn(
                answers
                    .warnings
                    .iter()
                    .chain(failed.iter().map(|(warning, _)| warning)),
            );
            run.lacks_a_host |= !failed.is_empty();
            if self.sources.is_empty()
                && lacking.len() == hosts.others().count()
                && !self.args.selector.is_empty()
            {
                return Err(self.missing.take().unwrap_or_else(|| {
                    Error::new(Exit::NotFound, "no session on those hosts matches")
                }));
            }
            rows.extend(answers.rows.into_iter().filter(|row| choice.accepts(row)));
        }
        choice.merge(&mut rows);
        Ok(rows)
    }

    fn remote_arguments(&self, choice: &Choice, now: Timestamp) -> Vec<String> {
        let mut words = Vec::from_iter(
            choice
                .since
                .map(|since| format!("--since={}ms", now.duration_since(since).as_millis())),
        );
        words.extend(
            (choice.limit < usize::MAX && choice.conditions.is_empty())
                .then(|| format!("--limit={}", choice.limit)),
        );
        words.extend(
            choice
                .kinds
                .iter()
                .map(|kind| format!("--kind={}", kind.word())),
        );
        words.extend(
            self.args
                .search
                .grep
                .iter()
                .map(|text| format!("--grep={text}")),
        );
        words
            .into_iter()
            .chain(["--".to_owned()])
            .chain(self.args.selector.clone())
            .collect()
    }
}
