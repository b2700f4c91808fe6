//! `wait`.

use std::collections::HashSet;
use std::time::{Duration, Instant};

use jiff::SignedDuration;

use super::{Answer, Run, show};
use crate::base::error::{Error, Exit};
use crate::base::vocabulary::{self, Vocabulary, words};
use crate::collect::Memory;
use crate::collect::agent;
use crate::collect::monitor::Monitor;
use crate::collect::supervisor::wolfpack;
use crate::session::column::Group;
use crate::session::until::{self, Goal, Pin};
use crate::session::{Needs, ProcessState, Session};

#[derive(clap::Args)]
#[group(skip)]
pub struct Args {
    /// Stop at any of these states; a turn is over at idle,shell
    #[arg(long, required = true, value_name = "LIST", value_delimiter = ',', value_parser = words::<Goal>())]
    until: Vec<Goal>,
    /// First wait for the status to change, as after sending a prompt
    #[arg(long)]
    next: bool,
    /// Give up after this long, with exit code 124
    #[arg(long, value_name = "DURATION", value_parser = crate::base::time::parse_duration)]
    timeout: Option<SignedDuration>,
    #[command(flatten)]
    target: show::Args,
}

pub fn run(args: &Args, run: &mut Run<'_>) -> Result<Answer, Error> {
    let (started, output) = (Instant::now(), &args.target.output);
    let (style, selection) = (output.style(run)?, output.select_sessions(Group::Standard)?);
    let needs = selection.needs() | Needs::CREWS | Needs::SIGNALS;
    let mut told = HashSet::new();
    let mut session = args.target.find(run, needs)?;
    check_reachable(&args.until, &session, run)?;

    let mut pin = Pin::on(&session);
    let mut monitor = Monitor::new(run.context, args.target.filters.request(needs));
    let (mut must_move, mut memory) = (args.next, Memory::default());
    loop {
        let state = if session.is_running() { Goal::Status(session.status()) } else { Goal::Ended };
        if (!must_move || state == Goal::Ended) && args.until.contains(&state) {
            return Ok(Answer::row(session, selection.columns, style));
        }
        if state == Goal::Ended {
            return Err(Error::new(Exit::Ended, format!("'{}' has ended", session.label())).blame("selector"));
        }
        let left = args
            .timeout
            .map_or(Duration::MAX, |timeout| timeout.unsigned_abs().saturating_sub(started.elapsed()));
        if left.is_zero() {
            return Err(Error::new(
                Exit::Timeout,
                format!("timed out; '{}' is {}", session.label(), state.word()),
            )
            .blame("timeout"));
        }
        monitor.pause(left);
        let mut listing = monitor.look(std::slice::from_ref(&session));
        listing.sessions.retain(|now| pin.holds(now));
        listing.describe(&mut memory);
        // Only its own file matters now, and one warning is enough.
        listing.warnings.retain(|warning| {
            session.record.as_ref() == Some(&warning.path) && told.insert(warning.path.clone())
        });
        run.warn(&mut listing.warnings);
        let now = listing.sessions.pop().unwrap_or_else(|| ended(session.clone()));
        must_move &= !until::has_moved(&session, &now);
        pin.follow(&now);
        session = now;
    }
}

/// The last row of a session that has left no record.
fn ended(last_seen: Session) -> Session {
    let notes = vec!["the session has ended; this is its last known row".to_owned()];
    Session { process: ProcessState::Gone, process_info: None, notes, ..last_seen }
}

fn check_reachable(goals: &[Goal], session: &Session, run: &mut Run<'_>) -> Result<(), Error> {
    let driver =
        agent::drivers().into_iter().find(|driver| !session.is_terminal && driver.name() == session.agent);
    let statuses = driver.map_or(wolfpack::STATUSES, |driver| driver.statuses());
    let unreachable: Vec<Goal> = goals.iter().copied().filter(|goal| !goal.is_reachable(statuses)).collect();
    let problem = format!(
        "{} can't report {}; it reports {}",
        session.agent,
        vocabulary::list(&unreachable),
        vocabulary::list(statuses)
    );
    match unreachable.len() {
        0 => {}
        count if count == goals.len() => return Err(Error::failure(problem).blame("until")),
        _ => (run.tell)(&format!("warning: {problem}")),
    }
    Ok(())
}
