//! Finds the guard among the hooks in an agent's settings, and checks that it covers the tools.

use serde_json::Value;

use super::command;
use super::files::items;
use super::inspection::{Inspection, Problem, mentions_hook};
use super::matcher::MatcherSyntax;
use crate::base::text;
use crate::os::System;
use crate::transcript::tools::ToolShell;
use crate::transcript::{ToolKind, Tools};

/// Fields that have no bearing on whether a hook stops a call. Others may, as `async` and `if` do.
const HARMLESS_FIELDS: &[&str] = &["name", "description", "comment", "statusMessage"];

/// How an agent's settings describe a hook.
pub struct HookSchema {
    /// The event before a tool runs.
    pub event: &'static str,
    pub tools: &'static Tools,
    pub matcher_syntax: MatcherSyntax,
    /// The fields that a hook has in this agent, apart from its timeout.
    pub fields: &'static [&'static str],
    /// The value of a hook's timeout that means one second, such as 1000 for milliseconds.
    pub one_second: f64,
}

impl HookSchema {
    /// Claude Code's schema, which most agents have taken over.
    pub const fn usual(tools: &'static Tools) -> Self {
        Self {
            event: "PreToolUse",
            tools,
            matcher_syntax: MatcherSyntax::NamesOrRegex,
            fields: &["type", "command"],
            one_second: 1.0,
        }
    }

    /// The tools that a hook must cover: the usual one for the shell, to write and to edit. On
    /// Windows, a tool for PowerShell may be the only shell that the model has.
    fn required_tools(&self, system: System) -> Vec<&'static str> {
        let mut names = Vec::new();
        for kind in [ToolKind::Shell, ToolKind::Write, ToolKind::Edit] {
            if let Some(tool) = self.tools.usual(kind) {
                names.push(tool.name);
            }
        }
        for tool in self.tools.guarded() {
            if system == System::Windows && tool.shell == ToolShell::PowerShell {
                names.push(tool.name);
            }
        }
        names
    }
}

/// A handler is an entry in an agent's settings whose command runs the guard.
pub struct Handler<'a> {
    /// The place of the hook's group among those of its event.
    pub group: usize,
    /// The place of the hook in its group.
    pub index: usize,
    pub matcher: &'a Value,
    pub fields: &'a Value,
    pub command: &'a str,
}

/// The guard's handlers in `hooks`, where each event has groups of a `matcher` and its `hooks`.
pub fn in_groups<'a>(hooks: &'a Value, schema: &HookSchema) -> Vec<Handler<'a>> {
    let mut handlers = Vec::new();
    for (group_index, group) in items(&hooks[schema.event]).iter().enumerate() {
        for (index, fields) in items(&group["hooks"]).iter().enumerate() {
            if let Some(command) = fields["command"].as_str()
                && fields["type"] == "command"
                && mentions_hook(command)
            {
                handlers.push(Handler {
                    group: group_index,
                    index,
                    matcher: &group["matcher"],
                    fields,
                    command,
                });
            }
        }
    }
    handlers
}

/// The guard's handlers in a list of hooks, of which each has its own matcher.
pub fn in_list<'a>(
    hooks: impl IntoIterator<Item = &'a Value>,
    matcher_field: &str,
) -> Vec<Handler<'a>> {
    let mut handlers = Vec::new();
    for (index, fields) in hooks.into_iter().enumerate() {
        if let Some(command) = command_on(System::CURRENT, fields)
            && mentions_hook(command)
        {
            handlers.push(Handler {
                group: 0,
                index,
                matcher: &fields[matcher_field],
                fields,
                command,
            });
        }
    }
    handlers
}

/// A hook may have a command for each system's shell, beside one for all systems.
fn command_on(system: System, fields: &Value) -> Option<&str> {
    let shell = match system {
        System::Windows => "powershell",
        System::Linux | System::MacOs => "bash",
    };
    fields[shell].as_str().or(fields["command"].as_str())
}

/// Whether an event's groups all have the shape that agents insist on.
pub fn are_valid_groups(groups: &Value) -> bool {
    groups.is_array() && items(groups).iter().all(is_valid_group)
}

fn is_valid_group(group: &Value) -> bool {
    let has_valid_matcher = group["matcher"].is_null() || group["matcher"].is_string();
    let hooks = &group["hooks"];
    has_valid_matcher && hooks.is_array() && items(hooks).iter().all(is_valid_hook)
}

fn is_valid_hook(fields: &Value) -> bool {
    match fields["type"].as_str() {
        Some("command") => {
            let has_valid_timeout = fields["timeout"].is_null() || fields["timeout"].is_number();
            fields["command"].is_string() && has_valid_timeout
        }
        Some("prompt" | "agent" | "http" | "mcp_tool") => true,
        _ => false,
    }
}

