//! `changes` lists the changed files, and whose lines are in each.

use std::path::PathBuf;

use crate::base::error::{Error, Exit};
use crate::base::text;
use crate::cli::answer::CommandAnswer;
use crate::cli::changed_files::{self, AskedPaths, Extent};
use crate::cli::command::CliCommand;
use crate::cli::flags::{CountFlags, FilterFlags, OutputFlags, SortFlags};
use crate::cli::help;
use crate::cli::invocation::{Invocation, check_agent_names};
use crate::cli::plan::{RowFlags, RowPlan};
use crate::cli::spec::{CommandSpec, Example, ExitMeaning, HelpSection};
use crate::collect::PathResolver;
use crate::output;
use crate::session::column;
use crate::work::attribution::Counting;
use crate::work::changes::{self, ADDED, CHANGE_COLUMNS, Change, REMOVED};
use crate::work::git::Git;

#[derive(clap::Args)]
#[group(skip)]
pub struct Args {
    /// Only these files, and those under these directories
    #[arg(value_name = "PATH")]
    paths: Vec<PathBuf>,
    /// Look in every worktree of this repository
    #[arg(long)]
    repo: bool,
    /// Look at a commit, or at a range such as main..HEAD
    #[arg(long, value_name = "REV", conflicts_with = "repo")]
    commit: Option<String>,
    /// Only the files that are the calling session's alone
    #[arg(long)]
    mine: bool,
    /// Only this session's rows
    #[arg(long, value_name = "SELECTOR")]
    session: Vec<String>,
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
            Lists the uncommitted files of this working tree, or the files of a commit, with a row \
            for each owner of lines in a file. A line is the session's whose log has the edit that \
            made it. A file that only changed during a session's shell command is marked as \
            inferred. It runs git, which takes no lock.",
        examples: &[
            Example::new("Whose is each uncommitted file?", "changes"),
            Example::new("Who changed this one?", "changes src/cart.rs"),
            Example::new(
                "Which sessions wrote the last commit?",
                "changes --commit HEAD",
            ),
            help::CHANGES_BY_AGENT_EXAMPLE,
        ],
        columns: || column::headings(CHANGE_COLUMNS),
        exits: &[ExitMeaning::NOT_FOUND, ExitMeaning::AMBIGUOUS],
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
        let asked = AskedPaths::resolve(&self.paths, context)?;
        let changed = changed_files::find(self.extent(), &asked, invocation)?;

        let mut attribution = changed_files::survey_sessions(&query, &changed.files, context);
        if self.mine && !attribution.sessions().iter().any(|session| session.is_self) {
            let message = "--mine needs a session, and this command runs in none";
            return Err(Error::new(Exit::NotFound, message).with_argument("mine"));
        }
        let selected = changed_files::select(&self.session, &attribution, invocation)?;
        let mut files = attribution.prepare(&changed.files);
        files.retain(|file| asked.reach(file));
        let files = attribution.attribute(Git::new(context), &files, counting(&plan));
        invocation.warn_all(&attribution.listing.warnings);
        check_agent_names(&query, &attribution.listing)?;

        if !changed.has_gaps {
            plan.set_remark_if_empty(self.remark_if_empty(files.is_empty()));
        }
        let now = attribution.listing.now;
        let names_trees = self.repo;
        plan.set_layout(move |rows, style| output::changes::render(rows, now, names_trees, style));

        let filter = PathResolver::default().resolve_filter(&query.filter);
        let mut rows = changes::rows(files, attribution.listing.sessions);
        rows.retain(|row| match &row.session {
            Some(session) => {
                filter.accepts(session) && (selected.is_empty() || selected.contains(&session.key))
            }
            None => filter.is_empty() && selected.is_empty(),
        });
        if self.mine {
            keep_callers_files(&mut rows, invocation);
        }
        if plan.prints_table() && invocation.can_stream && self.commit.is_none() && !self.mine {
            // The remark comes last, where a person still sees it after a long list.
            let answer = plan.answer(rows, invocation);
            let exit = invocation.print(&answer)?;
            super::recover::mention_losses(&asked, invocation);
            return Ok(CommandAnswer::nothing().with_exit(exit));
        }
        Ok(plan.answer(rows, invocation))
    }
}

impl Args {
    fn extent(&self) -> Extent<'_> {
        match &self.commit {
            Some(revision) => Extent::Revision(revision),
            None if self.repo => Extent::EveryTree,
            None => Extent::ThisTree,
        }
    }

    fn remark_if_empty(&self, has_no_files: bool) -> &'static str {
        match (&self.commit, has_no_files && self.paths.is_empty()) {
            (None, true) => "nothing is uncommitted here",
            (None, false) => "no uncommitted file matches",
            (Some(_), true) => "no file is changed there",
            (Some(_), false) => "no changed file matches",
        }
    }
}

fn counting(plan: &RowPlan<Change>) -> Counting {
    if plan.uses(ADDED) || plan.uses(REMOVED) {
        Counting::AllLines
    } else {
        Counting::WhereNeeded
    }
}

/// Keeps the files that for certain only the calling session has changed.
fn keep_callers_files(rows: &mut Vec<Change>, invocation: &mut Invocation<'_>) {
    rows.retain(|row| row.session.as_ref().is_some_and(|session| session.is_self));
    for row in rows.extract_if(.., |row| row.is_shared || row.is_inferred) {
        let cause = if row.is_shared {
            "it has somebody else's lines too; `diff` prints just this session's"
        } else {
            "it is only inferred to be this session's"
        };
        let path = text::show_path(&row.status.path);
        invocation.warn(format!("{path} is left out, since {cause}"));
    }
}
