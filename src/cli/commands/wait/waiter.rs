//! Lists the sessions again and again, until a wait is over.

use std::collections::HashSet;
use std::path::PathBuf;
use std::time::{Duration, Instant};

use jiff::{SignedDuration, Timestamp};

use crate::base::error::{Error, Exit};
use crate::base::vocabulary::{self, Vocabulary, WordList, flatten, word_list_parser};
use crate::base::{text, time};
use crate::cli::invocation::{Invocation, check_agent_names};
use crate::collect::{self, Collector, Listing};
use crate::os::context::Context;
use crate::os::{Pid, ProcessTable};
use crate::session::column;
use crate::session::progress::{WaitProgress, WaitTarget};
use crate::session::selector::SelectorIndex;
use crate::session::until::Goal;
use crate::session::{Order, Query, Session, Status};

/// In these states a turn is over, or can't go on.
const DEFAULT_GOALS: &[Goal] = &[
    Goal::Status(Status::Idle),
    Goal::Status(Status::Shell),
    Goal::Status(Status::Waiting),
    Goal::Ended,
];
/// `agent & squadrant wait $!` names a process that has had no time to become a session. A process
/// that is younger than this counts as just started.
const JUST_STARTED: SignedDuration = SignedDuration::from_secs(5);
/// The time that a just started process is given to become a session.
const STARTUP_TIMEOUT: SignedDuration = SignedDuration::from_secs(30);
/// The pause while a process is becoming a session. A short run that is missed has no row.
const STARTUP_PAUSE: Duration = Duration::from_millis(100);

#[derive(clap::Args)]
#[group(skip)]
pub struct WaitFlags {
    /// Sessions, as for show, or the pids that launched them; with none, all that pass the filters
    pub selector: Vec<String>,
    /// Stop at any of these states [default: idle,shell,waiting,ended]
    #[arg(long, value_name = "LIST", value_delimiter = ',', value_parser = word_list_parser::<Goal>())]
    until: Vec<WordList<Goal>>,
    /// Stop as soon as one of the sessions reaches such a state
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
    pub check: bool,
    /// Give up after this long, with exit code 124
    #[arg(long, value_name = "DURATION", value_parser = time::parse_duration)]
    timeout: Option<SignedDuration>,
}

pub struct Waiter<'a> {
    flags: &'a WaitFlags,
    query: Query,
    collector: Collector,
    progress: WaitProgress,
    started: Instant,
    /// The pids among the selectors that had only just started when the wait did.
    just_started: HashSet<Pid>,
    /// The files and hosts that have had their one warning.
    warned: HashSet<PathBuf>,
}

impl<'a> Waiter<'a> {
    pub fn new(flags: &'a WaitFlags, query: Query, context: &Context) -> Self {
        let goals = if flags.until.is_empty() {
            DEFAULT_GOALS.to_vec()
        } else {
            flatten(&flags.until)
        };
        let selectors = &flags.selector;
        let just_started = selectors
            .iter()
            .filter_map(|selector| local_pid(selector, &query))
            .filter(|pid| has_just_started(*pid))
            .collect();
        Self {
            flags,
            query,
            collector: Collector::following(context),
            progress: WaitProgress {
                targets: selectors
                    .iter()
                    .cloned()
                    .map(WaitTarget::Expected)
                    .collect(),
                goals,
                needs_change: flags.next,
            },
            started: Instant::now(),
            just_started,
            warned: HashSet::new(),
        }
    }

    /// Blocks until the wait is over, and returns the sessions that reached a goal.
    pub fn wait(mut self, invocation: &mut Invocation<'_>) -> Result<Vec<Session>, Error> {
        let mut listing = self.list();
        for warning in &listing.warnings {
            if self.warned.insert(warning.path.clone()) {
                invocation.warn(warning);
            }
        }
        check_agent_names(&self.query, &listing)?;
        loop {
            self.advance(&listing, invocation)?;
            if let Some(result) = self.result() {
                return result;
            }
            self.pause()?;
            listing = self.list();
            self.warn_of_later_faults(&listing, invocation);
        }
    }