/// Passes if each required tool has a handler that works.
pub fn check(
    inspection: &Inspection<'_>,
    schema: &HookSchema,
    handlers: &[Handler<'_>],
) -> Result<(), Problem> {
    check_with(inspection, schema, handlers, |_| Ok(()))
}

/// Like [`check`], for an agent in which a single handler can be disabled.
pub fn check_with(
    inspection: &Inspection<'_>,
    schema: &HookSchema,
    handlers: &[Handler<'_>],
    check_enabled: impl Fn(&Handler<'_>) -> Result<(), Problem>,
) -> Result<(), Problem> {
    if handlers.is_empty() {
        return Err(Problem::broken(format!(
            "its settings name the guard, but not in a command hook for {}",
            schema.event
        )));
    }
    let check_handler = |handler: &Handler<'_>| {
        check_fields(handler, schema)?;
        command::check(inspection, handler.command)?;
        check_enabled(handler)
    };
    for tool in schema.required_tools(System::CURRENT) {
        check_tool(tool, schema, handlers, check_handler)?;
    }
    Ok(())
}

/// Passes if any handler for the tool works. Otherwise the first one's problem is given.
fn check_tool(
    tool: &str,
    schema: &HookSchema,
    handlers: &[Handler<'_>],
    check_handler: impl Fn(&Handler<'_>) -> Result<(), Problem>,
) -> Result<(), Problem> {
    let mut first_problem = None;
    for handler in handlers {
        if !schema.matcher_syntax.matches(handler.matcher, tool) {
            continue;
        }
        match check_handler(handler) {
            Ok(()) => return Ok(()),
            Err(problem) => first_problem = first_problem.or(Some(problem)),
        }
    }
    Err(first_problem.unwrap_or_else(|| unmatched(handlers, tool)))
}

/// The problem when no handler's matcher takes in a tool.
fn unmatched(handlers: &[Handler<'_>], tool: &str) -> Problem {
    // Agents understand more of regular expressions than squadrant does, such as lookaheads.
    let mut matchers = handlers
        .iter()
        .filter_map(|handler| handler.matcher.as_str());
    if matchers.any(|matcher| matcher.contains("(?")) {
        return Problem::unchecked("its matcher is too intricate to check");
    }
    Problem::broken(format!("its matcher leaves out the tool {tool}"))
}

fn check_fields(handler: &Handler<'_>, schema: &HookSchema) -> Result<(), Problem> {
    let Some(fields) = handler.fields.as_object() else {
        return Ok(());
    };
    for (name, value) in fields {
        if name.starts_with("timeout") {
            check_timeout(value, schema)?;
            continue;
        }
        let name = name.as_str();
        let is_known = schema.fields.contains(&name) || HARMLESS_FIELDS.contains(&name);
        // A field that is `false`, as in `"async": false`, turns nothing on.
        if !is_known && *value != false {
            let name = text::clean(name).unwrap_or_default();
            return Err(Problem::Unchecked(format!(
                "it has the field `{name}`, with which it may stop nothing"
            )));
        }
    }
    Ok(())
}

fn check_timeout(timeout: &Value, schema: &HookSchema) -> Result<(), Problem> {
    match timeout.as_f64() {
        Some(timeout) if timeout >= schema.one_second => Ok(()),
        _ => Err(Problem::broken(
            "its timeout is no number, or less than a second",
        )),
    }
}

#[cfg(test)]
mod tests {
    use serde_json::json;

    use super::*;
    use crate::transcript::tools::{Gate, Tool};

    #[test]
    fn a_command_for_bash_is_not_run_on_windows() {
        let for_bash = json!({"bash": "a"});
        assert_eq!(command_on(System::Linux, &for_bash), Some("a"));
        assert_eq!(command_on(System::Windows, &for_bash), None);
        let with_fallback = json!({"powershell": "a", "command": "b"});
        assert_eq!(command_on(System::Linux, &with_fallback), Some("b"));
        assert_eq!(command_on(System::Windows, &with_fallback), Some("a"));
    }

    #[test]
    fn a_matcher_must_take_in_powershell_only_on_windows() {
        const TOOLS: Tools = Tools {
            list: &[
                Tool::shell("Bash", &[], &[]).in_bash(),
                Tool::shell("PowerShell", &[], &[]).in_powershell(),
            ],
            gate: Gate::Open,
        };
        let schema = HookSchema::usual(&TOOLS);
        assert_eq!(schema.required_tools(System::Linux), ["Bash"]);
        assert_eq!(
            schema.required_tools(System::Windows),
            ["Bash", "PowerShell"]
        );
    }
}
