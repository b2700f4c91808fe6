//! `recover` lists the uncommitted work that has vanished, and prints what brings it back.

use std::collections::BTreeSet;
use std::path::{Path, PathBuf};

use jiff::{SignedDuration, Timestamp};

use crate::base::error::{Error, Exit};
use crate::base::text;
use crate::base::time::{self, PastTime};
use crate::cli::answer::CommandAnswer;
use crate::cli::changed_files::AskedPaths;
use crate::cli::command::CliCommand;
use crate::cli::flags::{self, StandaloneRowFlags};
use crate::cli::invocation::Invocation;
use crate::cli::plan::RowPlan;
use crate::cli::spec::{CommandSpec, Example, ExitMeaning, HelpSection};
use crate::collect::PathResolver;
use crate::copies::Store;
use crate::os::context::Context;
use crate::output::{self, Printout, Style};
use crate::recover::draft::Source;
use crate::recover::find::{Finder, Findings};
use crate::recover::loss::Loss;
use crate::recover::misfit::Misfit;
use crate::recover::patch::{Caveat, Maker};
use crate::recover::row::{self, LOST_COLUMNS, LostWork};
use crate::recover::saved::Scope;
use crate::session::Dialect;
use crate::session::column;
use crate::work::files::REACH;
use crate::work::git::Git;

/// How far back work is looked for, unless copies are kept for longer.
const USUAL_PERIOD: SignedDuration = SignedDuration::from_hours(14 * 24);
/// `changes` mentions only the losses of this period.
const MENTIONED_PERIOD: SignedDuration = SignedDuration::from_hours(24);

#[derive(clap::Args)]
#[group(skip)]
pub struct Args {
    /// Only these files, and those under these directories
    #[arg(value_name = "PATH")]
    paths: Vec<PathBuf>,
    /// Print the patch that brings the work back, for git apply
    #[arg(long, conflicts_with_all = ["count", "quiet"])]
    patch: bool,
    /// Print the lost version of one file
    #[arg(long, requires = "paths", conflicts_with_all = ["patch", "count", "quiet"])]
    print: bool,
    /// Choose the files as they were at that time, lost or not
    #[arg(long, value_name = "TIME", value_parser = time::parse_past_time)]
    at: Option<PastTime>,
    /// Only the work that was still there at that time, or later [default: 14d]
    #[arg(long, value_name = "TIME", value_parser = time::parse_past_time)]
    since: Option<PastTime>,
    #[command(flatten)]
    flags: StandaloneRowFlags,
}

impl CliCommand for Args {
    const SPEC: CommandSpec = CommandSpec {
        section: HelpSection::WhoseWork,
        rank: 3,
        description: "\
            Lists the uncommitted work that has vanished from this working tree: it is in neither \
            the file, a commit nor a stash, and its owner did not just edit it further. The work \
            comes from the copies that the guard's hook keeps, or else from the edits in the \
            sessions' logs. A file from the logs may lack what a formatter or a command did.\n\n\
            squadrant writes nothing in the tree. It prints a patch for git apply, which keeps \
            what has been written since where it can. The files' text is printed as it is, with \
            no secret masked.",
        examples: &[
            Example::new("What has been lost here?", "recover"),
            Example::new("Bring it all back", "recover --patch | git apply"),
            Example::new("Read one lost file", "recover --print .env"),
            Example::new(
                "One file as it was an hour ago",
                "recover --print --at 1h src/cart.rs",
            ),
        ],
        columns: || column::headings(LOST_COLUMNS),
        exits: &[ExitMeaning::new(
            Exit::NotFound,
            "recover has no such version of the file.",
        )],
        ..CommandSpec::ROWS
    };

