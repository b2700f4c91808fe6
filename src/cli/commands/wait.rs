//! `wait`.

use std::collections::HashSet;
use std::time::{Duration, Instant};

use jiff::SignedDuration;

use crate::base::error::{Error, Exit};
use crate::base::vocabulary::{self, Vocabulary};
use crate::base::vocabulary::{Several, flatten, several};
use crate::base::{text, time};
use crate::cli::flags::filters::Filters;
use crate::cli::flags::hosts::Machines;
use crate::cli::flags::output::{Arrangement, Output};
use crate::cli::presentation::Presentation;
use crate::cli::{Answer, Run};
use crate::collect;
use crate::collect::{Collector, Listing};
use crate::os::{Lookup, Pid, RunState, Table};
use crate::session::column::{self, Group};
use crate::session::progress::{Progress, Target};
use crate::session::selector::Index;
use crate::session::until::Goal;
use crate::session::{Order, Query, Session, Status};

/// A turn is over, or can't go on.
const DEFAULT_GOALS: &[Goal] = &[
    Goal::Status(Status::Idle),
    Goal::Status(Status::Shell),
    Goal::Status(Status::Waiting),
    Goal::Ended,
];
/// `agent & squadrant wait $!` names a process that has had no time to become a session.
const JUST_STARTED: SignedDuration = SignedDuration::from_secs(5);
const STARTUP: SignedDuration = SignedDuration::from_secs(30);
/// How often it looks while a process is becoming a session, since a short run that is missed has no row.
const STARTUP_TICK: Duration = Duration::from_millis(100);

#[derive(clap::Args)]
#[group(skip)]
pub struct Args {
    /// Sessions, as for show, or the pids that launched them; with none, all that pass the filters
    selector: Vec<String>,
    /// Stop at any of these states [default: idle,shell,waiting,ended]
    #[arg(long, value_name = "LIST", value_delimiter = ',', value_parser = several::<Goal>())]
    until: Vec<Several<Goal>>,
    /// Stop as soon as one of the sessions gets there
    #[arg(long)]
    any: bool,
    /// First wait for the status to change, as after sending a prompt
    #[arg(long)]
    next: bool,
    /// Allow this long for a session to appear
    #[arg(long, value_name = "DURATION", value_parser = time::parse_duration)]
    appear: Option<SignedDuration>,
    /// Exit 6 if a turn failed
    #[arg(long)]
    check: bool,
    /// Give up after this long, with exit code 124
    #[arg(long, value_name = "DURATION", value_parser = time::parse_duration)]
    timeout: Option<SignedDuration>,
    #[command(flatten)]
    filters: Filters,
    #[command(flatten)]
    machines: Machines,
    #[command(flatten)]
    output: Output,
    #[command(flatten)]
    arrangement: Arrangement,
}

pub fn run(args: &Args, run: &mut Run<'_>) -> Result<Answer, Error> {
    let is_single = args.selector.len() == 1;
    let presentation = Presentation::new(
        &args.output,
        &args.arrangement,
        &args.machines,
        Group::Standard,
        is_single,
        run,
    )?;
    let mut query = Query {
        columns: presentation.columns(),
        ..args.machines.query(&args.filters, run.context)?
    };
    if args.selector.is_empty() && query.filter.is_empty() {
        return Err(Error::failure(
            "name a session to wait for, or give a filter; --running means all of them",
        ));
    }
    if args.check {
        query.columns.push(column::ERROR);
    }
    let mut wait = Wait::new(args, query, run);
    let mut rows = wait.until_over(run)?;

    let mut exit = Exit::Done;
    for row in rows.iter().filter(|row| args.check && row.has_failed()) {
        (run.tell)(&format!(
            "'{}' failed: {}",
            row.label(),
            row.error().map_or("", |error| &error.message)
        ));
        exit = Exit::TurnFailed;
    }
    presentation.order().sort(&mut rows);
    Ok(Answer {
        exit,
        ..presentation.answer(rows, &[])
    })
}

struct Wait<'a> {
    args: &'a Args,
    query: Query,
    collector: Collector,
    progress: Progress,
    started: Instant,
    /// The pids among the selectors that had only just started when the wait did.
    newborn: HashSet<Pid>,
}

impl<'a> Wait<'a> {
    fn new(args: &'a Args, query: Query, run: &Run<'_>) -> Self {
        let goals = if args.until.is_empty() {
            DEFAULT_GOALS.to_vec()
        } else {
            flatten(&args.until)
        };
        let targets = args
            .selector
            .iter()
            .cloned()
            .map(Target::Expected)
            .collect();
        let is_newborn = |pid: &Pid| {
            let process = Table::default().process(*pid).found();
            process.is_some_and(|process| {
                jiff::Timestamp::now().duration_since(process.started) < JUST_STARTED
            })
        };
        let pids = args
            .selector
            .iter()
            .filter_map(|text| local_pid(text, &query));
        let newborn = pids.filter(is_newborn).collect();
        Self {
            args,
            query,
            collector: Collector::following(run.context),
            progress: Progress {
                targets,
                goals,
                next: args.next,
            },
            started: Instant::now(),
            newborn,
        }
    }

