//! `changes`.

use std::path::{Path, PathBuf};
use std::sync::Arc;

use crate::base::error::{Error, Exit};
use crate::base::text;
use crate::cli::flags::filters::Filters;
use crate::cli::flags::output::{Output, Sorting};
use crate::cli::flags::tally::Tally;
use crate::cli::run::{Answer, Run};
use crate::collect::PathResolver;
use crate::input::git::Worktree;
use crate::os::context::Context;
use crate::output::{self, Format};
use crate::session::column::{self, Group};
use crate::session::{Filter, Query};
use crate::work::changes::{self, CHANGE_COLUMNS, Change};
use crate::work::files::File;
use crate::work::git::Git;
use crate::work::survey::{self, Survey};
use crate::work::worktrees;

#[derive(clap::Args)]
#[group(skip)]
pub struct Args {
    /// Only these files, and those under these directories
    #[arg(value_name = "PATH")]
    paths: Vec<PathBuf>,
    /// Look in every worktree of this repository
    #[arg(long)]
    repo: bool,
    /// Only the files that are the calling session's alone
    #[arg(long)]
    mine: bool,
    #[command(flatten)]
    filters: Filters,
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
            .select(CHANGE_COLUMNS, Group::Standard, &args.sorting)?,
    );
    let (query, resolver) = (
        args.filters.query_for_other_rows(run.context)?,
        &mut PathResolver::default(),
    );
    let paths: Vec<_> = args
        .paths
        .iter()
        .map(|path| Ok(resolver.resolve_link(&run.context.absolute(path)?)))
        .collect::<Result<_, Error>>()?;
    let is_asked =
        |path: &Path| paths.is_empty() || paths.iter().any(|asked| path.starts_with(asked));
    let (files, gaps) = uncommitted(args, &paths, is_asked, run)?;
    for gap in &gaps {
        (run.tell)(&format!("warning: {gap}"));
    }

    // A session that the filters leave out may still be the reason that a file is not another's.
    let everyone = Query {
        filter: Filter::default(),
        columns: vec![column::NAME, column::STATUS],
        also: query.needs(),
        ..query.clone()
    };
    let mut survey = Survey::of_running(run.context, everyone);
    if args.mine && !survey.sessions().iter().any(|session| session.is_self) {
        return Err(Error::new(
            Exit::NotFound,
            "--mine needs a session, and this command runs in none",
        )
        .blame("mine"));
    }
    if let Some(since) = survey::earliest(&files) {
        survey.add_ended(since);
    }
    let mut files = survey.attribute(&files);
    files.retain(|owned| {
        is_asked(&owned.file.path)
            || paths
                .iter()
                .any(|asked| asked.starts_with(&owned.file.path))
    });
    run.warn(&survey.listing.warnings);
    run.check_agents(&query, &survey.listing)?;

    let (filter, now) = (resolver.resolve_filter(&query.filter), survey.listing.now);
    let is_clean = files.is_empty() && paths.is_empty();
    for (typed, path) in args.paths.iter().zip(&paths) {
        if path.symlink_metadata().is_err()
            && !files.iter().any(|owned| owned.file.path.starts_with(path))
        {
            (run.tell)(&format!(
                "warning: there is no file called {}",
                text::show_path(typed)
            ));
        }
    }
    let mut rows = changes::rows(files, survey.listing.sessions);
    rows.retain(|row| {
        row.session
            .as_ref()
            .map_or(filter.is_empty(), |session| filter.accepts(session))
    });
    if args.mine {
        keep_own(&mut rows, run);
    }
    args.filters
        .conditions
        .keep(&mut rows, CHANGE_COLUMNS, run.context)?;
    selection.order.sort(&mut rows);
    if let Some(count) = args.tally.answer(rows.len()) {
        return Ok(count);
    }
    if style.format == Format::Table && rows.is_empty() && gaps.is_empty() {
        (run.tell)(if is_clean {
            "nothing is uncommitted here"
        } else {
            "no uncommitted file matches"
        });
    }
    Ok(match &selection.added {
        Some(added) if style.format == Format::Table && added.is_empty() && !args.output.long => {
            Answer::text(output::work::changes(&rows, now, args.repo, &style))
        }
        _ => Answer::rows(rows, selection.columns, style),
    })
}

/// The working tree or the bare repository that the caller is in.
pub fn this_tree(context: &Context) -> Result<Arc<Worktree>, Error> {
    let cwd = context.cwd()?;
    let worktree = PathResolver::default().place(cwd).worktree.clone();
    worktree
        .ok_or_else(|| Error::failure(format!("{} is in no git repository", text::show_path(cwd))))
}

/// The files, and the reasons why some may be missing.
fn uncommitted(
    args: &Args,
    paths: &[PathBuf],
    is_asked: impl Fn(&Path) -> bool,
    run: &Run<'_>,
) -> Result<(Vec<File>, Vec<String>), Error> {
    let (git, here, now) = (
        Git::new(run.context),
        this_tree(run.context)?,
        (run.context.clock)(),
    );
    let mut trees = Vec::new();
    let mut gaps = Vec::new();
    if args.repo {
        for tree in worktrees::list(git, &here)?
            .into_iter()
            .filter(|tree| !tree.is_bare)
        {
            match tree.worktree {
                Some(worktree) => trees.push(Arc::new(worktree)),
                None => gaps.push(format!(
                    "the worktree {} is missing",
                    text::show_path(&tree.path)
                )),
            }
        }
    } else if here.is_bare {
        return Err(Error::failure(
            "a bare repository has no files; --repo looks in its worktrees",
        ));
    } else {
        trees.push(here);
    }
    if let Some(path) = paths.iter().find(|path| {
        !trees
            .iter()
            .any(|tree| path.starts_with(&tree.root) || tree.root.starts_with(path))
    }) {
        return Err(Error::failure(format!(
            "{} is outside this working tree",
            text::show_path(path)
        ))
        .blame("paths"));
    }
    let mut files = Vec::new();
    for tree in &trees {
        match changes::uncommitted(git, tree, &is_asked, now) {
            Ok(found) => {
                files.extend(found.files);
                gaps.extend(found.warning);
            }
            Err(error) if trees.len() == 1 => return Err(error),
            Err(error) => gaps.push(error.to_string()),
        }
    }
    Ok((files, gaps))
}

fn keep_own(rows: &mut Vec<Change>, run: &mut Run<'_>) {
    rows.retain(|row| row.session.as_ref().is_some_and(|session| session.is_self));
    for row in rows.extract_if(.., |row| row.is_shared) {
        (run.tell)(&format!(
            "warning: {} is left out, since another session changed it too",
            text::show_path(&row.status.path)
        ));
    }
}
