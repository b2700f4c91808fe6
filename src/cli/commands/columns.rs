//! `columns` lists the columns of a session.

use crate::base::error::Error;
use crate::cli::answer::CommandAnswer;
use crate::cli::command::CliCommand;
use crate::cli::flags::StandaloneRowFlags;
use crate::cli::invocation::Invocation;
use crate::cli::spec::{CommandSpec, Example, HelpSection};
use crate::session::column::{self, COLUMN_COLUMNS, SESSION_COLUMNS};

#[derive(clap::Args)]
#[group(skip)]
pub struct Args {
    #[command(flatten)]
    flags: StandaloneRowFlags,
}

impl CliCommand for Args {
    const SPEC: CommandSpec = CommandSpec {
        section: HelpSection::ForSettingUp,
        rank: 3,
        description: "\
            Lists the columns that a session has, which are the names that --columns and --sort \
            take.",
        examples: &[Example::new("What -o and --sort take", "columns")],
        columns: || column::headings(COLUMN_COLUMNS),
        reads_agents: false,
        ..CommandSpec::ROWS
    };

    fn run(&self, invocation: &mut Invocation<'_>) -> Result<CommandAnswer, Error> {
        let plan = self.flags.plan(COLUMN_COLUMNS, invocation)?;
        Ok(plan.answer(column::headings(SESSION_COLUMNS), invocation))
    }
}
