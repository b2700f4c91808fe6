//! `worktrees`.

use super::changes::this_tree;
use crate::base::error::Error;
use crate::cli::flags::filters::Conditions;
use crate::cli::flags::output::{Output, Sorting};
use crate::cli::flags::tally::Tally;
use crate::cli::run::{Answer, Run};
use crate::output::{self, Format};
use crate::session::column::Group;
use crate::work::worktrees::{self, TREE_COLUMNS, Tree};

#[derive(clap::Args)]
#[group(skip)]
pub struct Args {
    /// What the branches are to be merged into [default: the main tree's branch]
    #[arg(long, value_name = "REF")]
    base: Option<String>,
    #[command(flatten)]
    conditions: Conditions,
    #[command(flatten)]
    output: Output,
    #[command(flatten)]
    sorting: Sorting,
    #[command(flatten)]
    tally: Tally,
}

pub fn run(args: &Args, run: &mut Run<'_>) -> Result<Answer, Error> {
    let (style, selection) = (
        args.output.style(run)?,
        args.output
            .select(TREE_COLUMNS, Group::Standard, &args.sorting)?,
    );
    let here = this_tree(run.context)?;
    let (mut trees, warnings) = worktrees::examine(run.context, &here, args.base.as_deref())?;
    for failure in trees.iter().flat_map(Tree::failures) {
        (run.tell)(&format!("warning: {failure}"));
    }
    run.warn(&warnings);
    args.conditions
        .keep(&mut trees, TREE_COLUMNS, run.context)?;
    selection.order.sort(&mut trees);

    Ok(match (args.tally.answer(trees.len()), &selection.added) {
        (Some(count), _) => count,
        (None, Some(_)) if style.format == Format::Table && !args.output.long => Answer::text(
            output::work::worktrees(&trees, (run.context.clock)(), &style),
        ),
        (None, _) => Answer::rows(trees, selection.columns, style),
    })
}
