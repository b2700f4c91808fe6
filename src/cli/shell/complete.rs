//! Answers the completion scripts. clap's engine knows the grammar; the values are added here.

use std::collections::{BTreeSet, HashMap};
use std::ffi::{OsStr, OsString};

use clap_complete::engine::{
    self, ArgValueCompleter, CompletionCandidate, PathCompleter, ValueCompleter,
};
use serde_json::json;

use crate::base::text;
use crate::base::vocabulary::Vocabulary;
use crate::cli::flags::hosts;
use crate::cli::name::NAME;
use crate::cli::{grammar, help};
use crate::collect::{self, Collector};
use crate::input::script::lexer;
use crate::input::ssh_config;
use crate::os::context::Context;
use crate::output::json;
use crate::session::column::{self, Fit, Type, Value};
use crate::session::{LOCAL, Order, Query, Session, condition};

/// The first argument with which a script calls the program. It is no part of the public interface.
const REQUEST: &str = "__complete";

/// bash's `COMP_TYPE` when it only lists the candidates.
const BASH_LISTS: &str = "63";

/// One way to go on.
pub struct Suggestion {
    /// The whole word, not quoted. It has no control characters, but may be any other text.
    pub value: String,
    /// What it means.
    pub hint: String,
}

impl Suggestion {
    /// The value as one Nushell string, which nothing in it can break out of.
    pub fn quoted_for_nushell(&self) -> String {
        let is_bare = |c: char| c.is_alphanumeric() || "_-+,./~".contains(c);
        if self.value.chars().all(is_bare)
            && !["true", "false", "null"].contains(&self.value.as_str())
        {
            return self.value.clone();
        }
        format!(
            "\"{}\"",
            self.value.replace('\\', r"\\").replace('"', "\\\"")
        )
    }
}

/// The ways to finish the last of `words`, which start with the program's name.
pub fn suggest(context: &Context, words: &[String]) -> Vec<Suggestion> {
    let with_values = |command: clap::Command| {
        let name = command.get_name().to_owned();
        command.mut_args(|argument| {
            let (context, command, id) =
                (context.clone(), name.clone(), argument.get_id().to_string());
            if [
                "selector", "project", "agent", "host", "columns", "sort", "where",
            ]
            .contains(&id.as_str())
            {
                argument.add(ArgValueCompleter::new(move |typed: &OsStr| {
                    values(&context, &command, &id, &typed.to_string_lossy())
                }))
            } else {
                argument
            }
        })
    };
    let mut grammar = grammar::whole(NAME);
    grammar.build();
    let mut grammar = with_values(grammar).mut_subcommands(with_values);
    let (line, last) = (
        words.iter().map(Into::into).collect(),
        words.len().saturating_sub(1),
    );
    let candidates =
        engine::complete(&mut grammar, line, last, context.cwd().ok()).unwrap_or_default();
    let suggestion = |candidate: &CompletionCandidate| Suggestion {
        value: candidate.get_value().to_string_lossy().into_owned(),
        hint: candidate
            .get_help()
            .and_then(|help| text::clean(help.to_string().lines().next()?))
            .unwrap_or_default(),
    };
    let mut suggestions: Vec<_> = candidates
        .iter()
        .map(suggestion)
        .filter(|found| !found.value.contains(text::is_unsafe))
        .collect();
    // Flags are offered once a dash is typed, or where nothing else fits.
    let is_flag = |found: &Suggestion| found.value.starts_with('-');
    if words.last().is_some_and(String::is_empty) && !suggestions.iter().all(is_flag) {
        suggestions.retain(|found| !is_flag(found));
    }
    suggestions
}

/// The values of one argument that start with `typed`. Warnings are dropped: they would land in the prompt.
fn values(
    context: &Context,
    command: &str,
    argument: &str,
    typed: &str,
) -> Vec<CompletionCandidate> {
    let query = Query {
        columns: vec![column::NAME, column::PROJECT],
        order: Some(Order::default()),
        ..Query::default()
    };
    let listing = || Collector::once(context, &query);
    let all: Vec<(String, String)> = match argument {
        "selector" => selectors(&listing().sessions, typed),
        "project" if typed.contains('/') || typed.starts_with('.') => {
            return PathCompleter::dir()
                .current_dir(context.cwd().unwrap_or("/".as_ref()))
                .complete(typed.as_ref());
        }
        "project" => {
            let listing = listing();
            let names: BTreeSet<_> = listing
                .sessions
                .iter()
                .filter_map(|session| session.project.as_ref())
                .chain(&listing.projects)
                .collect();
            names
                .into_iter()
                .map(|name| (name.to_owned(), "project".to_owned()))
                .collect()
        }
        "host" => machines(context),
        "where" if let Some((name, sign, _)) = condition::split(typed) => {
            operands(context, command, name)
                .into_iter()
                .map(|value| (format!("{name}{sign}{value}"), String::new()))
                .collect()
        }
        "agent" => collect::agent_names()
            .into_iter()
            .map(|name| (name.to_owned(), String::new()))
            .collect(),
        _ => {
            let sign = typed
                .get(..1)
                .filter(|sign| *sign == if argument == "sort" { "-" } else { "+" })
                .unwrap_or_default();
            help::columns(command)
                .iter()
                .map(|column| {
                    (
                        format!("{sign}{}", column.name),
                        column.description.to_owned(),
                    )
                })
                .collect()
        }
    };
    let matching = all
        .into_iter()
        .filter(|(value, _)| value.starts_with(typed));
    matching
        .map(|(value, hint)| CompletionCandidate::new(value).help(Some(hint.into())))
        .collect()
}

