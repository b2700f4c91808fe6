//! `jump`.

use std::io::{self, IsTerminal};

use crate::base::caseless;
use crate::base::error::{Error, Exit};
use crate::base::text::escape;
use crate::cli::flags::filters::Filters;
use crate::cli::{Answer, Run};
use crate::collect::Listing;
use crate::session::{Query, Session, Status, column, longest_first, selector};
use crate::terminal::{self, Finder, Pane};

#[derive(clap::Args)]
#[group(skip)]
pub struct Args {
    /// A session, as for show, or a part of its name [default: the next that waits, or has the --status]
    selector: Option<String>,
    /// Print the command instead of running it
    #[arg(long)]
    print: bool,
    #[command(flatten)]
    filters: Filters,
}

pub fn run(args: &Args, run: &mut Run<'_>) -> Result<Answer, Error> {
    let columns = vec![
        column::NAME,
        column::HEALTH,
        column::STATUS_AGE,
        column::TTY,
    ];
    let mut query = Query {
        columns,
        ..args.filters.query(run.context)?
    };
    query.filter.running = true;
    let listing = run.list(&query)?;
    let mut finder = Finder::new(
        run.context,
        listing.everyone().collect(),
        io::stdin().is_terminal(),
    );
    let (session, pane) = match &args.selector {
        Some(text) => {
            let session = select(&listing, text)?;
            (session, finder.pane(session)?)
        }
        None if query.filter.statuses.is_empty() => {
            let waiting = listing
                .sessions
                .iter()
                .filter(|session| session.status == Status::Waiting);
            next(waiting.collect(), "no session is waiting", &mut finder, run)?
        }
        None => next(
            listing.sessions.iter().collect(),
            "no running session has that status",
            &mut finder,
            run,
        )?,
    };
    if args.print {
        return Ok(Answer::text(format!("{}\n", pane.command)));
    }
    terminal::go(session, &pane)?;
    Ok(Answer::text(String::new()))
}

/// The candidate after that which the user is looking at, or else the one that has had its status longest.
fn next<'a>(
    mut candidates: Vec<&'a Session>,
    if_none: &str,
    finder: &mut Finder<'_>,
    run: &mut Run<'_>,
) -> Result<(&'a Session, Pane), Error> {
    candidates.sort_by(|a, b| longest_first(a, b).then(a.key.cmp(&b.key)));
    let mut stops: Vec<(&Session, Pane)> = Vec::new();
    let mut failures = Vec::new();
    for session in candidates {
        match finder.pane(session) {
            // Sessions that share a pane are one stop.
            Ok(pane) if stops.iter().any(|(_, known)| known.command == pane.command) => {}
            Ok(pane) => stops.push((session, pane)),
            Err(failure) => failures.push(failure),
        }
    }
    let fatal = if stops.is_empty() {
        failures.pop()
    } else {
        None
    };
    for failure in failures {
        (run.tell)(&format!("warning: {failure}"));
    }
    if stops.is_empty() {
        return Err(fatal.unwrap_or_else(|| Error::new(Exit::NotFound, if_none)));
    }
    let next = stops
        .iter()
        .position(|(_, pane)| pane.is_current)
        .map_or(0, |current| current + 1);
    Ok(stops.swap_remove(next % stops.len()))
}

/// What no selector of `show` means may be a part of a name, in any case.
fn select<'a>(listing: &'a Listing, text: &str) -> Result<&'a Session, Error> {
    let sessions = &listing.sessions;
    if text.is_empty() || !selector::Index::of(sessions).meant(text).is_empty() {
        return listing.select(text);
    }
    let part = caseless::fold(text);
    let has_part = |session: &&Session| {
        session
            .name
            .as_ref()
            .is_some_and(|name| caseless::fold(name).contains(&part))
    };
    match &sessions.iter().filter(has_part).collect::<Vec<_>>()[..] {
        [] => listing.select(text),
        [session] => Ok(session),
        several => {
            let names: Vec<_> = several.iter().map(|session| session.label()).collect();
            Err(Error::new(
                Exit::Ambiguous,
                format!(
                    "'{}' is in several names: {}",
                    escape(text),
                    names.join(", ")
                ),
            ))
        }
    }
}
