//! `guard`, on the command line and as an agent's hook.

use std::collections::HashSet;
use std::ffi::OsString;
use std::io::{self, Read};
use std::path::{Path, PathBuf};

use super::output::Output;
use super::{Answer, Run};
use crate::base::error::{Error, Exit};
use crate::base::text;
use crate::base::vocabulary::{Vocabulary, vocabulary, words};
use crate::collect::Atlas;
use crate::guard::git_command::{self, Mutation};
use crate::guard::hook::{self, Moment};
use crate::guard::judge::{self, FINDING_COLUMNS, Finding, Intent, Kind, Tier};
use crate::input::Fault;
use crate::input::file::{self, MIB};
use crate::input::git;
use crate::output::Format;
use crate::session::peers::Reach;
use crate::session::{Order, Query, Scope, column};

const TIER_VARIABLE: &str = "SQUADRANT_AWARENESS";
const HOOK_INPUT_LIMIT: u64 = 32 * MIB;

vocabulary! {
    pub enum Hook {
        Claude = "claude", "Claude Code's SessionStart and PreToolUse";
    }
}

#[derive(clap::Args)]
#[group(skip)]
pub struct Args {
    /// The paths that are about to be written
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
    /// Exit 5 on findings of these kinds
    #[arg(long, value_name = "LIST", value_delimiter = ',', value_parser = words::<Kind>(), default_value = "claim_conflict")]
    fail_on: Vec<Kind>,
    /// Report the same, but exit 0
    #[arg(long)]
    yes: bool,
    /// Read this agent's hook input, and answer in its protocol
    #[arg(long, value_name = "AGENT", value_parser = words::<Hook>(), conflicts_with_all = ["paths", "command", "head"])]
    hook: Option<Hook>,
    #[command(flatten)]
    output: Output,
}

fn commit(text: &str) -> Result<String, &'static str> {
    let is_commit = (4..=64).contains(&text.len()) && text.bytes().all(|byte| byte.is_ascii_hexdigit());
    is_commit.then(|| text.to_ascii_lowercase()).ok_or("expected a commit id of 4 to 64 hex digits")
}

/// Whether a command line was meant for a hook, even if it is too mistyped to parse.
pub fn is_hook(arguments: &[OsString]) -> bool {
    let words: Vec<_> = arguments.iter().skip(1).map(|word| word.to_string_lossy()).collect();
    let is_other_command =
        |word: &str| word != "guard" && super::grammar(super::NAME).find_subcommand(word).is_some();
    let parts: Vec<_> = words.iter().flat_map(|word| word.splitn(2, '=')).collect();
    let names_agent = parts
        .windows(2)
        .any(|pair| pair[0].starts_with('-') && pair[0] != "--command" && pair[1] == Hook::Claude.word());
    match parts.first() {
        Some(&"guard") if names_agent => true,
        first => {
            !first.is_some_and(|word| is_other_command(word))
                && parts.iter().any(|part| part.starts_with("--hook"))
        }
    }
}

/// What is to be checked, as the user or the agent wrote it.
struct Plan<'a> {
    cwd: &'a Path,
    paths: &'a [PathBuf],
    git: Vec<Mutation>,
    /// The caller's session id, where it is known better than by its ancestors.
    caller: Option<&'a str>,
}

pub fn run(args: &Args, run: &mut Run<'_>) -> Result<Answer, Error> {
    if args.hook.is_some() {
        return answer_hook(args, run).map(Answer::text);
    }
    let git = git_command::mutations(args.command.as_deref().unwrap_or_default());
    let findings =
        check(args, &Plan { cwd: run.context.cwd()?, paths: &args.paths, git, caller: None }, run)?;
    let (exit, is_clear) =
        (if args.fails(&findings) { Exit::Conflict } else { Exit::Done }, findings.is_empty());
    let answer = args.output.answer(run, findings, FINDING_COLUMNS)?;
    if is_clear && answer.style.format == Format::Table {
        (run.tell)("no findings: no other session is in this working tree");
    }
    Ok(Answer { exit, ..answer })
}

