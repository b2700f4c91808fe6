//! `worktrees` lists this repository's working trees, and the work in each.

use crate::base::error::Error;
use crate::cli::answer::CommandAnswer;
use crate::cli::changed_files::current_tree;
use crate::cli::command::CliCommand;
use crate::cli::flags::StandaloneRowFlags;
use crate::cli::invocation::Invocation;
use crate::cli::spec::{CommandSpec, Example, HelpSection};
use crate::output;
use crate::session::column;
use crate::work::worktrees::{self, TREE_COLUMNS, Tree};

#[derive(clap::Args)]
#[group(skip)]
pub struct Args {
    /// The branch or commit that the trees are compared with [default: the main tree's branch]
    #[arg(long, value_name = "REF")]
    base: Option<String>,
    #[command(flatten)]
    flags: StandaloneRowFlags,
}

impl CliCommand for Args {
    const SPEC: CommandSpec = CommandSpec {
        section: HelpSection::WhoseWork,
        rank: 4,
        description: "\
            Lists the working trees of this repository. A tree is active if a session works \
            there. It is clean if every check shows that removing it loses nothing. Any other is \
            unfinished, comes first, and has a reason.",
        examples: &[
            Example::new("Which have unfinished work, and which overlap", "worktrees"),
            Example::new("Just what each holds", "worktrees -o branch,changes,ahead"),
        ],
        columns: || column::headings(TREE_COLUMNS),
        ..CommandSpec::ROWS
    };

    fn run(&self, invocation: &mut Invocation<'_>) -> Result<CommandAnswer, Error> {
        let context = invocation.context;
        let mut plan = self.flags.plan(TREE_COLUMNS, invocation)?;
        let here = current_tree(context)?;
        let (trees, warnings) = worktrees::examine(context, &here, self.base.as_deref())?;
        invocation.warn_all(trees.iter().flat_map(Tree::failures));
        invocation.warn_all(&warnings);

        let now = (context.clock)();
        // The layout has every column, so `-o +LIST` adds nothing to it.
        plan.set_layout_with_added(move |trees, style| {
            output::worktrees::render(trees, now, style)
        });
        Ok(plan.answer(trees, invocation))
    }
}
