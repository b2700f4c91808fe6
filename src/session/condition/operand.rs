//! Everything that the value after `=` or `!=` may mean in a column.

use std::borrow::Cow;
use std::path::{Component, Path, PathBuf};

use jiff::Timestamp;

use super::literal::{self, is_one_of};
use super::setting::ConditionContext;
use crate::base::caseless;
use crate::base::path;
use crate::base::windows_path::WindowsPath;
use crate::session::column::{Heading, ListItems, Type, Value};

/// How null is written in JSON, in other languages, and in our tables.
const NULL_WORDS: &[&str] = &["null", "nil", "none", "-"];
/// The shortest start of an id that matches it, as for a selector.
const MIN_ID_PREFIX: usize = 4;
/// Nearly any short word is one letter away from another, so only a longer one is taken for a typo.
const MIN_TYPO_LENGTH: usize = 4;
const GLOB_IN_ANY_CASE: glob::MatchOptions = glob::MatchOptions {
    case_sensitive: false,
    require_literal_separator: false,
    require_literal_leading_dot: false,
};

/// One meaning of a typed value.
#[derive(Clone)]
pub enum Operand {
    /// Just this value. A text may be in any letter case.
    Value(Value<'static>),
    Glob(glob::Pattern),
    /// The start of an id, as the table shows it.
    Prefix(String),
    /// A directory, and any path in it.
    Under(PathBuf),
    /// The end of an absolute path.
    LastParts(PathBuf),
}

impl Operand {
    fn text(text: impl Into<String>) -> Self {
        Self::Value(Value::Text(text.into().into()))
    }

    pub fn matches(&self, value: &Value<'_>) -> bool {
        let Value::Text(text) = value else {
            return matches!(self, Self::Value(wanted) if wanted == value);
        };
        let path = || with_parts(Path::new(&**text));
        match self {
            Self::Value(Value::Text(wanted)) => caseless::are_equal(wanted, text),
            Self::Value(_) => false,
            Self::Glob(pattern) => pattern.matches_with(text, GLOB_IN_ANY_CASE),
            Self::Prefix(start) => text.starts_with(start),
            Self::Under(directory) => path().starts_with(directory),
            Self::LastParts(parts) => is_absolute(text) && path().ends_with(parts),
        }
    }
}

/// A path that has its parts on this system, even if it is one of Windows.
fn with_parts(path: &Path) -> Cow<'_, Path> {
    match WindowsPath::parse(path) {
        Some(parsed) => Cow::Owned(parsed.to_path_with_slashes()),
        None => Cow::Borrowed(path),
    }
}

fn is_absolute(text: &str) -> bool {
    text.starts_with('/') || path::is_of_windows(Path::new(text))
}

/// Whether the text is a pattern as in SQL's `LIKE '%cart%'`.
pub fn is_like_pattern(typed: &str) -> bool {
    typed.len() > 1 && typed.starts_with('%') && typed.ends_with('%')
}

/// Takes the text as just one value, or as null if it is empty.
pub fn parse_exact(
    typed: &str,
    column: &Heading,
    setting: &ConditionContext,
) -> Result<Operand, String> {
    if typed.is_empty() {
        return Ok(Operand::Value(Value::Null));
    }
    let value = literal::parse(typed, column, setting)?;
    if column.kind == Type::Time && typed.parse::<Timestamp>().is_err() {
        let name = column.name;
        return Err(format!(
            "a time is exact to the millisecond, so compare it: {name}>={typed}"
        ));
    }
    Ok(Operand::Value(value))
}

/// Finds every meaning of a value that has no quotes around it.
pub fn parse_unquoted(
    typed: &str,
    column: &Heading,
    setting: &ConditionContext,
) -> Result<Vec<Operand>, String> {
    let words = (column.words)();
    if is_one_of(typed, NULL_WORDS) && !is_one_of(typed, &words) {
        return Ok(vec![Operand::Value(Value::Null), Operand::text(typed)]);
    }
    let mut operands = vec![parse_exact(typed, column, setting)?];
    let is_free_text = column.holds_text() && words.is_empty();
    if is_free_text && !typed.is_empty() {
        check_is_meant_as_text(typed, column)?;
        operands.extend(loose_meanings(typed, column, setting)?);
    }
    Ok(operands)
}

