//! What a typed value may mean in a column.

use std::path::{Component, Path, PathBuf};

use jiff::Timestamp;
use jiff::civil::DateTime;
use jiff::tz::TimeZone;

use crate::base::time;
use crate::session::column::{Fit, Heading, ListItems, Type, Value};

/// How null is written in JSON, in other languages, and in our tables.
const NULLS: &[&str] = &["null", "nil", "none", "-"];
/// As for a selector.
const SHORTEST_ID: usize = 4;

/// Where and when a test was typed.
pub struct Setting {
    pub now: Timestamp,
    pub zone: TimeZone,
    pub home: Option<PathBuf>,
    pub cwd: Option<PathBuf>,
    /// The top of the working tree around `cwd`.
    pub tree: Option<PathBuf>,
    /// The values that a column of this name nearly always has, though it can have others.
    pub usual_values: fn(&str) -> Vec<&'static str>,
}

#[derive(Clone)]
pub enum Operand {
    Value(Value<'static>),
    Glob(glob::Pattern),
    /// The start of an id, as the table shows it.
    Prefix(String),
    /// A directory, and any path in it.
    Under(PathBuf),
    /// The end of an absolute path.
    LastParts(PathBuf),
}

impl Setting {
    pub(super) fn expand_home(&self, typed: &str, column: &Heading) -> String {
        match (typed.strip_prefix('~'), &self.home) {
            (Some(rest), Some(home))
                if is_path(column) && (rest.is_empty() || rest.starts_with('/')) =>
            {
                format!("{}{rest}", home.display())
            }
            _ => typed.to_owned(),
        }
    }
}

fn is_path(column: &Heading) -> bool {
    matches!(column.fit, Fit::Path(_))
}

pub fn is_prose(column: &Heading) -> bool {
    column.kind == Type::Text && matches!(column.fit, Fit::Prose(_) | Fit::Line)
}

/// As in SQL's `LIKE '%cart%'`.
pub fn is_like_pattern(typed: &str) -> bool {
    typed.len() > 1 && typed.starts_with('%') && typed.ends_with('%')
}

fn text(text: impl Into<String>) -> Operand {
    Operand::Value(Value::Text(text.into().into()))
}

/// Just this value, or null if it is empty.
pub fn exact(typed: &str, column: &Heading, setting: &Setting) -> Result<Operand, String> {
    if typed.is_empty() {
        return Ok(Operand::Value(Value::Null));
    }
    let value = value(typed, column, setting)?;
    if column.kind == Type::Time && typed.parse::<Timestamp>().is_err() {
        return Err(format!(
            "a time is exact to the millisecond, so compare it: {}>={typed}",
            column.name
        ));
    }
    Ok(Operand::Value(value))
}

/// Each thing that a value without quotes may mean.
pub fn readings(typed: &str, column: &Heading, setting: &Setting) -> Result<Vec<Operand>, String> {
    let words = (column.words)();
    let is_one_of = |known: &[&str]| known.iter().any(|word| word.eq_ignore_ascii_case(typed));
    if is_one_of(NULLS) && !is_one_of(&words) {
        return Ok(vec![Operand::Value(Value::Null), text(typed)]);
    }
    let mut readings = vec![exact(typed, column, setting)?];
    if typed.is_empty() || !words.is_empty() || !matches!(column.kind, Type::Text | Type::List) {
        return Ok(readings);
    }
    let name = column.name;
    if is_one_of(&["true", "false"]) {
        return Err(format!(
            "this column is text; write {name}!=null or {name}=null, or put the word in quotes"
        ));
    }
    if !is_path(column) && !is_prose(column) && (typed.starts_with("~/") || is_like_pattern(typed))
    {
        return Err(format!(
            "write {name}~TEXT for a part of the text, or {name}=~PATTERN without slashes"
        ));
    }
    // The table shows a port with a colon.
    readings.extend(
        typed
            .strip_prefix(':')
            .filter(|_| column.items == ListItems::Ports)
            .map(text),
    );
    let typed = setting.expand_home(typed, column);
    if typed.contains(['*', '?', '[']) {
        // A `*` already crosses slashes.
        let pattern = typed.replace("**/", "*").replace("**", "*");
        readings.extend(glob::Pattern::new(&pattern).map(Operand::Glob));
    } else if let Some(meant) = mistyped(&typed, &(setting.usual_values)(name)) {
        return Err(format!(
            "did you mean '{meant}'? If not, put the value in quotes"
        ));
    }
    if name == "id" && typed.len() >= SHORTEST_ID {
        readings.push(Operand::Prefix(typed.clone()));
    }
    if is_path(column) {
        readings.extend(path_readings(&typed, setting));
    }
    Ok(readings)
}

/// Some columns have absolute paths, and some have paths within a working tree.
fn path_readings(typed: &str, setting: &Setting) -> Vec<Operand> {
    let relative: PathBuf = Path::new(typed)
        .components()
        .filter(|part| part.as_os_str() != ".")
        .collect();
    let absolute = setting
        .cwd
        .as_ref()
        .map(|cwd| without_dots(&cwd.join(&relative)));
    let in_tree = absolute
        .as_ref()
        .zip(setting.tree.as_ref())
        .and_then(|(path, tree)| path.strip_prefix(tree).ok());
    // In a subdirectory of a tree, `./a` must not match the `a` at the top.
    let as_printed = if in_tree.is_some() && typed.starts_with("./") {
        None
    } else {
        Some(&*relative)
    };
    let mut readings = Vec::new();
    for path in [as_printed, absolute.as_deref(), in_tree]
        .into_iter()
        .flatten()
    {
        if typed.ends_with('/') {
            readings.push(Operand::Under(path.to_owned()));
        } else {
            readings.push(text(path.to_string_lossy()));
        }
    }
    if relative.is_relative() && !typed.starts_with('.') {
        readings.push(Operand::LastParts(relative));
    }
    readings
}

fn without_dots(path: &Path) -> PathBuf {
    let mut plain = PathBuf::new();
    for part in path.components() {
        if part == Component::ParentDir {
            plain.pop();
        } else {
            plain.push(part);
        }
    }
    plain
}

/// The usual value that a word is a part of, or a slip of the finger away from.
fn mistyped(typed: &str, usual: &[&'static str]) -> Option<&'static str> {
    let typed = typed.to_lowercase();
    let is_near = |value: &&str| {
        value.contains(&typed)
            || typed.len() > 3
                && (typed.starts_with(value) || strsim::damerau_levenshtein(&typed, value) == 1)
    };
    if usual.contains(&typed.as_str()) {
        None
    } else {
        usual.iter().copied().find(is_near)
    }
}

/// A value of the column's type.
pub fn value(typed: &str, column: &Heading, setting: &Setting) -> Result<Value<'static>, String> {
    let words = (column.words)();
    if !words.is_empty() && !words.iter().any(|word| word.eq_ignore_ascii_case(typed)) {
        return Err(format!("valid values: {}", words.join(", ")));
    }
    Ok(match column.kind {
        Type::Text | Type::List => Value::Text(setting.expand_home(typed, column).into()),
        Type::Int => Value::Int(
            scaled(typed, 1000.0)
                .ok_or("expected a number, such as 200 or 50k")?
                .round() as i64,
        ),
        Type::Size => {
            Value::Size(scaled(typed, 1024.0).ok_or("expected a size, such as 500M or 1G")? as i64)
        }
        Type::Float => {
            Value::Float(scaled(typed.trim_matches(['%', '$']), 1000.0).ok_or("expected a number")?)
        }
        Type::Bool => Value::Bool(
            typed
                .to_lowercase()
                .parse()
                .map_err(|_| "expected true or false")?,
        ),
        Type::Duration => Value::Duration(time::parse_duration(typed)?.as_secs()),
        Type::Time => Value::time(Some(moment(typed, setting)?)),
    })
}

/// Unlike `--since`, a test may name a time that lies ahead, as for `quota_resets_at`.
fn moment(typed: &str, Setting { now, zone, .. }: &Setting) -> Result<Timestamp, String> {
    if let Some(age) = time::parse_moment(typed)?.age(*now, || zone.clone()) {
        return Ok(time::before(*now, age));
    }
    let local = || {
        Some(
            typed
                .parse::<DateTime>()
                .ok()?
                .to_zoned_datetime(zone.clone())
                .ok()?
                .timestamp(),
        )
    };
    typed
        .parse()
        .ok()
        .or_else(local)
        .ok_or_else(|| "that time has not come yet; give it as a date".to_owned())
}

/// A number that may end in k, M, G or T, and then in B or iB.
fn scaled(typed: &str, base: f64) -> Option<f64> {
    let lower = typed.to_lowercase().replace('_', "");
    let bare = lower.trim_end_matches('b').trim_end_matches('i');
    let power = "kmgt"
        .chars()
        .position(|unit| bare.ends_with(unit))
        .map_or(0, |index| index + 1);
    let number: f64 = bare[..bare.len() - power.min(1)].trim().parse().ok()?;
    Some(number * base.powi(power as i32)).filter(|number| number.is_finite())
}