    fn run(&self, invocation: &mut Invocation<'_>) -> Result<CommandAnswer, Error> {
        let context = invocation.context;
        let mut plan = self.flags.plan(LOST_COLUMNS, invocation)?;
        let asked = AskedPaths::resolve(&self.paths, context)?;
        let scope = scope(&asked, context)?;
        let store = Store::locate(context);
        let (at, since) = (
            moment(self.at, "at", context)?,
            moment(self.since, "since", context)?,
        );
        let now = (context.clock)();
        let period = store
            .as_ref()
            .map_or(USUAL_PERIOD, |store| store.keep.max(USUAL_PERIOD));
        let since = since.unwrap_or(time::before(at.unwrap_or(now), period));

        // Lines may have been written long before they were lost.
        let reach = since.min(time::before(now, REACH));
        let finder = Finder::in_scope(context, store.as_ref(), &scope, reach, at);
        let mut findings = match at {
            Some(time) => finder.versions_at(time),
            None => finder.losses(),
        };
        findings.losses.retain(|loss| loss.draft.seen_at >= since);
        findings.misfits.retain(|misfit| misfit.time >= since);
        for misfit in &findings.misfits {
            let warning = explain_misfit(misfit, invocation.program);
            findings.warnings.push(warning);
        }
        invocation.warn_all(&findings.warnings);
        let is_listed = |path: &Path| findings.paths().any(|lost| lost.starts_with(path));
        asked.warn_of_missing(is_listed, invocation);
        let mut rows = row::rows(&findings);
        rows.retain(|row| plan.accepts(row));

        if self.print {
            return self.print_file(&rows, &findings, &scope, store.as_ref(), invocation);
        }
        if self.patch {
            return self.print_patch(
                &rows,
                &findings,
                &scope,
                store.as_ref(),
                plan.style,
                invocation,
            );
        }
        self.set_layout(&mut plan, &scope, at, invocation)?;
        plan.set_remark_if_empty(self.nothing_found(&findings));
        Ok(plan.answer(rows, invocation))
    }

    fn can_be_embedded(&self) -> bool {
        !self.patch && !self.print
    }
}

impl Args {
    fn nothing_found(&self, findings: &Findings) -> &'static str {
        if !findings.warnings.is_empty() {
            "nothing was found in what could be read"
        } else if self.at.is_some() {
            "no copy or log has an uncommitted file of that time"
        } else {
            "the copies and the logs show no lost work here; --at TIME gives the files of any time"
        }
    }

    fn set_layout(
        &self,
        plan: &mut RowPlan<LostWork>,
        scope: &Scope,
        at: Option<Timestamp>,
        invocation: &Invocation<'_>,
    ) -> Result<(), Error> {
        let context = invocation.context;
        let shell = Dialect::NATIVE;
        let conditions = self.flags.conditions.tests.iter();
        let setting = output::recover::Setting {
            now: (context.clock)(),
            program: invocation.program.to_owned(),
            root: scope.root.clone(),
            cwd: PathResolver::default().resolve(context.cwd()?),
            at,
            since: moment(self.since, "since", context)?,
            conditions: conditions.map(|test| shell.word_in_pipe(test)).collect(),
            paths: self
                .paths
                .iter()
                .map(|path| shell.word_in_pipe(path))
                .collect(),
        };
        plan.set_layout(move |rows, style| output::recover::render(rows, &setting, style));
        Ok(())
    }

    fn print_file(
        &self,
        rows: &[LostWork],
        findings: &Findings,
        scope: &Scope,
        store: Option<&Store>,
        invocation: &mut Invocation<'_>,
    ) -> Result<CommandAnswer, Error> {
        let [path] = &scope.paths[..] else {
            return Err(Error::failure("--print takes just one file").with_argument("paths"));
        };
        let shown = text::show_path(&self.paths[0]);
        let mut losses = rows.iter().map(|row| &findings.losses[row.loss]);
        let Some(loss) = losses.find(|loss| loss.path == *path) else {
            let cause = if rows.is_empty() {
                self.nothing_found(findings)
            } else {
                "--print takes a file, not a directory"
            };
            return Err(Error::new(Exit::NotFound, format!("{shown}: {cause}")));
        };
        let snapshot = loss
            .draft
            .load(store)
            .map_err(|fault| Error::failure(format!("{shown}: {fault}")))?;
        let snapshot = snapshot
            .ok_or_else(|| Error::new(Exit::NotFound, format!("{shown} had been deleted then")))?;
        warn_of_logs(&[loss], invocation);
        if invocation.width.is_none() {
            return Ok(CommandAnswer::new(
                Printout::Bytes(snapshot.bytes.to_vec()),
                Style::default(),
            ));
        }
        if snapshot.bytes.contains(&0) {
            return Err(Error::failure(format!(
                "{shown} is binary; send the output to a file"
            )));
        }
        // On a terminal, characters that could drive it are shown as escapes.
        let mut shown = String::new();
        for line in text::lossy(&snapshot.bytes).lines() {
            shown += &Vec::from_iter(line.split('\t').map(text::escape)).join("\t");
            shown.push('\n');
        }
        Ok(CommandAnswer::text(shown))
    }

    fn print_patch(
        &self,
        rows: &[LostWork],
        findings: &Findings,
        scope: &Scope,
        store: Option<&Store>,
        style: Style,
        invocation: &mut Invocation<'_>,
    ) -> Result<CommandAnswer, Error> {
        let chosen = Vec::from_iter(BTreeSet::from_iter(rows.iter().map(|row| row.loss)));
        let maker = Maker {
            git: Git::new(invocation.context),
            store,
            root: &scope.root,
            is_exact: self.at.is_some(),
            has_binary_data: invocation.width.is_none(),
        };
        let patch = maker.make(&findings.losses, &chosen)?;
        let printout = Printout::Bytes(output::diff::render_one(patch.bytes, &style));
        // The warnings come last, where a person still sees them after a long patch.
        let printed = invocation.print(&CommandAnswer::new(printout, style));
        for (path, caveat) in &patch.caveats {
            invocation.warn(explain(
                path.strip_prefix(&scope.root).unwrap_or(path),
                caveat,
                findings,
            ));
        }
        let losses = Vec::from_iter(chosen.iter().map(|index| &findings.losses[*index]));
        warn_of_logs(&losses, invocation);
        let cwd = PathResolver::default().resolve(invocation.context.cwd()?);
        if cwd != scope.root && losses.iter().any(|loss| !loss.path.starts_with(&cwd)) {
            let root = Dialect::NATIVE.word_in_pipe(&scope.root);
            let apply = format!("git -C {root} apply");
            invocation.warn(format!("apply this with `{apply}`, since a plain git apply skips the files outside this directory"));
        }
        if chosen.is_empty() {
            invocation.tell(self.nothing_found(findings));
        }
        printed.map(|_| CommandAnswer::nothing())
    }
}

