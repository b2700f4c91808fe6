//! `diff` prints sessions' lines as a patch.

use std::collections::BTreeSet;
use std::path::{Path, PathBuf};

use crate::base::error::Error;
use crate::base::text;
use crate::cli::answer::CommandAnswer;
use crate::cli::changed_files::{self, AskedPaths, Extent};
use crate::cli::command::CliCommand;
use crate::cli::flags::ColorFlags;
use crate::cli::invocation::Invocation;
use crate::cli::spec::{CommandSpec, Example, ExitMeaning, HelpSection};
use crate::input::file;
use crate::os::context::Context;
use crate::output::{self, Printout, Style};
use crate::session::{Query, Session};
use crate::work::attribution::Attribution;
use crate::work::git::Git;
use crate::work::patch::{self, Caveat, Request, Wanted};

#[derive(clap::Args)]
#[group(skip)]
pub struct Args {
    /// The sessions, running or ended [default: the calling one, or else each owner in turn]
    #[arg(value_name = "SELECTOR")]
    selector: Vec<String>,
    /// Only these files, and those under these directories
    #[arg(last = true, value_name = "PATH")]
    paths: Vec<PathBuf>,
    /// Look at a commit, or at a range such as main..HEAD
    #[arg(long, value_name = "REV")]
    commit: Option<String>,
    /// Only the lines that are not staged yet
    #[arg(long, conflicts_with = "commit")]
    unstaged: bool,
    /// Add the files that are only inferred to be the sessions'
    #[arg(long)]
    inferred: bool,
    #[command(flatten)]
    color: ColorFlags,
}

impl CliCommand for Args {
    const SPEC: CommandSpec = CommandSpec {
        section: HelpSection::WhoseWork,
        rank: 2,
        description: "\
            Prints the uncommitted lines of some sessions, or their lines in a commit, as a patch \
            that git apply takes. New, deleted, renamed and binary files are in it. With no \
            selector it prints the calling session's lines, or outside a session each owner's \
            under a heading.\n\n\
            A warning names each file that is left out, and each in which a line can't be parted \
            from another owner's work. The files' text is printed as it is, with no secret masked.",
        examples: &[
            Example::new("Review one session's work", "diff fix-login"),
            Example::new("Stage it", "diff fix-login --unstaged | git apply --cached"),
            Example::new("Everybody's lines in one file", "diff -- src/cart.rs"),
            Example::new("The last commit, by session", "diff --commit HEAD"),
        ],
        exits: &[ExitMeaning::NOT_FOUND, ExitMeaning::AMBIGUOUS],
        ..CommandSpec::NO_ROWS
    };

    fn run(&self, invocation: &mut Invocation<'_>) -> Result<CommandAnswer, Error> {
        let context = invocation.context;
        refuse_own_index_in_merge(context)?;
        let asked = AskedPaths::resolve(&self.paths, context)?;
        let extent = self
            .commit
            .as_deref()
            .map_or(Extent::ThisTree, Extent::Revision);
        let changed = changed_files::find(extent, &asked, invocation)?;
        let mut attribution =
            changed_files::survey_sessions(&Query::default(), &changed.files, context);
        let is_on_terminal = invocation.width.is_some();
        let request = Request {
            wanted: self.wanted(&attribution, invocation)?,
            is_unstaged: self.unstaged,
            has_binary_data: !is_on_terminal,
        };
        let mut files = attribution.prepare(&changed.files);
        files.retain(|file| asked.reach(file));
        invocation.warn_all(&attribution.listing.warnings);
        let patches = patch::make(Git::new(context), &attribution, &files, &request)?;

        let sessions = attribution.sessions();
        let style = Style {
            color: self.color.is_on(invocation),
            width: invocation.width,
            ..Style::default()
        };
        let printout = Printout::Bytes(output::diff::render(&patches.by_owner, sessions, &style));
        // The warnings come last, where a person still sees them after a long patch.
        let printed = invocation.print(&CommandAnswer::new(printout, style));
        for (path, caveat) in &patches.caveats {
            invocation.warn(explain(path, caveat, sessions));
        }
        if patches.by_owner.is_empty() && is_on_terminal && !changed.has_gaps {
            invocation.tell("no changed line matches");
        }
        printed.map(|_| CommandAnswer::nothing())
    }
}

impl Args {
    fn wanted(
        &self,
        attribution: &Attribution<'_>,
        invocation: &mut Invocation<'_>,
    ) -> Result<Wanted, Error> {
        let keys = changed_files::select(&self.selector, attribution, invocation)
            .map_err(|error| self.hint_at_paths(error))?;
        let is_wanted = |session: &Session| {
            if keys.is_empty() {
                session.is_self
            } else {
                keys.contains(&session.key)
            }
        };
        let sessions = attribution.sessions();
        let indices: Vec<_> = (0..sessions.len())
            .filter(|index| is_wanted(&sessions[*index]))
            .collect();
        if keys.is_empty() && indices.is_empty() {
            return Ok(Wanted::EachOwner);
        }
        Ok(Wanted::Sessions {
            indices,
            takes_inferred: self.inferred,
        })
    }

    /// People are used to `git diff FILE`.
    fn hint_at_paths(&self, error: Error) -> Error {
        match self
            .selector
            .iter()
            .find(|selector| Path::new(selector).exists())
        {
            Some(path) => Error::new(
                error.exit,
                format!(
                    "{error}; for the file, type `diff -- {}`",
                    text::escape(path)
                ),
            ),
            None => error,
        }
    }
}

/// A commit from an index of its own would end the merge, and lack all that the merge brings.
fn refuse_own_index_in_merge(context: &Context) -> Result<(), Error> {
    let Some(index) = context.var("GIT_INDEX_FILE") else {
        return Ok(());
    };
    let tree = changed_files::current_tree(context)?;
    // Git sets the variable for its own hooks too.
    let is_gits_own = file::resolve(&tree.root.join(index)).starts_with(&tree.git_dir);
    for (marker, command) in [
        ("MERGE_HEAD", "merge"),
        ("CHERRY_PICK_HEAD", "cherry-pick"),
        ("REVERT_HEAD", "revert"),
    ] {
        if !is_gits_own && tree.git_dir.join(marker).exists() {
            return Err(Error::failure(format!(
                "a {command} is under way, and can't be committed in parts; finish it first"
            )));
        }
    }
    Ok(())
}

fn explain(path: &Path, caveat: &Caveat, sessions: &[Session]) -> String {
    let cause = match caveat {
        Caveat::Tied(others) => return explain_tie(path, others, sessions),
        Caveat::Inferred => "its owner is only inferred; --inferred adds it",
        Caveat::Ignored => "git ignores it",
        Caveat::OwnRepository => "its changes are in a repository of its own",
        Caveat::OnlyStaged => "its change is only in the index",
    };
    format!("{} is left out, since {cause}", text::show_path(path))
}

fn explain_tie(path: &Path, others: &BTreeSet<Option<usize>>, sessions: &[Session]) -> String {
    let name = |other: &Option<usize>| match other {
        Some(index) => sessions[*index].label().into_owned(),
        None => "no known session".to_owned(),
    };
    let names: Vec<_> = others.iter().map(name).collect();
    format!(
        "the patch of {} also has work by {}, which can't be parted from the rest",
        text::show_path(path),
        names.join(" and by ")
    )
}
