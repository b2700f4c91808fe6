//! `log`.

use std::collections::HashMap;
use std::sync::Arc;
use std::time::Duration;

use jiff::{SignedDuration, Timestamp};

use super::filters::{self, Filters, Search};
use super::hosts::Machines;
use super::output::{Output, Sorting};
use super::run::{Answer, Run};
use super::selectors::{self, EVER};
use super::tally::Tally;
use crate::base::error::{Error, Exit};
use crate::base::time::{self, Moment};
use crate::base::vocabulary::{Several, Vocabulary, flatten, several};
use crate::collect::log::{self, Choice, LOG_COLUMNS, LogRow, Printed};
use crate::collect::remote::rows;
use crate::collect::{Collector, Listing};
use crate::os;
use crate::output::conversation::Narrator;
use crate::output::{Format, Style};
use crate::session::column::{self, Group};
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

/// The sessions of this machine that are read, by their agent and id.
type Sources = HashMap<(String, Option<String>), (Arc<Session>, Arc<dyn Transcript>)>;

pub fn run(args: &Args, run: &mut Run<'_>) -> Result<Answer, Error> {
    let (style, mut selection) =
        (args.output.style(run)?, args.output.select(LOG_COLUMNS, Group::Standard, &args.sorting)?);
    let is_for_people = style.format == Format::Table
        && selection.added.as_ref().is_some_and(Vec::is_empty)
        && !args.output.long;
    let (hosts, now) = (args.machines.hosts(run.context)?, (run.context.clock)());
    LOG_COLUMNS.last().filter(|_| hosts.is_some()).into_iter().for_each(|host| selection.add(host));
    let usual = (args.selector.is_empty() && args.search.grep.is_empty()).then_some(DAY);
    let age = args.since.map(|since| filters::age(&since, run.context, "since")).transpose()?.or(usual);
    let mut choice = Choice {
        since: age.map(|age| time::before(now, age)),
        limit: args.limit.unwrap_or(usize::MAX),
        kinds: flatten(&args.kind),
        grep: Grep::new(&args.search.grep),
        conditions: args.filters.conditions.on(LOG_COLUMNS, run.context)?,
    };
    let query = Query { columns: vec![column::NAME], ..args.filters.query_for_other_rows(run.context)? };
    let mut reader = Reader { args, hosts, query, sources: Sources::new(), missing: None };
    reader.find(age.unwrap_or(EVER), run)?;
    let mut rows = reader.read(&choice, run)?;

    let mut narrator = Narrator::new(run.context.time_zone(), now, args.selector.len() != 1);
    let mut answer = |rows: Vec<LogRow>, style: Style| match is_for_people {
        true => Answer::text(narrator.tell(&rows, &style)),
        false => Answer::rows(rows, selection.columns.clone(), style),
    };
    if !args.follow {
        if is_for_people && rows.is_empty() && !args.tally.is_asked() {
            (run.tell)(if age.is_some() {
                "nothing that fits was said in that time; --since looks further back"
            } else {
                "nothing that fits was said"
            });
        }
        selection.order.sort(&mut rows);
        return Ok(args.tally.answer(rows.len()).unwrap_or_else(|| answer(rows, style)));
    }

    os::succeed_on_interrupt();
    let mut style =
        Style { format: if style.format == Format::Json { Format::Jsonl } else { style.format }, ..style };
    let (mut collector, first) = (Collector::following(run.context), choice.since);
    let (mut printed, mut looked) = (None, now);
    loop {
        // The rows of the last minutes are read again and again. Those from before the start count as printed.
        (choice.since, choice.limit) = (first.max(Some(time::before(looked, LATENESS))), usize::MAX);
        looked = (run.context.clock)();
        let recent = reader.read(&choice, run)?;
        let earlier = recent.iter().filter(|row| row.said.time < Some(now));
        let known = printed.get_or_insert_with(|| Printed::of(earlier.chain(&rows)));
        rows.extend(known.keep_new(recent, choice.since));
        run.print(&answer(std::mem::take(&mut rows), style.clone()))?;
        (style.header, style.excel) = (false, None);
        collector.pause(Duration::MAX);
        if os::is_reader_gone() {
            return Ok(Answer::text(String::new()));
        }
        let listing = collector.list(&reader.query);
        if reader.hosts.is_some() {
            std::thread::sleep(Duration::from_secs(2));
        }
        if args.selector.is_empty() {
            reader.add(listing);
        }
    }
}

