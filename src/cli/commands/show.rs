//! `show` prints every column of one session.

use crate::base::error::Error;
use crate::cli::answer::CommandAnswer;
use crate::cli::command::CliCommand;
use crate::cli::flags::{FilterFlags, HostFlags, OutputFlags};
use crate::cli::invocation::Invocation;
use crate::cli::plan::RowFlags;
use crate::cli::selectors;
use crate::cli::spec::{CommandSpec, Example, ExitMeaning, HelpSection, Returns};
use crate::session::column::{self, Group, SESSION_COLUMNS};

#[derive(clap::Args)]
#[group(skip)]
pub struct Args {
    /// A session's key, id, name, pid or terminal, its supervisor's id or name, or the start of its
    /// id
    selector: String,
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
        rank: 5,
        description: "\
            Prints every column of one session, which may have ended. A selector is a session's \
            key, id, name, pid or terminal, its supervisor's id or name, or the first four or \
            more characters of its id.",
        examples: &[
            Example::new("Everything about one session", "show fix-login"),
            Example::new(
                "Its socket, for a script",
                "show fix-login --project shop -o address --tsv --no-header",
            ),
        ],
        columns: || column::headings(SESSION_COLUMNS),
        returns: Returns::OneRow,
        exits: &[
            ExitMeaning::NOT_FOUND,
            ExitMeaning::AMBIGUOUS,
            ExitMeaning::ENDED,
        ],
        ..CommandSpec::ROWS
    };

    fn run(&self, invocation: &mut Invocation<'_>) -> Result<CommandAnswer, Error> {
        let flags = RowFlags {
            hosts: Some(&self.hosts),
            default_columns: Group::Long,
            ..RowFlags::new(&self.output)
        };
        let plan = flags.plan(SESSION_COLUMNS, invocation)?;
        let mut query = plan.query_sessions(&self.filters, invocation.context)?;
        query.columns = plan.selection.columns.clone();
        let session = selectors::find(&self.selector, &query, invocation)?.session;
        let exit = selectors::exit_for(&session);
        Ok(plan.answer_one(session).with_exit(exit))
    }
}