fn moment(
    time: Option<PastTime>,
    flag: &str,
    context: &Context,
) -> Result<Option<Timestamp>, Error> {
    match time {
        None => Ok(None),
        // Going by its age would move an exact time a little.
        Some(PastTime::Timestamp(time)) => Ok(Some(time)),
        Some(time) => Ok(Some(time::before(
            (context.clock)(),
            flags::age_of(&time, flag, context)?,
        ))),
    }
}

fn scope(asked: &AskedPaths<'_>, context: &Context) -> Result<Scope, Error> {
    let place = PathResolver::default().place(context.cwd()?);
    let tree = place.worktree.clone().filter(|tree| !tree.is_bare);
    Ok(Scope {
        root: tree
            .as_ref()
            .map_or(&place.directory, |tree| &tree.root)
            .clone(),
        tree,
        paths: asked.resolved.clone(),
    })
}

fn warn_of_logs(losses: &[&Loss], invocation: &mut Invocation<'_>) {
    if losses.iter().any(|loss| loss.draft.source == Source::Log) {
        invocation.warn(
            "a file from the logs may lack what a formatter, a command or a person did to it",
        );
    }
    for loss in losses.iter().filter(|loss| loss.draft.is_incomplete) {
        let path = text::show_path(loss.draft.site.relative(&loss.path));
        invocation.warn(format!("{path} lacks a change that the logs can't replay"));
    }
}

fn explain_misfit(misfit: &Misfit, program: &str) -> String {
    let shown = text::show_path(misfit.site.relative(&misfit.path));
    let name = Dialect::NATIVE.word_in_pipe(misfit.path.file_name().unwrap_or_default());
    let command = format!("{program} log --patch --grep={name}");
    format!("{shown} has lost an edit that can't be played again; `{command}` shows it")
}

fn explain(path: &Path, caveat: &Caveat, findings: &Findings) -> String {
    let shown = text::show_path(path);
    match caveat {
        Caveat::Conflicts => format!(
            "{shown} gets conflict markers, since some of the lost lines have been written anew"
        ),
        Caveat::Replaces => {
            format!("in {shown}, the patch takes out what was written over the lost work")
        }
        Caveat::LeftOut(index) => {
            let time = time::format_rfc3339(findings.losses[*index].draft.seen_at.as_millisecond());
            format!(
                "a version of {shown} is left out, since a newer one is in its way; `recover --print --at {time}` prints it"
            )
        }
        Caveat::Unreachable(cause) => {
            format!("{shown} is left out, since {cause}; `recover --print` prints it")
        }
    }
}

/// Says so if work has lately vanished from the caller's tree.
pub fn mention_losses(asked: &AskedPaths<'_>, invocation: &mut Invocation<'_>) {
    let context = invocation.context;
    let Ok(scope) = scope(asked, context) else {
        return;
    };
    let store = Store::locate(context);
    let since = time::before((context.clock)(), MENTIONED_PERIOD);
    let findings = Finder::in_scope(context, store.as_ref(), &scope, since, None).losses();
    let paths: BTreeSet<_> = findings.paths().collect();
    let files = match paths.len() {
        _ if findings.is_unsure => return,
        0 => return,
        1 => "1 file".to_owned(),
        count => format!("{count} files"),
    };
    let program = invocation.program;
    invocation.tell(&format!(
        "uncommitted work has vanished from {files}; `{program} recover` lists it"
    ));
}
