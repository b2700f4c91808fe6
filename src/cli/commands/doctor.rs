//! `doctor` checks this machine, its agents and the guard.

use super::{guard, sources};
use crate::base::error::{Error, Exit};
use crate::cli::answer::CommandAnswer;
use crate::cli::command::CliCommand;
use crate::cli::flags::{OutputFlags, SortFlags, WhereFlags};
use crate::cli::invocation::Invocation;
use crate::cli::plan::RowFlags;
use crate::cli::spec::{CommandSpec, Example, ExitMeaning, HelpSection};
use crate::doctor::{self, CHECK_COLUMNS, CheckState};
use crate::session::column;

#[derive(clap::Args)]
#[group(skip)]
pub struct Args {
    #[command(flatten)]
    conditions: WhereFlags,
    #[command(flatten)]
    output: OutputFlags,
    #[command(flatten)]
    sort: SortFlags,
}

impl CliCommand for Args {
    const SPEC: CommandSpec = CommandSpec {
        section: HelpSection::ForSettingUp,
        rank: 1,
        description: "\
            Checks that the process table can be read, that git is there, and that each \
            installed agent's logs are understood, its processes have rows, and its guard is on. \
            Each row names the remedy. None names a session or a project, so the output is safe \
            to paste into a bug report.",
        examples: &[
            Example::new("Is all well, and is the guard on?", "doctor"),
            Example::new("Only what needs a remedy", "doctor --where 'state!=ok'"),
        ],
        columns: || column::headings(CHECK_COLUMNS),
        exits: &[ExitMeaning::new(
            Exit::NotFound,
            "A check of doctor has failed.",
        )],
        ..CommandSpec::ROWS
    };

    fn run(&self, invocation: &mut Invocation<'_>) -> Result<CommandAnswer, Error> {
        let flags = RowFlags {
            conditions: Some(&self.conditions),
            sort: Some(&self.sort),
            ..RowFlags::new(&self.output)
        };
        let plan = flags.plan(CHECK_COLUMNS, invocation)?;

        // The warnings name projects, so the checks sum them up, and they are not printed.
        let examined = sources::examine(invocation.context);
        let mut listing = examined.listing;
        listing.warnings.extend(examined.past.warnings);
        listing.out_of_scope.extend(examined.past.sessions);
        let checks = doctor::examine(invocation.context, &listing, guard::hooked_agent);

        let has_failed = checks
            .iter()
            .any(|check| check.state == CheckState::Failed && plan.accepts(check));
        let exit = if has_failed {
            Exit::NotFound
        } else {
            Exit::Done
        };
        Ok(plan.answer(checks, invocation).with_exit(exit))
    }
}
