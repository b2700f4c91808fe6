//! `changes` lists the uncommitted files, and the session that changed each.

use std::path::{Path, PathBuf};
use std::sync::Arc;

use crate::base::error::{Error, Exit};
use crate::base::text;
use crate::cli::answer::CommandAnswer;
use crate::cli::command::CliCommand;
use crate::cli::flags::{CountFlags, FilterFlags, OutputFlags, SortFlags};
use crate::cli::help;
use crate::cli::invocation::{Invocation, check_agent_names};
use crate::cli::plan::RowFlags;
use crate::cli::spec::{CommandSpec, Example, HelpSection};
use crate::collect::PathResolver;
use crate::input::git::Worktree;
use crate::os::context::Context;
use crate::output;
use crate::session::{Filter, Query, column};
use crate::work::attribution::{self, Attribution, OwnedFile};
use crate::work::changes::{self, CHANGE_COLUMNS, Change};
use crate::work::files::UncommittedFile;
use crate::work::git::Git;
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
    filters: FilterFlags,
    #[command(flatten)]
    output: OutputFlags,
    #[command(flatten)]
    sort: SortFlags,
    #[command(flatten)]
    count: CountFlags,
}

impl CliCommand for Args {
    const SPEC: CommandSpec = CommandSpec {
        section: HelpSection::WhoseWork,
        rank: 1,
        description: "\
            Lists the uncommitted files of this working tree, with a row for each session that \
            wrote one after its last commit. A file that only changed during a session's shell \
            command is marked as inferred. It runs git, which takes no lock.",
        examples: &[
            Example::new("Whose is each uncommitted file?", "changes"),
            Example::new("Who changed this one?", "changes src/cart.rs"),
            help::CHANGES_BY_AGENT_EXAMPLE,
        ],
        columns: || column::headings(CHANGE_COLUMNS),
        ..CommandSpec::ROWS
    };

    fn run(&self, invocation: &mut Invocation<'_>) -> Result<CommandAnswer, Error> {
        let flags = RowFlags {
            conditions: Some(&self.filters.conditions),
            sort: Some(&self.sort),
            count: Some(&self.count),
            ..RowFlags::new(&self.output)
        };
        let mut plan = flags.plan(CHANGE_COLUMNS, invocation)?;
        let context = invocation.context;
        let query = self.filters.query_without_where(context)?;
        let mut resolver = PathResolver::default();
        let asked = AskedPaths::resolve(&self.paths, &mut resolver, context)?;
        let uncommitted = self.find_uncommitted(&asked, context)?;
        invocation.warn_all(&uncommitted.gaps);

        let mut attribution = self.survey_sessions(&query, &uncommitted.files, context)?;
        let mut files = attribution.attribute(&uncommitted.files);
        files.retain(|owned| asked.overlap(&owned.file.path));
        invocation.warn_all(&attribution.listing.warnings);
        check_agent_names(&query, &attribution.listing)?;
        self.warn_of_missing_paths(&asked, &files, invocation);

        if uncommitted.gaps.is_empty() {
            plan.set_remark_if_empty(if files.is_empty() && self.paths.is_empty() {
                "nothing is uncommitted here"
            } else {
                "no uncommitted file matches"
            });
        }
        let now = attribution.listing.now;
        let names_trees = self.repo;
        plan.set_layout(move |rows, style| output::changes::render(rows, now, names_trees, style));

        let filter = resolver.resolve_filter(&query.filter);
        let mut rows = changes::rows(files, attribution.listing.sessions);
        rows.retain(|row| match &row.session {
            Some(session) => filter.accepts(session),
            None => filter.is_empty(),
        });
        if self.mine {
            keep_callers_files(&mut rows, invocation);
        }
        Ok(plan.answer(rows, invocation))
    }
}

/// The paths on the command line, resolved. Having none means all files.
struct AskedPaths(Vec<PathBuf>);

impl AskedPaths {
    fn resolve(
        typed: &[PathBuf],
        resolver: &mut PathResolver,
        context: &Context,
    ) -> Result<Self, Error> {
        let mut paths = Vec::new();
        for path in typed {
            paths.push(resolver.resolve_keeping_file_link(&context.absolute(path)?));
        }
        Ok(Self(paths))
    }

    /// Whether `path` is one of the asked paths, or lies under one.
    fn cover(&self, path: &Path) -> bool {
        self.0.is_empty() || self.0.iter().any(|asked| path.starts_with(asked))
    }

    /// Like [`Self::cover`], but `path` may also lie above one. Git lists a submodule as a whole.
    fn overlap(&self, path: &Path) -> bool {
        self.cover(path) || self.0.iter().any(|asked| asked.starts_with(path))
    }

