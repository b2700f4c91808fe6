//! Finds the ways to finish a word. clap's engine knows the grammar, and `values` knows the rest.

use std::ffi::OsStr;

use clap::Arg;
use clap_complete::engine::{self, ArgValueCompleter, CompletionCandidate};

use super::values::{self, ValueKind};
use crate::base::text;
use crate::cli::grammar;
use crate::cli::name::NAME;
use crate::cli::spec::{CommandSpec, Grammar};
use crate::os::context::Context;

/// A way to finish a word.
pub struct Suggestion {
    /// The whole word, not quoted. The word has no control characters, but may be any other text.
    pub value: String,
    /// A short description of the word.
    pub hint: String,
}

impl Suggestion {
    fn from_candidate(candidate: &CompletionCandidate) -> Self {
        let help = candidate.get_help().map(ToString::to_string);
        let first_line = help.as_deref().and_then(|help| help.lines().next());
        Self {
            value: candidate.get_value().to_string_lossy().into_owned(),
            hint: first_line.and_then(text::clean).unwrap_or_default(),
        }
    }

    fn is_flag(&self) -> bool {
        self.value.starts_with('-')
    }

    /// The value as one Nushell string, which nothing in it can break out of.
    pub fn quoted_for_nushell(&self) -> String {
        let is_bare = |c: char| c.is_alphanumeric() || "_-+,./~".contains(c);
        let is_keyword = matches!(self.value.as_str(), "true" | "false" | "null");
        if self.value.chars().all(is_bare) && !is_keyword {
            return self.value.clone();
        }
        let escaped = self.value.replace('\\', r"\\").replace('"', "\\\"");
        format!("\"{escaped}\"")
    }
}

/// The ways to finish the last of `words`, which start with the program's name.
pub fn suggest(context: &Context, words: &[String]) -> Vec<Suggestion> {
    let Grammar { mut root, specs } = grammar::build(NAME);
    root.build();
    let add_completers = |command: clap::Command| {
        let spec = specs.get(command.get_name());
        command.mut_args(|argument| add_completer(argument, spec, context))
    };
    let mut root = add_completers(root).mut_subcommands(add_completers);

    let line = words.iter().map(Into::into).collect();
    let last = words.len().saturating_sub(1);
    let candidates = engine::complete(&mut root, line, last, context.cwd().ok());
    let mut suggestions: Vec<_> = candidates
        .unwrap_or_default()
        .iter()
        .map(Suggestion::from_candidate)
        .filter(|found| !found.value.contains(text::is_unsafe))
        .collect();
    // Flags are offered once a dash is typed, or where nothing else fits.
    let is_word_empty = words.last().is_some_and(String::is_empty);
    if is_word_empty && !suggestions.iter().all(Suggestion::is_flag) {
        suggestions.retain(|found| !found.is_flag());
    }
    suggestions
}

fn add_completer(argument: Arg, spec: &'static CommandSpec, context: &Context) -> Arg {
    let Some(kind) = ValueKind::from_argument_id(argument.get_id().as_str()) else {
        return argument;
    };
    let context = context.clone();
    argument.add(ArgValueCompleter::new(move |typed: &OsStr| {
        values::complete(kind, &typed.to_string_lossy(), spec, &context)
    }))
}
