//! `whoami` prints the session that the caller, or another process, runs in.

use std::sync::Arc;

use crate::base::error::{Error, Exit};
use crate::base::text;
use crate::cli::answer::CommandAnswer;
use crate::cli::command::CliCommand;
use crate::cli::flags::{OutputFlags, StaleFlags};
use crate::cli::invocation::Invocation;
use crate::cli::plan::RowFlags;
use crate::cli::selectors;
use crate::cli::spec::{CommandSpec, Example, ExitMeaning, HelpSection, Returns};
use crate::collect::{Collector, VIA_ANCESTOR, processes};
use crate::os::Pid;
use crate::os::context::Context;
use crate::session::{Query, Scope, Session, column};

/// The column `via` of a session that was found by another process's variables.
const ENVIRONMENT: &str = "environment";

#[derive(clap::Args)]
#[group(skip)]
pub struct Args {
    /// Answer for this process instead, by its ancestors or its variables: --pid "$(lsof -ti
    /// :3000)"
    #[arg(long, value_name = "PID", num_args = 1.., value_parser = parse_pids)]
    pid: Vec<PidList>,
    #[command(flatten)]
    staleness: StaleFlags,
    #[command(flatten)]
    output: OutputFlags,
}

#[derive(Clone)]
struct PidList(Vec<Pid>);

/// Reads pids as `lsof -t` and `pgrep` print them, or with commas between them.
fn parse_pids(list: &str) -> Result<PidList, String> {
    let mut pids = Vec::new();
    let words = list.split(|c: char| c.is_whitespace() || c == ',');
    for word in words.filter(|word| !word.is_empty()) {
        match Pid::parse(word) {
            Some(pid) => pids.push(pid),
            None => return Err(format!("'{}' is not a pid", text::escape(word))),
        }
    }
    if pids.is_empty() {
        return Err("no pid was given".to_owned());
    }
    Ok(PidList(pids))
}

impl CliCommand for Args {
    const SPEC: CommandSpec = CommandSpec {
        section: HelpSection::ForScripts,
        rank: 1,
        description: "\
            Prints the session that this command, or another process, runs under. It goes by the \
            nearest agent above the process, and by the variables that agents give to their \
            commands.",
        examples: &[
            Example::new(
                "The session that this shell runs in, and how that is known",
                "whoami -o name,agent,via",
            ),
            Example::new("Just its id", "whoami -o id --tsv --no-header"),
        ],
        columns: || column::headings(&column::whoami_columns()),
        returns: Returns::OneRow,
        exits: &[
            ExitMeaning::NOT_FOUND,
            ExitMeaning::AMBIGUOUS,
            ExitMeaning::ENDED,
        ],
        ..CommandSpec::ROWS
    };

    fn run(&self, invocation: &mut Invocation<'_>) -> Result<CommandAnswer, Error> {
        let plan = RowFlags::new(&self.output).plan(&column::whoami_columns(), invocation)?;
        let pids: Vec<Pid> = self.pid.iter().flat_map(|list| list.0.clone()).collect();
        let mut query = self.staleness.query(invocation.context)?;
        query.columns = plan.selection.columns.clone();
        query.scope = if pids.is_empty() {
            Scope::Caller
        } else {
            Scope::Above(pids.clone())
        };

        let listing = invocation.list(&query)?;
        let mut sessions = listing.sessions;
        if !pids.is_empty() {
            let mut via = VIA_ANCESTOR;
            if sessions.is_empty() {
                sessions = find_by_variables(&pids, &query, invocation.context);
                via = ENVIRONMENT;
            }
            for session in &mut sessions {
                session.via = Some(via.into());
            }
        }
        if sessions.len() > 1 {
            return Err(ambiguous(&sessions));
        }
        let Some(session) = sessions.pop() else {
            return Err(Error::new(
                Exit::NotFound,
                listing.no_session_reason.unwrap_or_default(),
            ));
        };
        let exit = selectors::exit_for(&session);
        Ok(plan.answer_one(session).with_exit(exit))
    }
}

/// Finds the sessions that the processes' environments name, for those that have left their parent.
fn find_by_variables(pids: &[Pid], query: &Query, context: &Context) -> Vec<Session> {
    let everyone = Query {
        scope: Scope::All,
        ..query.clone()
    };
    let mut running = Collector::once(context, &everyone).sessions;
    running.retain(Session::is_running);
    let mut sessions: Vec<_> = processes::find(context, &everyone, &running, Some(pids))
        .into_iter()
        .map(|row| Arc::unwrap_or_clone(row.session))
        .filter(|session| session.id.is_some() || session.pid.is_some())
        .collect();
    sessions.dedup_by_key(|session| session.key);
    sessions
}

fn ambiguous(sessions: &[Session]) -> Error {
    let names: Vec<_> = sessions
        .iter()
        .map(|session| format!("{} ({})", session.label(), session.key))
        .collect();
    let message = format!(
        "these processes run under several sessions: {}",
        names.join(", ")
    );
    Error::new(Exit::Ambiguous, message).with_argument("pid")
}