    /// Without selectors, the filters choose the sessions, once there are any.
    fn has_no_targets(&self) -> bool {
        self.progress.targets.is_empty()
    }

    fn list(&mut self) -> Listing {
        let mut query = self.query.clone();
        if self.has_no_targets() {
            query.filter.running = true;
            query.columns.extend([column::NAME, column::IS_SELF]);
            query.order = Some(Order::default());
        } else {
            query.scope = self.progress.scope();
        }
        self.collector.list(&query)
    }

    /// After the first listing, only the hosts and the followed sessions' own files matter.
    fn warn_of_later_faults(&mut self, listing: &Listing, invocation: &mut Invocation<'_>) {
        let records: HashSet<_> = self
            .progress
            .followed()
            .filter_map(|followed| followed.row.record.as_ref())
            .collect();
        for warning in &listing.warnings {
            let matters = records.contains(&warning.path) || listing.failed_hosts.contains(warning);
            if matters && self.warned.insert(warning.path.clone()) {
                invocation.warn(warning);
            }
        }
    }

    /// Moves the followed sessions on, and begins to follow those that have appeared.
    fn advance(&mut self, listing: &Listing, invocation: &mut Invocation<'_>) -> Result<(), Error> {
        // A failed host affects the exit code only if a session was still being looked for.
        if self.progress.has_sessions_to_find() {
            invocation.lacks_a_host = !listing.failed_hosts.is_empty();
        }
        let sessions = SelectorIndex::new(&listing.sessions);
        self.progress.advance(&sessions, &listing.departed);
        if self.has_no_targets() {
            self.follow_all(listing, invocation)
        } else {
            self.follow_selected(listing, &sessions, invocation)
        }
    }

    /// Begins to follow every listed session but the caller's own.
    fn follow_all(
        &mut self,
        listing: &Listing,
        invocation: &mut Invocation<'_>,
    ) -> Result<(), Error> {
        for session in listing.sessions.iter().filter(|session| !session.is_self) {
            self.check_goals_are_reachable(session, invocation)?;
            self.progress
                .targets
                .push(self.progress.target_for_found(session));
        }
        Ok(())
    }

    /// Begins to follow each selector's session that has appeared. A selector that matches nothing
    /// is an error, unless its session still has time to appear, or its process has exited
    /// meanwhile.
    fn follow_selected(
        &mut self,
        listing: &Listing,
        sessions: &SelectorIndex<'_>,
        invocation: &mut Invocation<'_>,
    ) -> Result<(), Error> {
        for index in 0..self.progress.targets.len() {
            let WaitTarget::Expected(selector) = &self.progress.targets[index] else {
                continue;
            };
            let error = match sessions.select(selector) {
                Ok(session) => {
                    self.check_goals_are_reachable(session, invocation)?;
                    self.progress.targets[index] = self.progress.target_for_found(session);
                    continue;
                }
                Err(error) => error,
            };
            let pid = local_pid(selector, &self.query);
            if error.exit == Exit::NotFound
                && let Some(timeout) = self.appear_timeout(pid)
            {
                if pid.is_some_and(is_gone) {
                    self.progress.targets[index] = self.progress.target_for_exited(selector);
                    continue;
                }
                if !self.time_left(timeout).is_zero() {
                    continue;
                }
            }
            // `Listing::select` fails with the same error, but may add a hint to it.
            return Err(listing.select(selector).err().unwrap_or(error));
        }
        Ok(())
    }

    /// How long a selector's session has to appear, or `None` if it must be there at once.
    fn appear_timeout(&self, pid: Option<Pid>) -> Option<SignedDuration> {
        if self.flags.appear.is_some() {
            self.flags.appear
        } else if pid.is_some_and(|pid| self.just_started.contains(&pid)) {
            Some(STARTUP_TIMEOUT)
        } else {
            None
        }
    }

