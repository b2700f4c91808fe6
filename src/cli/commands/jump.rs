//! `jump` brings a session's pane to the front.

use std::io::{self, IsTerminal};

use crate::base::caseless;
use crate::base::error::{Error, Exit};
use crate::base::text::escape;
use crate::cli::answer::CommandAnswer;
use crate::cli::command::CliCommand;
use crate::cli::flags::FilterFlags;
use crate::cli::invocation::Invocation;
use crate::cli::spec::{CommandSpec, Example, ExitMeaning, HelpSection};
use crate::collect::Listing;
use crate::os::System;
use crate::session::{Session, Status, column, longest_first, selector};
use crate::terminal::{self, Pane, PaneFinder};

#[derive(clap::Args)]
#[group(skip)]
pub struct Args {
    /// A session, as for show, or a part of its name [default: the next that waits, or has the
    /// --status]
    selector: Option<String>,
    /// Print the command instead of running it
    #[arg(long)]
    print: bool,
    #[command(flatten)]
    filters: FilterFlags,
}

impl CliCommand for Args {
    const SPEC: CommandSpec = CommandSpec {
        section: HelpSection::WhoNeedsMe,
        rank: 3,
        description: "\
            Brings a session's pane to the front, by running its terminal's control program. It \
            can steer tmux, zellij, kitty and WezTerm, and on macOS iTerm2, Terminal.app and \
            Ghostty. With no selector it goes to the session that has waited longest, or if none \
            waits, to one that has ended its turn with a question.",
        examples: &[
            Example::new("To whoever has waited longest; again for the next", "jump"),
            Example::new("To a session, by a part of its name", "jump login"),
            Example::new("The command that would get there", "jump login --print"),
        ],
        exits: &[ExitMeaning::NOT_FOUND, ExitMeaning::AMBIGUOUS],
        ..CommandSpec::NO_ROWS
    };

    fn run(&self, invocation: &mut Invocation<'_>) -> Result<CommandAnswer, Error> {
        if System::CURRENT == System::Windows {
            return Err(Error::failure(
                "jump does not work on Windows, where nothing tells which tab a session is in",
            ));
        }
        let mut query = self.filters.query(invocation.context)?;
        query.filter.running = true;
        query.columns = vec![
            column::NAME,
            column::HEALTH,
            column::STATUS_AGE,
            column::TTY,
        ];
        let follows_need = self.selector.is_none() && query.filter.statuses.is_empty();
        if follows_need {
            query.columns.push(column::QUESTION);
        }
        let listing = invocation.list(&query)?;
        let mut finder = PaneFinder::new(
            invocation.context,
            listing.all_sessions().collect(),
            io::stdin().is_terminal(),
        );

        let destination = if let Some(selector) = &self.selector {
            let session = select(&listing, selector)?;
            let pane = finder.find_pane(session)?;
            Destination { session, pane }
        } else {
            let mut candidates: Vec<_> = listing.sessions.iter().collect();
            let mut if_none = "no running session has that status";
            if follows_need {
                candidates = needing_the_user(candidates);
                if_none = "no session is waiting, and none has asked a question";
            }
            let destinations = find_destinations(candidates, &mut finder, invocation)?;
            choose_next(destinations).ok_or_else(|| Error::new(Exit::NotFound, if_none))?
        };

        if self.print {
            return Ok(CommandAnswer::text(format!(
                "{}\n",
                destination.pane.command
            )));
        }
        terminal::jump_to(destination.session, &destination.pane)?;
        Ok(CommandAnswer::nothing())
    }
}

/// The sessions that wait, or if there are none, those that have asked a question.
fn needing_the_user(sessions: Vec<&Session>) -> Vec<&Session> {
    let is_waiting = |session: &&Session| session.status == Status::Waiting;
    let (waiting, mut others): (Vec<_>, Vec<_>) = sessions.into_iter().partition(is_waiting);
    if !waiting.is_empty() {
        return waiting;
    }
    others.retain(|session| session.question().is_some());
    others
}

struct Destination<'a> {
    session: &'a Session,
    pane: Pane,
}

/// Finds the candidates' panes, starting with the session that has had its status longest. A pane
/// that can't be found costs a warning, or is an error if there is no other.
fn find_destinations<'a>(
    mut candidates: Vec<&'a Session>,
    finder: &mut PaneFinder<'_>,
    invocation: &mut Invocation<'_>,
) -> Result<Vec<Destination<'a>>, Error> {
    candidates.sort_by(|a, b| longest_first(a, b).then(a.key.cmp(&b.key)));
    let mut found: Vec<Destination<'_>> = Vec::new();
    let mut failures = Vec::new();
    for session in candidates {
        match finder.find_pane(session) {
            // Sessions that share a pane are one destination.
            Ok(pane) if found.iter().any(|known| known.pane.command == pane.command) => {}
            Ok(pane) => found.push(Destination { session, pane }),
            Err(failure) => failures.push(failure),
        }
    }
    if found.is_empty()
        && let Some(last_failure) = failures.pop()
    {
        invocation.warn_all(failures);
        return Err(last_failure);
    }
    invocation.warn_all(failures);
    Ok(found)
}

/// Chooses the destination after the one that the user is looking at, or else the first.
fn choose_next(destinations: Vec<Destination<'_>>) -> Option<Destination<'_>> {
    let next = match destinations.iter().position(|place| place.pane.is_current) {
        Some(current) => (current + 1) % destinations.len(),
        None => 0,
    };
    destinations.into_iter().nth(next)
}

/// Selects as `show` does. A text that means nothing there may be a part of a name, in any case.
fn select<'a>(listing: &'a Listing, text: &str) -> Result<&'a Session, Error> {
    let sessions = &listing.sessions;
    if text.is_empty()
        || !selector::SelectorIndex::new(sessions)
            .best_matches(text)
            .is_empty()
    {
        return listing.select(text);
    }
    let part = caseless::fold(text);
    let matching: Vec<_> = sessions
        .iter()
        .filter(|session| name_contains(session, &part))
        .collect();
    match matching[..] {
        [] => listing.select(text),
        [session] => Ok(session),
        _ => {
            let names: Vec<_> = matching.iter().map(|session| session.label()).collect();
            let names = names.join(", ");
            let message = format!("'{}' is in several names: {names}", escape(text));
            Err(Error::new(Exit::Ambiguous, message))
        }
    }
}

fn name_contains(session: &Session, folded_part: &str) -> bool {
    let name = session.name.as_ref();
    name.is_some_and(|name| caseless::fold(name).contains(folded_part))
}
