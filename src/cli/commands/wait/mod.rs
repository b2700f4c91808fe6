//! `wait` blocks until sessions reach a status or end, and then prints them.

mod waiter;

use self::waiter::{WaitFlags, Waiter};
use crate::base::error::{Error, Exit};
use crate::cli::answer::CommandAnswer;
use crate::cli::command::CliCommand;
use crate::cli::flags::{FilterFlags, HostFlags, OutputFlags, SortFlags, TreeFlags};
use crate::cli::invocation::{Invocation, check_can_follow};
use crate::cli::plan::RowFlags;
use crate::cli::session_plan::SessionPlan;
use crate::cli::spec::{CommandSpec, Example, ExitMeaning, HelpSection};
use crate::session::Session;
use crate::session::column::{self, SESSION_COLUMNS};

#[derive(clap::Args)]
#[group(skip)]
pub struct Args {
    #[command(flatten)]
    wait: WaitFlags,
    #[command(flatten)]
    filters: FilterFlags,
    #[command(flatten)]
    hosts: HostFlags,
    #[command(flatten)]
    output: OutputFlags,
    #[command(flatten)]
    sort: SortFlags,
    #[command(flatten)]
    tree: TreeFlags,
}

impl CliCommand for Args {
    const SPEC: CommandSpec = CommandSpec {
        section: HelpSection::ForScripts,
        rank: 2,
        description: "\
            Blocks until sessions reach a status or end, then prints them. A selector is a \
            session's key, id, name, pid or terminal, its supervisor's id or name, or the first \
            four or more characters of its id.",
        examples: &[
            Example::new(
                "Until its turn is over",
                "wait fix-login --until idle,shell --timeout 10m",
            ),
            Example::new(
                "Right after sending it a prompt",
                "wait fix-login --next --until idle,shell,waiting",
            ),
            Example::new(
                "For all that are at work here; exit 6 if one's turn failed",
                "wait --project . --status busy --check",
            ),
        ],
        columns: || column::headings(SESSION_COLUMNS),
        is_in_plugin: false,
        exits: &[
            ExitMeaning::NOT_FOUND,
            ExitMeaning::AMBIGUOUS,
            ExitMeaning::ENDED,
            ExitMeaning::new(Exit::TurnFailed, "With --check, a turn has failed."),
            ExitMeaning::new(Exit::Timeout, "The wait timed out."),
        ],
        ..CommandSpec::ROWS
    };

    fn run(&self, invocation: &mut Invocation<'_>) -> Result<CommandAnswer, Error> {
        let flags = RowFlags {
            hosts: Some(&self.hosts),
            sort: Some(&self.sort),
            ..RowFlags::new(&self.output)
        };
        let rows = flags.plan(SESSION_COLUMNS, invocation)?;
        let plan = if self.wait.selector.len() == 1 {
            SessionPlan::for_single(rows, &self.tree)?
        } else {
            SessionPlan::for_list(rows, &self.tree)?
        };
        let mut query = plan
            .rows
            .query_sessions(&self.filters, invocation.context)?;
        if self.wait.selector.is_empty() && query.filter.is_empty() {
            return Err(Error::failure(
                "name a session to wait for, or give a filter; --running means all of them",
            ));
        }
        query.columns = plan.needed_columns();
        if self.wait.check {
            query.columns.push(column::ERROR);
        }
        check_can_follow(&query)?;

        let sessions = Waiter::new(&self.wait, query, invocation.context).wait(invocation)?;
        let exit = if self.wait.check {
            report_failed_turns(&sessions, invocation)
        } else {
            Exit::Done
        };
        Ok(plan.answer(sessions, &[]).with_exit(exit))
    }
}

fn report_failed_turns(sessions: &[Session], invocation: &mut Invocation<'_>) -> Exit {
    let mut exit = Exit::Done;
    for session in sessions.iter().filter(|session| session.has_failed()) {
        let message = session.error().map_or("", |error| &error.message);
        invocation.tell(&format!("'{}' failed: {message}", session.label()));
        exit = Exit::TurnFailed;
    }
    exit
}