    /// The result of the wait, or `None` while it goes on.
    fn result(&self) -> Option<Result<Vec<Session>, Error>> {
        if self.has_no_targets() {
            return self.result_without_sessions();
        }
        let outcome = self.progress.outcome(self.flags.any)?;
        Some(outcome.map_err(|name| {
            Error::new(Exit::Ended, format!("'{name}' has ended")).with_argument("selector")
        }))
    }

    fn result_without_sessions(&self) -> Option<Result<Vec<Session>, Error>> {
        match self.flags.appear {
            Some(timeout) if !self.time_left(timeout).is_zero() => None,
            // There is nobody to wait for, so all are done.
            None if !self.flags.any => Some(Ok(Vec::new())),
            _ => {
                let message = "no running session matches the filters";
                Some(Err(Error::new(Exit::NotFound, message)))
            }
        }
    }

    /// Sleeps until something may have changed. Fails if `--timeout` is over.
    fn pause(&mut self) -> Result<(), Error> {
        let mut limit = match self.flags.timeout {
            Some(timeout) => self.time_left(timeout),
            None => Duration::MAX,
        };
        if limit.is_zero() {
            return Err(self.timeout_error());
        }
        if self.expects_a_process() {
            limit = limit.min(STARTUP_PAUSE);
        }
        self.collector.pause(limit);
        Ok(())
    }

    fn expects_a_process(&self) -> bool {
        self.progress
            .expected()
            .any(|selector| local_pid(selector, &self.query).is_some())
    }

    fn time_left(&self, timeout: SignedDuration) -> Duration {
        let elapsed = self.started.elapsed();
        timeout.unsigned_abs().saturating_sub(elapsed)
    }

    fn timeout_error(&self) -> Error {
        let mut parts = vec!["timed out".to_owned()];
        for target in &self.progress.targets {
            match target {
                WaitTarget::Followed(followed) => {
                    let session = &followed.row;
                    parts.push(format!(
                        "'{}' is {}",
                        session.label(),
                        session.status.word()
                    ));
                }
                WaitTarget::Expected(selector) => {
                    parts.push(format!("'{}' has not appeared", text::escape(selector)));
                }
                WaitTarget::Reached(_) | WaitTarget::Missed(_) => {}
            }
        }
        Error::new(Exit::Timeout, parts.join("; ")).with_argument("timeout")
    }

    /// Warns of each state in `--until` that the session's agent never reports. Fails if that is
    /// true of them all.
    fn check_goals_are_reachable(
        &self,
        session: &Session,
        invocation: &mut Invocation<'_>,
    ) -> Result<(), Error> {
        let goals = flatten(&self.flags.until);
        let statuses = collect::possible_statuses(session);
        let mut unreachable = goals.clone();
        unreachable.retain(|goal| !goal.is_reachable(statuses));
        if unreachable.is_empty() {
            return Ok(());
        }
        let reported = if statuses.is_empty() {
            "no status".to_owned()
        } else {
            vocabulary::join_words(statuses)
        };
        let problem = format!(
            "{} can't report {}; it reports {reported}",
            session.agent,
            vocabulary::join_words(&unreachable)
        );
        if unreachable.len() == goals.len() {
            return Err(Error::failure(problem).with_argument("until"));
        }
        invocation.warn(problem);
        Ok(())
    }
}

/// The selector as a pid of this machine. With other hosts, a pid may be one of theirs.
fn local_pid(selector: &str, query: &Query) -> Option<Pid> {
    if query.is_local() {
        Pid::parse(selector)
    } else {
        None
    }
}

fn has_just_started(pid: Pid) -> bool {
    let process = ProcessTable::default().process(pid).found();
    process.is_some_and(|process| Timestamp::now().duration_since(process.started) < JUST_STARTED)
}

fn is_gone(pid: Pid) -> bool {
    ProcessTable::default().process(pid).has_exited()
}
