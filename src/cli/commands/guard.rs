//! `guard`, on the command line and as an agent's hook.

use std::path::{Path, PathBuf};

use clap::FromArgMatches;

use crate::base::error::{Error, Exit};
use crate::base::text;
use crate::base::vocabulary::{Several, Vocabulary, flatten, several, words};
use crate::cli::flags::filters::Conditions;
use crate::cli::flags::output::{Output, Sorting};
use crate::cli::{Answer, Run};
use crate::guard::check::{Hooked, Verdict, check};
use crate::guard::drift;
use crate::guard::finding::{FINDING_COLUMNS, Finding, Kind, Tier};
use crate::guard::hook::{self, Hook, Moment, Tool};
use crate::guard::plan::{Plan, TIER_VARIABLE};
use crate::input::script::target::{Action, Target};
use crate::os::context::Context;
use crate::output::Format;

#[derive(clap::Args)]
#[group(skip)]
pub struct Args {
    /// The files or directories that are about to be written
    #[arg(value_name = "PATH")]
    paths: Vec<PathBuf>,
    /// The shell command that is about to run
    #[arg(long, value_name = "TEXT", allow_hyphen_values = true)]
    command: Option<String>,
    /// The commit that HEAD should still be at
    #[arg(long, value_name = "SHA", value_parser = commit)]
    head: Option<String>,
    /// How much to check [default: $SQUADRANT_AWARENESS, else warn]
    #[arg(long, value_parser = words::<Tier>())]
    tier: Option<Tier>,
    /// Exit 5 on findings of these kinds. A hook asks about them, and always stops for work_at_risk
    #[arg(long, value_name = "LIST", value_delimiter = ',', value_parser = several::<Kind>(), default_value = "work_at_risk,claim_conflict")]
    fail_on: Vec<Several<Kind>>,
    /// Report the same, but exit 0 and stop nothing
    #[arg(long)]
    yes: bool,
    /// Read this agent's hook input, and answer in its protocol
    #[arg(long, value_name = "AGENT", value_parser = words::<Hook>(), conflicts_with_all = ["paths", "command", "head"])]
    hook: Option<Hook>,
    /// With --hook, print the settings that install it
    #[arg(long, requires = "hook", conflicts_with_all = ["tier", "fail_on", "yes"])]
    print_config: bool,
    #[command(flatten)]
    conditions: Conditions,
    #[command(flatten)]
    output: Output,
    #[command(flatten)]
    sorting: Sorting,
}

fn commit(text: &str) -> Result<String, &'static str> {
    let is_commit =
        (4..=64).contains(&text.len()) && text.bytes().all(|byte| byte.is_ascii_hexdigit());
    is_commit
        .then(|| text.to_ascii_lowercase())
        .ok_or("expected a commit id of 4 to 64 hex digits")
}

pub fn run(args: &Args, run: &mut Run<'_>) -> Result<Answer, Error> {
    match args.hook {
        Some(hook) if args.print_config => {
            (run.tell)(hook.advice());
            Ok(Answer::text(hook.settings(run.program)))
        }
        Some(hook) => answer_hook(hook, args, run).map(Answer::text),
        None => answer(args, run),
    }
}

fn answer(args: &Args, run: &mut Run<'_>) -> Result<Answer, Error> {
    let tier = args.tier(run.context)?;
    let command = args.command.as_deref().unwrap_or_default();
    let edit = |path| Target {
        is_recursive: true,
        ..Target::new(path, Action::Edit)
    };
    let plan = Plan::new(
        run.context.cwd()?.to_owned(),
        args.paths.iter().map(edit).collect(),
        command,
        Path::new(""),
    );
    let Verdict {
        here,
        mut findings,
        doubts,
        warnings,
    } = check(run.context, &plan, tier, None);
    run.warn(&warnings);
    doubts
        .iter()
        .for_each(|doubt| (run.tell)(&format!("warning: {doubt}")));
    match args
        .head
        .as_ref()
        .map(|expected| drift::from_commit(&here, expected))
    {
        Some(Ok(finding)) => findings.extend(finding.filter(|finding| finding.kind.tier() <= tier)),
        Some(Err(cause)) => (run.tell)(&format!("warning: {cause}, so --head was not checked")),
        None => {}
    }
    let exit = if args.fails(&findings) {
        Exit::Conflict
    } else {
        Exit::Done
    };
    let is_clear = findings.is_empty();
    args.conditions
        .keep(&mut findings, FINDING_COLUMNS, run.context)?;
    let answer = args
        .output
        .answer(run, findings, FINDING_COLUMNS, &args.sorting)?;
    if is_clear && answer.style.format == Format::Table {
        (run.tell)(if warnings.is_empty() && doubts.is_empty() {
            "no findings: no other session is in this working tree"
        } else {
            "no findings among the sessions that could be seen"
        });
    }
    Ok(Answer { exit, ..answer })
}

