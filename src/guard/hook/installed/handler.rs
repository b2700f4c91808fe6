//! One hook in an agent's settings, and the tools that it is run for.

use regex_lite::Regex;
use serde_json::Value;

use super::command;
use super::document::items;
use super::inspection::{Inspection, Problem, mentions_hook};
use crate::base::text;

/// Fields that have no bearing on whether a hook stops a call. Any other may, as `async` and `if` do.
const HARMLESS_FIELDS: &[&str] = &["name", "description", "comment", "statusMessage"];

/// How an agent lays its hooks out.
pub struct Layout {
    /// The event before a tool runs.
    pub event: &'static str,
    /// The shell and the file tools, which must all be guarded.
    pub tools: &'static [&'static str],
    pub matching: Matching,
    /// The fields that a hook has in this agent, apart from its `timeout`.
    pub fields: &'static [&'static str],
    /// What `timeout` is for one second.
    pub second: f64,
}

impl Layout {
    /// Claude Code's, which most agents have taken over.
    pub const USUAL: Self = Self {
        event: "PreToolUse",
        tools: &["Bash", "Write", "Edit"],
        matching: Matching::NamesOrRegex,
        fields: &["type", "command"],
        second: 1.0,
    };
}

/// What a matcher means. Without one, a hook is run for every tool.
#[derive(Clone, Copy, PartialEq, Eq)]
pub enum Matching {
    /// Whole names between `|`, or else as `StarOrRegex`.
    NamesOrRegex,
    /// The same, with commas too.
    ListOrRegex,
    StarOrRegex,
    Regex,
    /// A regular expression for the whole name.
    WholeRegex,
    /// Only `*` is known to fit.
    Star,
}

pub struct Handler<'a> {
    /// The place of its group among the event's, and its own in that.
    pub position: (usize, usize),
    pub matcher: &'a Value,
    pub fields: &'a Value,
    pub command: &'a str,
}

/// The guard's handlers in `hooks`, where each event has groups of a `matcher` and its `hooks`.
pub fn in_groups<'a>(hooks: &'a Value, layout: &Layout) -> Vec<Handler<'a>> {
    let mut handlers = Vec::new();
    for (group_index, group) in items(&hooks[layout.event]).iter().enumerate() {
        for (index, fields) in items(&group["hooks"]).iter().enumerate() {
            if let Some(command) = fields["command"]
                .as_str()
                .filter(|command| mentions_hook(command))
                && fields["type"] == "command"
            {
                handlers.push(Handler {
                    position: (group_index, index),
                    matcher: &group["matcher"],
                    fields,
                    command,
                });
            }
        }
    }
    handlers
}

/// The guard's handlers in a list of hooks that each have their own matcher, in the field `matcher`.
pub fn in_list<'a>(hooks: impl IntoIterator<Item = &'a Value>, matcher: &str) -> Vec<Handler<'a>> {
    let handler = |(index, fields): (usize, &'a Value)| {
        let command = fields["bash"].as_str().or(fields["command"].as_str())?;
        mentions_hook(command).then(|| Handler {
            position: (0, index),
            matcher: &fields[matcher],
            fields,
            command,
        })
    };
    hooks.into_iter().enumerate().filter_map(handler).collect()
}

/// Whether an event's groups all have the shape that agents insist on.
pub fn are_groups(groups: &Value) -> bool {
    let is_handler = |fields: &Value| match fields["type"].as_str() {
        Some("command") => {
            fields["command"].is_string()
                && (fields["timeout"].is_null() || fields["timeout"].is_number())
        }
        kind => matches!(kind, Some("prompt" | "agent" | "http" | "mcp_tool")),
    };
    let is_group = |group: &Value| {
        let has_handlers = group["hooks"]
            .as_array()
            .is_some_and(|handlers| handlers.iter().all(is_handler));
        has_handlers && (group["matcher"].is_null() || group["matcher"].is_string())
    };
    groups
        .as_array()
        .is_some_and(|groups| groups.iter().all(is_group))
}

/// Passes if each tool has a handler that works. `is_enabled` is the agent's own further test of one.
pub fn check(
    inspection: &Inspection<'_>,
    layout: &Layout,
    handlers: &[Handler<'_>],
    is_enabled: impl Fn(&Handler<'_>) -> Result<(), Problem>,
) -> Result<(), Problem> {
    if handlers.is_empty() {
        return Err(Problem::broken(format!(
            "its settings name the guard, but not in a command hook for {}",
            layout.event
        )));
    }
    let works = |handler: &Handler<'_>| {
        check_fields(handler, layout)?;
        command::check(inspection, handler.command)?;
        is_enabled(handler)
    };
    for tool in layout.tools {
        let results: Vec<_> = handlers
            .iter()
            .filter(|handler| fits(handler.matcher, layout.matching, tool))
            .map(works)
            .collect();
        if !results.contains(&Ok(())) {
            return Err(results
                .into_iter()
                .find_map(Result::err)
                .unwrap_or_else(|| unmatched(handlers, tool)));
        }
    }
    Ok(())
}

/// The problem when no handler's matcher fits a tool.
fn unmatched(handlers: &[Handler<'_>], tool: &str) -> Problem {
    // Agents understand more of regular expressions than squadrant does.
    let mut matchers = handlers
        .iter()
        .filter_map(|handler| handler.matcher.as_str());
    if matchers.any(|matcher| matcher.contains("(?")) {
        return Problem::Unchecked("its matcher is too intricate to check".to_owned());
    }
    Problem::broken(format!("its matcher leaves out the tool {tool}"))
}

fn check_fields(handler: &Handler<'_>, layout: &Layout) -> Result<(), Problem> {
    for (name, value) in handler.fields.as_object().into_iter().flatten() {
        if name.starts_with("timeout") {
            if value.as_f64().is_none_or(|timeout| timeout < layout.second) {
                return Err(Problem::broken(
                    "its timeout is no number, or less than a second",
                ));
            }
        } else if !layout.fields.contains(&name.as_str())
            && !HARMLESS_FIELDS.contains(&name.as_str())
            && *value != false
        {
            let name = text::clean(name).unwrap_or_default();
            return Err(Problem::Unchecked(format!(
                "it has the field `{name}`, with which it may stop nothing"
            )));
        }
    }
    Ok(())
}

fn fits(matcher: &Value, matching: Matching, tool: &str) -> bool {
    let Some(matcher) = matcher.as_str() else {
        return matcher.is_null();
    };
    let has = |pattern: &str| Regex::new(pattern).is_ok_and(|regex| regex.is_match(tool));
    let is_list = |separators: &[char]| {
        matcher
            .chars()
            .all(|c| c.is_alphanumeric() || c == '_' || separators.contains(&c))
    };
    let lists = |separators: &[char]| matcher.split(separators).any(|name| name == tool);
    match matching {
        Matching::Star => matcher == "*",
        Matching::Regex => has(matcher),
        Matching::WholeRegex => has(&format!("^(?:{matcher})$")),
        _ if matches!(matcher, "" | "*") => true,
        Matching::NamesOrRegex if is_list(&['|']) => lists(&['|']),
        Matching::ListOrRegex if is_list(&['|', ',', ' ']) => lists(&['|', ',', ' ']),
        Matching::NamesOrRegex | Matching::ListOrRegex | Matching::StarOrRegex => has(matcher),
    }
}