/// What a column may be compared with: its fixed words, or what the sessions have in it now.
fn operands(context: &Context, command: &str, name: &str) -> BTreeSet<String> {
    let heading = help::columns(command)
        .into_iter()
        .find(|heading| heading.name == name);
    let column = column::SESSION_COLUMNS
        .iter()
        .find(|column| column.heading.name == name);
    let words = heading.map(|heading| (heading.words)()).unwrap_or_default();
    match (heading.map(|heading| (heading.kind, heading.fit)), column) {
        _ if !words.is_empty() => words.into_iter().map(String::from).collect(),
        (Some((Type::Bool, _)), _) => ["true", "false"].map(String::from).into(),
        (Some((Type::Text, Fit::Cut(_))), Some(column)) => {
            let sessions = Collector::once(
                context,
                &Query {
                    columns: vec![column],
                    ..Query::default()
                },
            )
            .sessions;
            sessions
                .iter()
                .filter_map(|session| {
                    if let Value::Text(text) = (column.get)(session) {
                        Some(text.into_owned())
                    } else {
                        None
                    }
                })
                .collect()
        }
        _ => BTreeSet::new(),
    }
}

fn machines(context: &Context) -> Vec<(String, String)> {
    let mut machines = vec![(LOCAL.to_owned(), "this machine".to_owned())];
    for name in context
        .home
        .as_deref()
        .map(ssh_config::hosts)
        .unwrap_or_default()
    {
        if name != LOCAL && hosts::host(&name).is_ok() {
            machines.push((name, String::new()));
        }
    }
    machines
}

/// For each session, the first of its selectors that fits what is typed.
fn selectors(sessions: &[Session], typed: &str) -> Vec<(String, String)> {
    let mut namesakes: HashMap<_, usize> = HashMap::new();
    for session in sessions {
        *namesakes.entry(&session.name).or_default() += 1;
    }
    let selectors = sessions.iter().flat_map(|session| {
        let supervised = session.supervision.as_ref().and_then(|by| by.name.clone());
        let (pid, key) = (
            session.pid.map(|pid| pid.to_string()),
            session.key.to_string(),
        );
        let ways = [
            session.name.clone(),
            supervised,
            session.id.clone(),
            pid,
            Some(key.clone()),
        ];
        // A name that starts with a dash would be read as a flag.
        let first = ways
            .into_iter()
            .flatten()
            .find(|way| way.starts_with(typed) && !way.starts_with('-'));
        let state = if session.is_running() {
            session.status.word()
        } else {
            session.health.word()
        };
        let hint = format!("{}, {state}", session.agent);
        let needs_key = typed.is_empty() && namesakes[&session.name] > 1;
        let by_key = needs_key.then(|| (key, format!("{hint}, {}", session.label())));
        first.map(|way| (way, hint)).into_iter().chain(by_key)
    });
    let mut seen = BTreeSet::new();
    selectors
        .filter(|(value, _)| seen.insert(value.clone()))
        .collect()
}

/// The answer to a completion script, if `arguments` are one's request.
pub fn reply(arguments: &[OsString], context: &Context) -> Option<String> {
    let [_, request, rest @ ..] = arguments else {
        return None;
    };
    if request != REQUEST {
        return None;
    }
    let rest: Vec<String> = rest
        .iter()
        .map(|word| word.to_string_lossy().into_owned())
        .collect();
    let lines = |words: &[String]| {
        suggest(context, words)
            .iter()
            .map(|found| format!("{}\t{}\n", found.value, found.hint))
            .collect()
    };
    Some(
        match rest
            .split_first()
            .map(|(dialect, rest)| (dialect.as_str(), rest))?
        {
            ("words", words) => lines(words),
            ("line", [line]) => lines(&lexer::unfinished(line).0),
            ("bash", [line, word, mode]) => for_bash(context, line, word, mode == BASH_LISTS),
            ("nushell", [line]) => for_nushell(&suggest(context, &lexer::unfinished(line).0)),
            _ => return None,
        },
    )
}

/// bash replaces only `fragment`, the part of the word after a quote, `=` or `:`, and quotes nothing itself.
fn for_bash(context: &Context, line: &str, fragment: &str, only_lists: bool) -> String {
    let (words, quote) = lexer::unfinished(line);
    let kept = lexer::unfinished(line.strip_suffix(fragment).unwrap_or(line))
        .0
        .pop()
        .unwrap_or_default();
    let suggestions = suggest(context, &words);
    let reply = |found: &Suggestion| match found.value.strip_prefix(&kept)? {
        rest if only_lists && suggestions.len() > 1 && !found.hint.is_empty() => {
            Some(format!("{rest}  ({})\n", found.hint))
        }
        rest => Some(quote_for_bash(rest, quote) + "\n"),
    };
    suggestions.iter().filter_map(reply).collect()
}

fn quote_for_bash(text: &str, open_quote: Option<char>) -> String {
    let quote = |(index, c): (usize, char)| match (open_quote, c) {
        (Some('\''), '\'') => r"'\''".to_owned(),
        // History expansion can't be escaped inside double quotes.
        (Some('"'), '!') => r#""\!""#.to_owned(),
        (Some('"'), '"' | '$' | '`' | '\\') => format!("\\{c}"),
        (None, '~') if index == 0 && text.starts_with("~/") => c.to_string(),
        (None, c) if c.is_ascii() && !c.is_ascii_alphanumeric() && !"_-+,./".contains(c) => {
            format!("\\{c}")
        }
        (_, c) => c.to_string(),
    };
    text.char_indices().map(quote).collect()
}

fn for_nushell(suggestions: &[Suggestion]) -> String {
    let record = |found: &Suggestion| json!({"value": found.quoted_for_nushell(), "description": found.hint});
    json::to_string(&suggestions.iter().map(record).collect::<Vec<_>>()) + "\n"
}