fn answer_hook(named: Hook, args: &Args, run: &mut Run<'_>) -> Result<String, Error> {
    let Some(hook) = named.for_host(run.context) else {
        return Ok(String::new());
    };
    let call = hook::read_input().and_then(|input| hook.parse_call(&input));
    let Some(call) =
        call.map_err(|fault| Error::failure(format!("can't use the hook's input: {fault}")))?
    else {
        return Ok(String::new());
    };
    let cwd = run
        .context
        .absolute(call.cwd.as_deref().unwrap_or(Path::new(".")))?;
    let plan = match &call.tool {
        Tool::Write(targets) => Plan::new(cwd, targets.clone(), "", Path::new("")),
        Tool::Shell { command, directory } => Plan::new(cwd, Vec::new(), command, directory),
        Tool::Other => Plan::new(cwd, Vec::new(), "", Path::new("")),
    };
    if call.moment != Moment::SessionStart && plan.changes_nothing() {
        return Ok(String::new());
    }
    let mut verdict = check(
        run.context,
        &plan,
        args.tier(run.context)?,
        Some(Hooked {
            session_id: call.session_id.as_deref(),
        }),
    );
    // Pasted settings say all the rest. The plugin still stops a call, since those may be out of date.
    if named == Hook::Auto
        && hook
            .installation(run.context, hooked_agent)
            .is_some_and(|found| found.pasted.is_ok())
    {
        verdict
            .findings
            .retain(|finding| finding.kind == Kind::WorkAtRisk && !hook.repeats_questions());
        verdict.doubts.clear();
    }
    run.warn(&verdict.warnings);
    Ok(hook.reply(
        &call,
        &verdict,
        (!args.yes).then_some(&flatten(&args.fail_on)),
        run.context,
    ))
}

/// The agent that a hook's arguments name. The error says why they would stop nothing.
pub fn hooked_agent(arguments: &[String], context: &Context) -> Result<&'static str, String> {
    let command =
        <Args as clap::Args>::augment_args(clap::Command::new("guard").no_binary_name(true));
    let parsed = command
        .try_get_matches_from(arguments)
        .and_then(|matches| Args::from_arg_matches(&matches));
    let wrong = || "its command has a wrong argument; run it by hand to see which".to_owned();
    let args = parsed.map_err(|_| wrong())?;
    let hook = args.hook.filter(|_| !args.print_config).ok_or_else(wrong)?;
    if args.yes {
        return Err("its command has --yes, and so stops nothing".to_owned());
    }
    if args.tier == Some(Tier::Passive) {
        return Err("its command has --tier passive, and so stops nothing".to_owned());
    }
    if matches!(args.tier(context), Ok(Tier::Passive) | Err(_)) {
        return Err(format!(
            "{TIER_VARIABLE} is passive or invalid, so it stops nothing"
        ));
    }
    Ok(hook.word())
}

impl Args {
    /// A hook reads standard input, and answers with no rows.
    pub fn is_question(&self) -> bool {
        self.hook.is_none()
    }

    fn fails(&self, findings: &[Finding]) -> bool {
        !self.yes
            && findings
                .iter()
                .any(|finding| flatten(&self.fail_on).contains(&finding.kind))
    }

    fn tier(&self, context: &Context) -> Result<Tier, Error> {
        let (None, Some(value)) = (self.tier, context.var(TIER_VARIABLE)) else {
            return Ok(self.tier.unwrap_or(Tier::Warn));
        };
        let value = value.to_string_lossy();
        Tier::parse(&value).map_err(|valid| {
            Error::failure(format!(
                "{TIER_VARIABLE} is '{}'; {valid}",
                text::escape(&value)
            ))
        })
    }
}