    fn until_over(&mut self, run: &mut Run<'_>) -> Result<Vec<Session>, Error> {
        let mut told = HashSet::new();
        let mut is_first = true;
        loop {
            let listing = self.list();
            // After the first listing only the hosts and the sessions' own files matter, and one warning is enough.
            let own: HashSet<_> = self
                .progress
                .followed()
                .filter_map(|followed| followed.row.record.as_ref())
                .collect();
            let warnings = listing.warnings.iter().filter(|warning| {
                is_first || own.contains(&warning.path) || listing.failed_hosts.contains(warning)
            });
            run.warn(warnings.filter(|warning| told.insert(warning.path.clone())));
            if is_first {
                run.check_agents(&self.query, &listing)?;
                is_first = false;
            }
            if self.progress.is_choosing() {
                run.lacks_a_host = !listing.failed_hosts.is_empty();
            }
            let sessions = Index::of(&listing.sessions);
            self.progress.advance(&sessions, &listing.departed);
            self.find(&listing, &sessions, run)?;
            if let Some(outcome) = self.outcome() {
                return outcome;
            }
            let left = self.left_of(self.args.timeout).unwrap_or(Duration::MAX);
            if left.is_zero() {
                return Err(self.timed_out());
            }
            self.collector.pause(if self.expects_a_process() {
                left.min(STARTUP_TICK)
            } else {
                left
            });
        }
    }

    fn list(&mut self) -> Listing {
        if self.progress.targets.is_empty() {
            let mut query = self.query.clone();
            query.filter.running = true;
            query.columns.extend([column::NAME, column::IS_SELF]);
            query.order = Some(Order::default());
            return self.collector.list(&query);
        }
        self.collector.list(&Query {
            scope: self.progress.scope(),
            ..self.query.clone()
        })
    }

    /// Follows the sessions that have turned up.
    fn find(
        &mut self,
        listing: &Listing,
        sessions: &Index<'_>,
        run: &mut Run<'_>,
    ) -> Result<(), Error> {
        if self.progress.targets.is_empty() {
            for session in listing.sessions.iter().filter(|session| !session.is_self) {
                self.check_reachable(session, run)?;
                self.progress.targets.push(self.progress.begin(session));
            }
            return Ok(());
        }
        for index in 0..self.progress.targets.len() {
            let Target::Expected(selector) = &self.progress.targets[index] else {
                continue;
            };
            let pid = local_pid(selector, &self.query);
            let is_newborn = pid.is_some_and(|pid| self.newborn.contains(&pid));
            let allowance = self.left_of(self.args.appear.or(is_newborn.then_some(STARTUP)));
            self.progress.targets[index] = match (sessions.select(selector), allowance) {
                (Ok(session), _) => {
                    self.check_reachable(session, run)?;
                    self.progress.begin(session)
                }
                (Err(error), Some(_))
                    if error.exit == Exit::NotFound && pid.is_some_and(is_gone) =>
                {
                    self.progress.gone(selector)
                }
                (Err(error), Some(left)) if error.exit == Exit::NotFound && !left.is_zero() => {
                    continue;
                }
                (Err(error), _) => return Err(listing.select(selector).err().unwrap_or(error)),
            };
        }
        Ok(())
    }

    fn expects_a_process(&self) -> bool {
        self.progress
            .expected()
            .any(|selector| local_pid(selector, &self.query).is_some())
    }

    fn outcome(&self) -> Option<Result<Vec<Session>, Error>> {
        if self.progress.targets.is_empty() {
            return match self.left_of(self.args.appear) {
                Some(left) if !left.is_zero() => None,
                None if !self.args.any => Some(Ok(Vec::new())),
                _ => Some(Err(Error::new(
                    Exit::NotFound,
                    "no running session matches the filters",
                ))),
            };
        }
        let ended = |name| Error::new(Exit::Ended, format!("'{name}' has ended")).blame("selector");
        Some(self.progress.outcome(self.args.any)?.map_err(ended))
    }

    fn left_of(&self, allowed: Option<SignedDuration>) -> Option<Duration> {
        Some(
            allowed?
                .unsigned_abs()
                .saturating_sub(self.started.elapsed()),
        )
    }

    fn timed_out(&self) -> Error {
        let mut message = "timed out".to_owned();
        for target in &self.progress.targets {
            match target {
                Target::Followed(followed) => {
                    message += &format!(
                        "; '{}' is {}",
                        followed.row.label(),
                        followed.row.status.word()
                    );
                }
                Target::Expected(selector) => {
                    message += &format!("; '{}' has not appeared", text::escape(selector))
                }
                Target::Reached(_) | Target::Missed(_) => {}
            }
        }
        Error::new(Exit::Timeout, message).blame("timeout")
    }

    fn check_reachable(&self, session: &Session, run: &mut Run<'_>) -> Result<(), Error> {
        let goals = flatten(&self.args.until);
        let statuses = collect::statuses(session);
        let unreachable: Vec<Goal> = goals
            .iter()
            .copied()
            .filter(|goal| !goal.is_reachable(statuses))
            .collect();
        let reported = if statuses.is_empty() {
            "no status".to_owned()
        } else {
            vocabulary::list(statuses)
        };
        let problem = format!(
            "{} can't report {}; it reports {reported}",
            session.agent,
            vocabulary::list(&unreachable)
        );
        match unreachable.len() {
            0 => {}
            count if count == goals.len() => return Err(Error::failure(problem).blame("until")),
            _ => (run.tell)(&format!("warning: {problem}")),
        }
        Ok(())
    }
}

/// With other hosts a pid may be one of theirs, which says nothing here.
fn local_pid(selector: &str, query: &Query) -> Option<Pid> {
    Pid::parse(selector).filter(|_| query.is_local())
}

fn is_gone(pid: Pid) -> bool {
    match Table::default().process(pid) {
        Lookup::Found(process) => process.state == RunState::Zombie,
        lookup => lookup != Lookup::Hidden,
    }
}
