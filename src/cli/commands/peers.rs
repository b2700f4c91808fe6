//! `peers` lists the other sessions in this working tree.

use super::sessions::{ListFlags, ListRequest};
use crate::base::error::Error;
use crate::cli::answer::CommandAnswer;
use crate::cli::command::CliCommand;
use crate::cli::invocation::Invocation;
use crate::cli::spec::{CommandSpec, Example, HelpSection};
use crate::session::Scope;
use crate::session::column::{self, Group, SESSION_COLUMNS};
use crate::session::peers::Reach;

#[derive(clap::Args)]
#[group(skip)]
pub struct Args {
    /// Look in every worktree of this repository
    #[arg(long)]
    repo: bool,
    #[command(flatten)]
    list: ListFlags,
}

impl CliCommand for Args {
    const SPEC: CommandSpec = CommandSpec {
        section: HelpSection::WhoseWork,
        rank: 5,
        description: "\
            Lists the other running sessions in this git working tree, and what they wrote. \
            Outside git, it lists those in this directory.",
        examples: &[
            Example::new(
                "Who else is in this working tree, and what they wrote",
                "peers",
            ),
            Example::new(
                "Who is at work in any worktree of this repository",
                "peers --repo --status busy",
            ),
        ],
        columns: || column::headings(SESSION_COLUMNS),
        ..CommandSpec::ROWS
    };

    fn run(&self, invocation: &mut Invocation<'_>) -> Result<CommandAnswer, Error> {
        let cwd = invocation.context.cwd()?;
        let (reach, if_nobody) = if self.repo {
            (Reach::Repository, "no other session is in this repository")
        } else {
            (Reach::Worktree, "no other session is in this working tree")
        };
        let request = ListRequest {
            scope: Scope::Peers(vec![cwd.to_owned()], reach),
            hosts: None,
            default_columns: Group::Activity,
            if_nobody,
        };
        self.list.answer(request, invocation)
    }
}