/// Refuses a value that would match nothing, because it is meant as a truth value or a pattern.
fn check_is_meant_as_text(typed: &str, column: &Heading) -> Result<(), String> {
    let name = column.name;
    if is_one_of(typed, &["true", "false"]) {
        return Err(format!(
            "this column is text; write {name}!=null or {name}=null, or put the word in quotes"
        ));
    }
    // `name=~/cart/` is split after the `=`, as a path in the home would be.
    let is_pattern = typed.starts_with("~/") || is_like_pattern(typed);
    if is_pattern && !column.is_path() && !column.is_prose() {
        return Err(format!(
            "write {name}~TEXT for a part of the text, or {name}=~PATTERN without slashes"
        ));
    }
    Ok(())
}

/// The meanings of a text beyond the exact one.
fn loose_meanings(
    typed: &str,
    column: &Heading,
    setting: &ConditionContext,
) -> Result<Vec<Operand>, String> {
    let mut operands = Vec::new();
    if column.items == ListItems::Ports
        && let Some(port) = typed.strip_prefix(':')
    {
        operands.push(Operand::text(port));
    }
    let typed = setting.expand_home(typed, column);
    if typed.contains(['*', '?', '[']) {
        // A `*` already crosses slashes.
        let pattern = typed.replace("**/", "*").replace("**", "*");
        if let Ok(pattern) = glob::Pattern::new(&pattern) {
            operands.push(Operand::Glob(pattern));
        }
    } else if let Some(meant) = find_intended(&typed, &(setting.usual_values)(column.name)) {
        return Err(format!(
            "did you mean '{meant}'? If not, put the value in quotes"
        ));
    }
    if column.name == "id" && typed.len() >= MIN_ID_PREFIX {
        operands.push(Operand::Prefix(typed.clone()));
    }
    if column.is_path() {
        operands.extend(path_meanings(&typed, setting));
    }
    Ok(operands)
}

/// Some columns have absolute paths, and some have paths within a working tree, so a typed path is
/// tried in both forms.
fn path_meanings(typed: &str, setting: &ConditionContext) -> Vec<Operand> {
    let as_typed: PathBuf = Path::new(typed)
        .components()
        .filter(|part| *part != Component::CurDir)
        .collect();
    let absolute = setting
        .cwd
        .as_ref()
        .map(|cwd| path::normalize(&path::join(cwd, &as_typed)));
    let within_tree = match (&absolute, &setting.tree) {
        (Some(absolute), Some(tree)) => absolute.strip_prefix(tree).ok(),
        _ => None,
    };

    let mut paths: Vec<&Path> = Vec::new();
    // In a subdirectory of a tree, `./a` must not match the `a` at the top.
    if within_tree.is_none() || !typed.starts_with("./") {
        paths.push(&as_typed);
    }
    paths.extend(absolute.as_deref());
    paths.extend(within_tree);

    let mut operands = Vec::new();
    for path in paths {
        if typed.ends_with(['/', '\\']) {
            operands.push(Operand::Under(with_parts(path).into_owned()));
        } else {
            let spelled = path::respell(path::spelled(path).into_owned());
            operands.push(Operand::text(spelled.to_string_lossy()));
        }
    }
    if as_typed.is_relative() && !typed.starts_with('.') {
        operands.push(Operand::LastParts(as_typed));
    }
    operands
}

/// Finds the usual value that a word was probably meant to be, unless the word is one itself.
fn find_intended(typed: &str, usual: &[&'static str]) -> Option<&'static str> {
    let typed = typed.to_lowercase();
    if usual.contains(&typed.as_str()) {
        return None;
    }
    usual.iter().copied().find(|value| is_near(&typed, value))
}

fn is_near(typed: &str, value: &str) -> bool {
    if value.contains(typed) {
        return true;
    }
    typed.len() >= MIN_TYPO_LENGTH
        && (typed.starts_with(value) || strsim::damerau_levenshtein(typed, value) == 1)
}