    fn check_within(&self, trees: &[Arc<Worktree>]) -> Result<(), Error> {
        for path in &self.0 {
            let meets = |root: &Path| path.starts_with(root) || root.starts_with(path);
            if !trees.iter().any(|tree| meets(&tree.root)) {
                let message = format!("{} is outside this working tree", text::show_path(path));
                return Err(Error::failure(message).with_argument("paths"));
            }
        }
        Ok(())
    }
}

struct UncommittedFiles {
    files: Vec<UncommittedFile>,
    /// The reasons why files may be missing.
    gaps: Vec<String>,
}

impl Args {
    fn find_uncommitted(
        &self,
        asked: &AskedPaths,
        context: &Context,
    ) -> Result<UncommittedFiles, Error> {
        let git = Git::new(context);
        let here = current_tree(context)?;
        let now = (context.clock)();
        let mut gaps = Vec::new();
        let trees = if self.repo {
            list_worktrees(git, &here, &mut gaps)?
        } else if here.is_bare {
            return Err(Error::failure(
                "a bare repository has no files; --repo looks in its worktrees",
            ));
        } else {
            vec![here]
        };
        asked.check_within(&trees)?;

        let mut files = Vec::new();
        for tree in &trees {
            match changes::uncommitted(git, tree, |path| asked.cover(path), now) {
                Ok(found) => {
                    files.extend(found.files);
                    gaps.extend(found.warning);
                }
                Err(error) if trees.len() == 1 => return Err(error),
                Err(error) => gaps.push(error.to_string()),
            }
        }
        Ok(UncommittedFiles { files, gaps })
    }

    /// Finds every session that may have changed the files, running or ended.
    fn survey_sessions<'a>(
        &self,
        query: &Query,
        files: &[UncommittedFile],
        context: &'a Context,
    ) -> Result<Attribution<'a>, Error> {
        // The filters must not hide a file's owner, or the file might seem to be another session's.
        let everyone = Query {
            filter: Filter::default(),
            columns: vec![column::NAME, column::STATUS],
            extra_needs: query.needs(),
            ..query.clone()
        };
        let mut attribution = Attribution::of_running(context, everyone);
        if self.mine && !attribution.sessions().iter().any(|session| session.is_self) {
            let message = "--mine needs a session, and this command runs in none";
            return Err(Error::new(Exit::NotFound, message).with_argument("mine"));
        }
        if let Some(since) = attribution::earliest(files) {
            attribution.add_ended(since);
        }
        Ok(attribution)
    }

    fn warn_of_missing_paths(
        &self,
        asked: &AskedPaths,
        files: &[OwnedFile],
        invocation: &mut Invocation<'_>,
    ) {
        for (typed, path) in self.paths.iter().zip(&asked.0) {
            let exists = path.symlink_metadata().is_ok();
            // A deleted file has a row, though it doesn't exist.
            if !exists && !files.iter().any(|owned| owned.file.path.starts_with(path)) {
                invocation.warn(format!(
                    "there is no file called {}",
                    text::show_path(typed)
                ));
            }
        }
    }
}

/// The working tree or the bare repository that the caller is in.
pub fn current_tree(context: &Context) -> Result<Arc<Worktree>, Error> {
    let cwd = context.cwd()?;
    let worktree = PathResolver::default().place(cwd).worktree.clone();
    worktree
        .ok_or_else(|| Error::failure(format!("{} is in no git repository", text::show_path(cwd))))
}

/// Lists the repository's working trees, and notes in `gaps` each that is missing.
fn list_worktrees(
    git: Git<'_>,
    here: &Worktree,
    gaps: &mut Vec<String>,
) -> Result<Vec<Arc<Worktree>>, Error> {
    let mut trees = Vec::new();
    for listed in worktrees::list(git, here)? {
        if listed.is_bare {
            continue;
        }
        match listed.worktree {
            Some(worktree) => trees.push(Arc::new(worktree)),
            None => {
                let path = text::show_path(&listed.path);
                gaps.push(format!("the worktree {path} is missing"));
            }
        }
    }
    Ok(trees)
}

/// Keeps the files that only the calling session changed.
fn keep_callers_files(rows: &mut Vec<Change>, invocation: &mut Invocation<'_>) {
    rows.retain(|row| row.session.as_ref().is_some_and(|session| session.is_self));
    for row in rows.extract_if(.., |row| row.is_shared) {
        invocation.warn(format!(
            "{} is left out, since another session changed it too",
            text::show_path(&row.status.path)
        ));
    }
}
