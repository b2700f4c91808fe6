//! `worktrees`.

use super::changes::this_tree;
use super::filters::Conditions;
use super::output::{Output, Sorting};
use super::run::{Answer, Run};
use super::tally::Tally;
use crate::base::error::Error;
use crate::base::{parallel, time};
use crate::output::{self, Format};
use crate::session::Query;
use crate::session::column::{self, Group};
use crate::work::changes;
use crate::work::files::REACH;
use crate::work::git::Git;
use crate::work::survey::{self, Survey};
use crate::work::worktrees::{self, TREE_COLUMNS};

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
    let (style, selection) =
        (args.output.style(run)?, args.output.select(TREE_COLUMNS, Group::Standard, &args.sorting)?);
    let (git, here, now) = (Git::new(run.context), this_tree(run.context)?, (run.context.clock)());
    let mut trees = worktrees::list(git, &here)?;
    let base = trees
        .first()
        .map(|main| worktrees::base(git, &here, main, args.base.as_deref()))
        .transpose()?
        .flatten();
    trees.retain(|tree| !tree.is_bare);

    let mut looked: Vec<_> = trees.iter_mut().map(|tree| (tree, Ok(Vec::new()))).collect();
    parallel::for_each(&mut looked, 1, |(tree, files)| {
        let compared = base.as_ref().map_or(Ok(()), |base| tree.compare(git, &here.root, base));
        let uncommitted = |found| changes::uncommitted(git, found, |_| true, now);
        *files = compared.and_then(|()| tree.worktree.as_ref().map_or(Ok(Vec::new()), uncommitted));
        tree.changes = files.is_ok().then_some(0);
    });
    let mut files = Vec::new();
    for (_, found) in looked {
        files.extend(found.inspect_err(|error| (run.tell)(&format!("warning: {error}"))).unwrap_or_default());
    }

    let query =
        Query { columns: vec![column::NAME, column::UPDATED_AT, column::RESUME_COMMAND], ..Query::default() };
    let mut survey = Survey::of_running(run.context, query);
    let unattended = trees.iter().filter(|tree| !survey.sessions().iter().any(|session| tree.has(session)));
    let last_used = unattended.map(|tree| time::before(tree.updated_at.unwrap_or(now), REACH));
    if let Some(since) = last_used.chain(survey::earliest(&files)).min() {
        survey.add_ended(since);
    }
    // Only an ignored file needs an owner to count.
    let (ignored, others): (Vec<_>, Vec<_>) = files.into_iter().partition(|file| file.status.is_ignored);
    let files: Vec<_> =
        survey.attribute(&ignored).into_iter().map(|owned| owned.file).chain(others).collect();
    run.warn(&survey.listing.warnings);
    for tree in &mut trees {
        tree.add_changes(&files);
        tree.add_sessions(survey.sessions());
    }
    worktrees::add_overlaps(&mut trees);
    trees.sort_by(worktrees::by_urgency);
    args.conditions.keep(&mut trees, TREE_COLUMNS, run.context)?;
    selection.order.sort(&mut trees);

    Ok(match (args.tally.answer(trees.len()), &selection.added) {
        (Some(count), _) => count,
        (None, Some(_)) if style.format == Format::Table && !args.output.long => {
            Answer::text(output::work::worktrees(&trees, now, &style))
        }
        (None, _) => Answer::rows(trees, selection.columns, style),
    })
}
