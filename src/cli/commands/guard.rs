//! `guard` checks a write or a command, on the command line or as an agent's hook.

use std::path::{Path, PathBuf};
use std::time::Instant;

use clap::FromArgMatches;

use crate::base::error::{Error, Exit};
use crate::base::text;
use crate::base::vocabulary::{Vocabulary, WordList, flatten, word_list_parser, word_parser};
use crate::cli::answer::CommandAnswer;
use crate::cli::command::CliCommand;
use crate::cli::flags::{OutputFlags, SortFlags, WhereFlags};
use crate::cli::help;
use crate::cli::invocation::Invocation;
use crate::cli::plan::RowFlags;
use crate::cli::spec::{CommandSpec, Example, ExitMeaning, HelpSection};
use crate::guard::check::{Caller, Occasion, Report, Request, check};
use crate::guard::deadline::{self, Deadlines};
use crate::guard::drift;
use crate::guard::finding::{FINDING_COLUMNS, Finding, FindingKind, Tier};
use crate::guard::hook::Hook;
use crate::guard::plan::Plan;
use crate::hook::{self, HookProtocol, Installation, TIER_VARIABLE};
use crate::os::System;
use crate::os::context::Context;
use crate::session::column;
use crate::shell::target::{Action, Target};

#[derive(clap::Args)]
#[group(skip)]
pub struct Args {
    /// The files or directories that are about to be written
    #[arg(value_name = "PATH")]
    paths: Vec<PathBuf>,
    /// The command of a POSIX shell that is about to run
    #[arg(long, value_name = "TEXT", allow_hyphen_values = true)]
    command: Option<String>,
    /// The commit that HEAD should still be at
    #[arg(long, value_name = "SHA", value_parser = parse_commit_id)]
    head: Option<String>,
    /// How much to check [default: $SQUADRANT_AWARENESS, else warn]
    #[arg(long, value_parser = word_parser::<Tier>())]
    tier: Option<Tier>,
    /// Exit 5 on findings of these kinds. A hook asks about them, and always stops for work_at_risk
    #[arg(long, value_name = "LIST", value_delimiter = ',', value_parser = word_list_parser::<FindingKind>())]
    #[arg(default_value = "work_at_risk,claim_conflict")]
    fail_on: Vec<WordList<FindingKind>>,
    /// Report the same, but exit 0 and stop nothing
    #[arg(long)]
    yes: bool,
    /// Read this agent's hook input, and answer in its protocol
    #[arg(long, value_name = "AGENT", value_parser = word_parser::<Hook>())]
    #[arg(conflicts_with_all = ["paths", "command", "head"])]
    hook: Option<Hook>,
    /// With --hook, print the settings that install it
    #[arg(long, requires = "hook", conflicts_with_all = ["tier", "fail_on", "yes"])]
    print_config: bool,
    #[command(flatten)]
    conditions: WhereFlags,
    #[command(flatten)]
    output: OutputFlags,
    #[command(flatten)]
    sort: SortFlags,
}

fn parse_commit_id(typed: &str) -> Result<String, &'static str> {
    if (4..=64).contains(&typed.len()) && typed.bytes().all(|byte| byte.is_ascii_hexdigit()) {
        Ok(typed.to_ascii_lowercase())
    } else {
        Err("expected a commit id of 4 to 64 hex digits")
    }
}

impl CliCommand for Args {
    const SPEC: CommandSpec = CommandSpec {
        section: HelpSection::WhoseWork,
        rank: 6,
        description: "\
            Checks paths that are about to be written, and a shell command that is about to run, \
            against the other sessions, and prints its findings as rows.\n\n\
            With --hook it is an agent's hook. It stops a call that would destroy or take a \
            running session's work, and lets every other call through after a copy of the \
            uncommitted files, from which recover brings lost work back. The agent asks you \
            where it can, and elsewhere denies the call. A shell command that begins with \
            SQUADRANT_AWARENESS=passive is let through.",
        examples: &[
            Example::new(
                "Has another session written this file?",
                "guard src/cart.rs",
            ),
            Example::new(
                "Exit 5 if a command would lose another's work",
                "guard --command 'git reset --hard'",
            ),
            help::INSTALL_GUARD_EXAMPLE,
        ],
        columns: || column::headings(FINDING_COLUMNS),
        // A plugin has no exit code with which to report a conflict.
        is_in_plugin: false,
        exits: &[ExitMeaning::new(
            Exit::Conflict,
            "The guard found a conflict.",
        )],
        ..CommandSpec::ROWS
    };

    fn run(&self, invocation: &mut Invocation<'_>) -> Result<CommandAnswer, Error> {
        match self.hook {
            Some(hook) if self.print_config => {
                invocation.tell(hook.advice());
                Ok(CommandAnswer::text(hook.settings(invocation.program)))
            }
            Some(hook) => self.answer_hook(hook, invocation),
            None => self.print_findings(invocation),
        }
    }

    /// A hook reads standard input, and answers with no rows.
    fn can_be_embedded(&self) -> bool {
        self.hook.is_none()
    }
}