fn answer_hook(args: &Args, run: &mut Run<'_>) -> Result<String, Error> {
    let call = read_input().and_then(|input| hook::parse(&input));
    let Some(call) = call.map_err(|fault| Error::failure(format!("can't use the hook's input: {fault}")))?
    else {
        return Ok(String::new());
    };
    let git = git_command::mutations(call.command.as_deref().unwrap_or_default());
    if call.moment == Moment::PreToolUse && call.path.is_none() && git.is_empty() {
        return Ok(String::new());
    }
    let cwd = run.context.absolute(call.cwd.as_deref().unwrap_or(Path::new(".")))?;
    let findings = check(
        args,
        &Plan { cwd: &cwd, paths: call.path.as_slice(), git, caller: call.session_id.as_deref() },
        run,
    )?;
    Ok(hook::reply(call.moment, &findings, args.fails(&findings) && call.is_attended(run.context)))
}

fn read_input() -> Result<String, Fault> {
    let mut bytes = Vec::new();
    if io::stdin().take(HOOK_INPUT_LIMIT + 1).read_to_end(&mut bytes)? as u64 > HOOK_INPUT_LIMIT {
        return Err(Fault::TooLarge { limit: HOOK_INPUT_LIMIT });
    }
    Ok(file::decode(bytes))
}

impl Args {
    /// A hook reads standard input, and answers with no rows.
    pub fn is_question(&self) -> bool {
        self.hook.is_none()
    }

    fn fails(&self, findings: &[Finding]) -> bool {
        !self.yes && findings.iter().any(|finding| self.fail_on.contains(&finding.kind))
    }

    fn tier(&self, run: &Run<'_>) -> Result<Tier, Error> {
        let (None, Some(value)) = (self.tier, run.context.var(TIER_VARIABLE)) else {
            return Ok(self.tier.unwrap_or(Tier::Warn));
        };
        let value = value.to_string_lossy();
        Tier::parse(&value).map_err(|valid| {
            Error::failure(format!("{TIER_VARIABLE} is '{}'; {valid}", text::escape(&value)))
        })
    }
}

fn check(args: &Args, plan: &Plan<'_>, run: &mut Run<'_>) -> Result<Vec<Finding>, Error> {
    let tier = args.tier(run)?;
    let intent = resolve(plan, args.head.as_deref(), run)?;
    let needs_writes = !plan.paths.is_empty() && tier != Tier::Passive;
    let look = run.look(&Query {
        scope: Scope::Peers(intent.trees(), Reach::Worktree),
        columns: column::named(if needs_writes { &["name", "paths_written", "claims"] } else { &["name"] }),
        order: Some(Order::default()),
        ..Query::default()
    })?;
    // Of two sessions with the caller's id, the other is a peer, but only the ancestry can tell which.
    let unplaced =
        plan.caller.filter(|id| !look.everyone().any(|session| session.is_self && session.has_id(id)));
    let mut peers = look.sessions;
    peers.retain(|session| !unplaced.is_some_and(|id| session.has_id(id)));
    Ok(judge::judge(&intent, &peers, tier))
}

fn resolve(plan: &Plan<'_>, head: Option<&str>, run: &mut Run<'_>) -> Result<Intent, Error> {
    let mut atlas = Atlas::default();
    let absolute = |path: &Path| {
        if path.starts_with("~") { run.context.absolute(path) } else { Ok(plan.cwd.join(path)) }
    };
    let mut intent = Intent { here: atlas.place(plan.cwd), writes: Vec::new(), git: Vec::new(), head: None };
    let mut seen = HashSet::new();
    for path in plan.paths {
        let real = atlas.resolve(&absolute(path)?);
        let place = atlas.place(real.parent().unwrap_or(&real));
        if seen.insert(real.clone()) {
            intent.writes.push((real, place));
        }
    }
    for Mutation { subcommand, directory } in &plan.git {
        intent.git.push((subcommand.clone(), atlas.place(&absolute(directory)?)));
    }
    if let Some(expected) = head {
        intent.head =
            intent.here.worktree.as_deref().and_then(git::head).map(|actual| (expected.to_owned(), actual));
        if intent.head.is_none() {
            (run.tell)("warning: there is no HEAD here that can be read, so --head was not checked");
        }
    }
    Ok(intent)
}
