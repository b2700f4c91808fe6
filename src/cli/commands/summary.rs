//! `summary` counts the running sessions by status.

use crate::base::error::Error;
use crate::cli::answer::CommandAnswer;
use crate::cli::command::CliCommand;
use crate::cli::flags::{FilterFlags, HostFlags, OutputFlags};
use crate::cli::invocation::Invocation;
use crate::cli::plan::{RowFlags, View};
use crate::cli::spec::{CommandSpec, Example, HelpSection, Returns};
use crate::session::column;
use crate::session::summary::{ASKED, FAILED, SUMMARY_COLUMNS, StatusCounts, TOTAL};

#[derive(clap::Args)]
#[group(skip)]
pub struct Args {
    #[command(flatten)]
    filters: FilterFlags,
    #[command(flatten)]
    hosts: HostFlags,
    #[command(flatten)]
    output: OutputFlags,
}

impl CliCommand for Args {
    const SPEC: CommandSpec = CommandSpec {
        section: HelpSection::ForScripts,
        rank: 6,
        description: "\
            Counts the running sessions that pass the filters, by status, and those that have \
            asked a question or failed. It prints nothing when none runs.",
        examples: &[
            Example::new("For a prompt: nothing when none runs", "summary"),
            Example::new(
                "For a status bar",
                "summary --template '{waiting} of {total}'",
            ),
        ],
        columns: || column::headings(SUMMARY_COLUMNS),
        returns: Returns::OneRow,
        ..CommandSpec::ROWS
    };

    fn run(&self, invocation: &mut Invocation<'_>) -> Result<CommandAnswer, Error> {
        let flags = RowFlags {
            hosts: Some(&self.hosts),
            ..RowFlags::new(&self.output)
        };
        let plan = flags.plan(SUMMARY_COLUMNS, invocation)?;
        let mut query = plan.query_sessions(&self.filters, invocation.context)?;
        query.filter.running = true;
        if plan.uses(FAILED) {
            query.columns.push(column::ERROR);
        }
        if plan.uses(ASKED) {
            query.columns.push(column::QUESTION);
        }
        let sessions = invocation.list(&query)?.sessions;
        if !plan.prints_table() || self.output.long {
            return Ok(plan.answer_one(StatusCounts::count(&sessions)));
        }

        // People get one line, such as `2 waiting, 3 busy`.
        let summary = if plan.uses(FAILED) {
            StatusCounts::count_each_once(&sessions)
        } else {
            StatusCounts::count(&sessions)
        };
        let mut columns = plan.selection.columns;
        if plan.view == View::Layout {
            // Those that need the user come first.
            columns.retain(|column| *column != TOTAL && *column != ASKED);
            columns.insert(1, ASKED);
        }
        let mut line = summary.in_words(&columns);
        if !line.is_empty() {
            line.push('\n');
        }
        Ok(CommandAnswer::text(line))
    }
}