struct Reader<'a> {
    args: &'a Args,
    hosts: Option<Hosts>,
    query: Query,
    sources: Sources,
    /// Why a selector fits nothing here, where another host may have its session.
    missing: Option<Error>,
}

impl Reader<'_> {
    fn is_local(&self) -> bool {
        self.hosts.as_ref().is_none_or(Hosts::has_local)
    }

    fn find(&mut self, age: SignedDuration, run: &mut Run<'_>) -> Result<(), Error> {
        for selector in self.args.selector.iter().filter(|_| self.is_local()).collect::<Vec<_>>() {
            match selectors::find(selector, &self.query, run) {
                Ok((session, Some(transcript))) => self.insert(session, transcript),
                Ok((session, None)) => {
                    (run.tell)(&format!("warning: {} has no log that can be read", session.label()))
                }
                Err(error) if self.hosts.is_some() && error.exit == Exit::NotFound => {
                    self.missing = Some(error)
                }
                Err(error) => return Err(error),
            }
        }
        if self.args.selector.is_empty() && self.is_local() {
            if !self.query.filter.running {
                self.add(run.list(&Query { scope: Scope::Ended(age), ..self.query.clone() })?);
            }
            self.add(run.list(&self.query)?);
        }
        Ok(())
    }

    fn add(&mut self, mut listing: Listing) {
        for session in listing.sessions.into_iter().filter(|_| self.is_local()).collect::<Vec<_>>() {
            if let Some(transcript) = listing.transcripts.remove(&session.key) {
                self.insert(session, transcript);
            }
        }
    }

    fn insert(&mut self, session: Session, transcript: Arc<dyn Transcript>) {
        let session = Session { host: self.hosts.as_ref().map(|_| LOCAL.to_owned()), ..session };
        self.sources.insert((session.agent.to_string(), session.id.clone()), (Arc::new(session), transcript));
    }

    fn read(&mut self, choice: &Choice, run: &mut Run<'_>) -> Result<Vec<LogRow>, Error> {
        let mut sources: Vec<_> = self.sources.values().cloned().collect();
        sources.sort_by_key(|(session, _)| session.key);
        let (mut rows, warnings) = log::read(&sources, choice);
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
            let (lacking, failed): (Vec<_>, Vec<_>) =
                answers.failures.into_iter().partition(|(_, code)| *code == Some(1));
            run.warn(answers.warnings.iter().chain(failed.iter().map(|(warning, _)| warning)));
            run.lacks_a_host |= !failed.is_empty();
            if sources.is_empty() && lacking.len() == hosts.others().count() && !self.args.selector.is_empty()
            {
                return Err(self
                    .missing
                    .take()
                    .unwrap_or_else(|| Error::new(Exit::NotFound, "no session on those hosts matches")));
            }
            rows.extend(answers.rows.into_iter().filter(|row| choice.accepts(row)));
        }
        choice.merge(&mut rows);
        Ok(rows)
    }

    fn remote_arguments(&self, choice: &Choice, now: Timestamp) -> Vec<String> {
        let mut words = Vec::from_iter(
            choice.since.map(|since| format!("--since={}ms", now.duration_since(since).as_millis())),
        );
        words.extend(
            (choice.limit < usize::MAX && choice.conditions.is_empty())
                .then(|| format!("--limit={}", choice.limit)),
        );
        words.extend(choice.kinds.iter().map(|kind| format!("--kind={}", kind.word())));
        words.extend(self.args.search.grep.iter().map(|text| format!("--grep={text}")));
        words.into_iter().chain(["--".to_owned()]).chain(self.args.selector.clone()).collect()
    }
}