impl Args {
    fn print_findings(&self, invocation: &mut Invocation<'_>) -> Result<CommandAnswer, Error> {
        let context = invocation.context;
        let tier = self.tier(context)?;
        let flags = RowFlags {
            conditions: Some(&self.conditions),
            sort: Some(&self.sort),
            ..RowFlags::new(&self.output)
        };
        let mut row_plan = flags.plan(FINDING_COLUMNS, invocation)?;

        let request = Request {
            plan: self.planned_call(context)?,
            tier,
            occasion: Occasion::CommandLine,
            caller: Caller::default(),
            deadlines: Deadlines::for_command_line(Instant::now()),
        };
        let report = check(context, request, &mut drop);
        invocation.warn_all(&report.warnings);
        invocation.warn_all(&report.doubts);
        let mut findings = report.findings;
        if let Some(expected) = &self.head {
            match drift::from_commit(&report.here, expected) {
                Ok(Some(finding)) if finding.kind.tier() <= tier => findings.push(finding),
                Ok(_) => {}
                Err(cause) => invocation.warn(format!("{cause}, so --head was not checked")),
            }
        }

        if findings.is_empty() {
            let saw_everything = report.warnings.is_empty() && report.doubts.is_empty();
            row_plan.set_remark_if_empty(if saw_everything {
                "no findings: no other session is in this working tree"
            } else {
                "no findings among the sessions that could be seen"
            });
        }
        let exit = self.exit_for(&findings);
        Ok(row_plan.answer(findings, invocation).with_exit(exit))
    }

    /// The writes and the shell command that the arguments announce.
    fn planned_call(&self, context: &Context) -> Result<Plan, Error> {
        let edit = |path| Target {
            is_recursive: true,
            ..Target::new(path, Action::Edit)
        };
        let edits = self.paths.iter().map(edit).collect();
        let command = self.command.as_deref().unwrap_or_default();
        let cwd = context.cwd()?.to_owned();
        Ok(Plan::new(cwd, edits, command))
    }

    fn answer_hook(
        &self,
        named: Hook,
        invocation: &mut Invocation<'_>,
    ) -> Result<CommandAnswer, Error> {
        let context = invocation.context;
        let deadlines = Deadlines::for_hook(Instant::now());
        let Some(hook) = named.for_running_agent(context) else {
            return Ok(CommandAnswer::nothing());
        };
        let call =
            match hook::read_input(deadlines.looking).and_then(|input| hook.parse_call(&input)) {
                Ok(Some(call)) => call,
                Ok(None) => return Ok(CommandAnswer::nothing()),
                Err(fault) => {
                    let message = format!("can't use the hook's input: {fault}");
                    return Err(Error::failure(message));
                }
            };
        let cwd = context.absolute(call.cwd.as_deref().unwrap_or(Path::new(".")))?;
        let request = Request {
            plan: Plan::for_tool(cwd, &call.tool, System::CURRENT),
            tier: self.tier(context)?,
            occasion: hook.occasion(&call),
            caller: hook.caller(&call),
            deadlines,
        };
        let Some(mut report) = check_in_time(context, request) else {
            return Err(Error::failure("there was no time to check the call"));
        };
        // A hook that was installed by hand also runs, and reports the other findings. The plugin's
        // hook still stops a call, since those settings may be out of date.
        if let (Hook::Auto, Hook::Agent(protocol)) = (named, hook)
            && !report.is_empty()
            && is_installed_by_hand(protocol, context)
        {
            report.findings.retain(|finding| {
                finding.kind == FindingKind::WorkAtRisk && !protocol.repeats_questions()
            });
            report.copied.clear();
            report.doubts.clear();
        }
        invocation.warn_all(&report.warnings);

        let fail_on = flatten(&self.fail_on);
        let stops_for = if self.yes { None } else { Some(&fail_on[..]) };
        let reply = hook.reply(&call, &report, stops_for, context, deadlines.end);
        Ok(CommandAnswer::text(reply))
    }

    fn exit_for(&self, findings: &[Finding]) -> Exit {
        let fail_on = flatten(&self.fail_on);
        let has_conflict = findings.iter().any(|found| fail_on.contains(&found.kind));
        if has_conflict && !self.yes {
            Exit::Conflict
        } else {
            Exit::Done
        }
    }

    fn tier(&self, context: &Context) -> Result<Tier, Error> {
        if let Some(tier) = self.tier {
            return Ok(tier);
        }
        let Some(value) = context.var(TIER_VARIABLE) else {
            return Ok(Tier::Warn);
        };
        let value = value.to_string_lossy();
        Tier::parse(&value).map_err(|valid| {
            let value = text::escape(&value);
            Error::failure(format!("{TIER_VARIABLE} is '{value}'; {valid}"))
        })
    }
}

fn check_in_time(context: &Context, request: Request) -> Option<Report> {
    let context = context.clone();
    deadline::last_answer_by(request.deadlines.end, move |answer| {
        let report = check(&context, request, answer);
        answer(report);
    })
}

fn is_installed_by_hand(protocol: &dyn HookProtocol, context: &Context) -> bool {
    let installation = Installation::check(protocol, context, hooked_agent);
    installation.is_some_and(|found| found.in_settings.is_ok())
}

/// The agent that an installed hook's arguments name. The error says why they would stop nothing.
pub fn hooked_agent(arguments: &[String], context: &Context) -> Result<&'static str, String> {
    const WRONG_ARGUMENT: &str = "its command has a wrong argument; run it by hand to see which";
    let args = parse_arguments(arguments).map_err(|_| WRONG_ARGUMENT)?;
    let hook = match args.hook {
        Some(hook) if !args.print_config => hook,
        _ => return Err(WRONG_ARGUMENT.to_owned()),
    };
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

fn parse_arguments(arguments: &[String]) -> Result<Args, clap::Error> {
    let command = clap::Command::new("guard").no_binary_name(true);
    let matches = <Args as clap::Args>::augment_args(command).try_get_matches_from(arguments)?;
    Args::from_arg_matches(&matches)
}
