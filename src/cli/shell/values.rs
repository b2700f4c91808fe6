//! Completes the values that depend on the machine or on a command's columns.
//!
//! A listing's warnings are dropped here, since they would land in the prompt.

use std::collections::{BTreeSet, HashMap};

use clap_complete::engine::{CompletionCandidate, PathCompleter, ValueCompleter};

use crate::base::vocabulary::Vocabulary;
use crate::cli::flags::parse_host;
use crate::cli::selectors::WEEK;
use crate::cli::spec::CommandSpec;
use crate::collect::{self, Collector, Listing};
use crate::input::ssh_config;
use crate::os::context::Context;
use crate::session::column::{self, Fit, Heading, SESSION_COLUMNS, Type, Value};
use crate::session::condition::{self, TypedTest};
use crate::session::{LOCAL, Order, Query, Scope, Session};

/// The kinds of value that squadrant completes itself.
#[derive(Clone, Copy)]
pub enum ValueKind {
    Selector,
    Project,
    Agent,
    Host,
    Column,
    SortColumn,
    Test,
}

impl ValueKind {
    /// Returns `None` for an argument that clap completes by itself.
    pub fn from_argument_id(id: &str) -> Option<Self> {
        match id {
            "selector" | "session" => Some(Self::Selector),
            "project" => Some(Self::Project),
            "agent" => Some(Self::Agent),
            "host" => Some(Self::Host),
            "columns" => Some(Self::Column),
            "sort" => Some(Self::SortColumn),
            "where" => Some(Self::Test),
            _ => None,
        }
    }
}

struct HintedValue {
    value: String,
    hint: String,
}

impl HintedValue {
    fn new(value: impl Into<String>, hint: &str) -> Self {
        Self {
            value: value.into(),
            hint: hint.to_owned(),
        }
    }
}

/// The values that start with `typed`, for an argument of the command that has this `spec`.
pub fn complete(
    kind: ValueKind,
    typed: &str,
    spec: &CommandSpec,
    context: &Context,
) -> Vec<CompletionCandidate> {
    let values = match kind {
        ValueKind::Selector if spec.selects_ended => {
            selectors(&list_in(Scope::WithEnded(WEEK), context).sessions, typed)
        }
        ValueKind::Selector => selectors(&list_sessions(context).sessions, typed),
        ValueKind::Project if typed.contains(std::path::is_separator) || typed.starts_with('.') => {
            return PathCompleter::dir()
                .current_dir(context.cwd().unwrap_or("/".as_ref()))
                .complete(typed.as_ref());
        }
        ValueKind::Project => projects(&list_sessions(context)),
        ValueKind::Agent => agents(),
        ValueKind::Host => hosts(context),
        ValueKind::Column => column_names(spec, typed, '+'),
        ValueKind::SortColumn => column_names(spec, typed, '-'),
        ValueKind::Test => match condition::split(typed) {
            Some(test) => whole_tests(&test, spec, context),
            None => column_names(spec, typed, '+'),
        },
    };
    values
        .into_iter()
        .filter(|found| found.value.starts_with(typed))
        .map(|found| CompletionCandidate::new(found.value).help(Some(found.hint.into())))
        .collect()
}

fn list_sessions(context: &Context) -> Listing {
    list_in(Scope::All, context)
}

fn list_in(scope: Scope, context: &Context) -> Listing {
    let query = Query {
        scope,
        columns: vec![column::NAME, column::PROJECT],
        order: Some(Order::default()),
        ..Query::default()
    };
    Collector::once(context, &query)
}

fn projects(listing: &Listing) -> Vec<HintedValue> {
    let mut names: BTreeSet<_> = listing.projects.iter().collect();
    for session in &listing.sessions {
        names.extend(&session.project);
    }
    let names = names.into_iter();
    names
        .map(|name| HintedValue::new(name, "project"))
        .collect()
}

fn agents() -> Vec<HintedValue> {
    let names = collect::agent_names().into_iter();
    names.map(|name| HintedValue::new(name, "")).collect()
}

