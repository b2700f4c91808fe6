//! `wait`.

use std::collections::HashSet;
use std::time::{Duration, Instant};

use jiff::SignedDuration;

use super::{Answer, Run, show};
use crate::base::error::{Error, Exit};
use crate::base::vocabulary::{self, Vocabulary, words};
use crate::collect::{self, Collector};
use crate::session::column::Group;
use crate::session::until::{self, Goal, Pin};
use crate::session::{Filter, Query, Scope, Session, selector};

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
    let started = Instant::now();
    let show::Args { selector, filters, output } = &args.target;
    let style = output.style(run)?;
    let selection = output.select_sessions(Group::Standard)?;
    let scope = Scope::Selected(vec![selector.clone()]);
    let mut query = Query { scope, columns: selection.columns.clone(), ..filters.query(run.context)? };
    let mut collector = Collector::following(run.context);
    let look = collector.look(&query);
    run.warn(&look.warnings);
    run.check_agents(&query, &look)?;
    let mut session = selector::select(&look.sessions, selector)?.clone();
    check_reachable(&args.until, &session, run)?;

    // The filters only help to choose the session.
    query.filter = Filter::default();
    let mut told: HashSet<_> = look.warnings.into_iter().map(|warning| warning.path).collect();
    let mut pin = Pin::on(&session);
    let mut must_move = args.next;
    loop {
        let state = if session.is_running() { Goal::Status(session.status) } else { Goal::Ended };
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
        collector.pause(left);
        query.scope = Scope::Pinned(vec![pin.clone()]);
        let mut look = collector.look(&query);
        // Only its own file matters now, and one warning is enough.
        look.warnings.retain(|warning| session.record.as_ref() == Some(&warning.path));
        run.warn(look.warnings.iter().filter(|warning| told.insert(warning.path.clone())));
        let now = look.sessions.pop().unwrap_or_else(|| until::ended(session.clone()));
        must_move &= !until::has_moved(&session, &now);
        pin.follow(&now);
        session = now;
    }
}

fn check_reachable(goals: &[Goal], session: &Session, run: &mut Run<'_>) -> Result<(), Error> {
    let statuses = collect::statuses(session);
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