fn hosts(context: &Context) -> Vec<HintedValue> {
    let mut hosts = vec![HintedValue::new(LOCAL, "this machine")];
    if let Some(home) = &context.home {
        for name in ssh_config::hosts(home) {
            if name != LOCAL && parse_host(&name).is_ok() {
                hosts.push(HintedValue::new(name, ""));
            }
        }
    }
    hosts
}

/// The command's columns. Each has the `sign` before it, if that has been typed.
fn column_names(spec: &CommandSpec, typed: &str, sign: char) -> Vec<HintedValue> {
    let prefix = if typed.starts_with(sign) {
        &typed[..1]
    } else {
        ""
    };
    (spec.columns)()
        .iter()
        .map(|column| HintedValue::new(format!("{prefix}{}", column.name), column.description))
        .collect()
}

/// A test of `--where` that has its column and operator, with each value that may follow.
fn whole_tests(test: &TypedTest<'_>, spec: &CommandSpec, context: &Context) -> Vec<HintedValue> {
    let TypedTest { column, sign, .. } = test;
    let headings = (spec.columns)();
    let Some(heading) = headings.iter().find(|heading| heading.name == *column) else {
        return Vec::new();
    };
    column_values(heading, context)
        .iter()
        .map(|value| HintedValue::new(format!("{column}{sign}{value}"), ""))
        .collect()
}

/// A column's fixed words, or the short texts that the sessions have in it at present.
fn column_values(heading: &Heading, context: &Context) -> BTreeSet<String> {
    let words = (heading.words)();
    if !words.is_empty() {
        return words.into_iter().map(String::from).collect();
    }
    match (heading.kind, heading.fit) {
        (Type::Bool, _) => ["true", "false"].map(String::from).into(),
        (Type::Text, Fit::Cut(_)) => texts_in_sessions(heading.name, context),
        _ => BTreeSet::new(),
    }
}

fn texts_in_sessions(name: &str, context: &Context) -> BTreeSet<String> {
    let mut texts = BTreeSet::new();
    let Some(column) = SESSION_COLUMNS
        .iter()
        .find(|column| column.heading.name == name)
    else {
        return texts;
    };
    let query = Query {
        columns: vec![column],
        ..Query::default()
    };
    for session in &Collector::once(context, &query).sessions {
        if let Value::Text(text) = (column.get)(session) {
            texts.insert(text.into_owned());
        }
    }
    texts
}

/// A selector for each session. Before anything is typed, sessions that share a name get their keys
/// too.
fn selectors(sessions: &[Session], typed: &str) -> Vec<HintedValue> {
    let mut name_counts: HashMap<_, usize> = HashMap::new();
    for session in sessions {
        *name_counts.entry(&session.name).or_default() += 1;
    }
    let mut selectors = Vec::new();
    for session in sessions {
        let state = if session.is_running() {
            session.status.word()
        } else {
            session.health.word()
        };
        let hint = format!("{}, {state}", session.agent);
        if let Some(selector) = first_selector_starting_with(session, typed) {
            selectors.push(HintedValue::new(selector, &hint));
        }
        if typed.is_empty() && name_counts[&session.name] > 1 {
            let hint = format!("{hint}, {}", session.label());
            selectors.push(HintedValue::new(session.key.to_string(), &hint));
        }
    }
    let mut seen = BTreeSet::new();
    selectors.retain(|selector| seen.insert(selector.value.clone()));
    selectors
}

fn first_selector_starting_with(session: &Session, typed: &str) -> Option<String> {
    let supervision = session.supervision.as_ref();
    let selectors = [
        session.name.clone(),
        supervision.and_then(|supervision| supervision.name.clone()),
        session.id.clone(),
        session.pid.map(|pid| pid.to_string()),
        Some(session.key.to_string()),
    ];
    // A name that starts with a dash would be read as a flag.
    selectors
        .into_iter()
        .flatten()
        .find(|selector| selector.starts_with(typed) && !selector.starts_with('-'))
}
