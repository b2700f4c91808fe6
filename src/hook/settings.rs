//! Prints the settings that install the hook, in the forms that several agents take.

use std::ffi::OsString;

use super::call::{EventName, HookEvent};
use crate::transcript::Tools;

/// Ends a hook's line with success even if the program is missing, or too old for its arguments.
/// Agents take some other exit codes for a denial. Windows PowerShell has no `||`, but reads this
/// as a POSIX shell does.
pub const NEVER_FAILS: &str = "; exit 0";

/// Drops [`NEVER_FAILS`] from the arguments of `guard`. `;` is no operator to cmd, which Qwen Code
/// starts on Windows, so that shell passes the whole line on.
pub fn drop_ending_left_by_cmd(arguments: &mut Vec<OsString>) {
    let [_program, subcommand, .., last, exit, code] = &arguments[..] else {
        return;
    };
    if subcommand != "guard" || exit != "exit" || code != "0" {
        return;
    }
    let Some(word) = last.to_str().and_then(|last| last.strip_suffix(';')) else {
        return;
    };
    let word = OsString::from(word);
    arguments.truncate(arguments.len() - 3);
    if !word.is_empty() {
        arguments.push(word);
    }
}

/// The names of the tools that the hook is run for, between bars.
pub fn matcher(tools: &Tools) -> String {
    let mut names: Vec<_> = tools.guarded().map(|tool| tool.name).collect();
    names.dedup();
    names.join("|")
}

/// Settings in Claude Code's layout, which run `command` for the tools that fit `matcher`.
pub fn grouped_json(events: &[EventName], matcher: &str, command: &str) -> String {
    let mut entries = Vec::new();
    for EventName(name, event) in events {
        let matcher_line = match event {
            HookEvent::SessionStart => String::new(),
            _ => format!("\n        \"matcher\": \"{matcher}\","),
        };
        entries.push(format!(
            r#"    "{name}": [
      {{{matcher_line}
        "hooks": [{{ "type": "command", "command": "{command}" }}]
      }}
    ]"#
        ));
    }
    format!("{{\n  \"hooks\": {{\n{}\n  }}\n}}\n", entries.join(",\n"))
}

/// A JavaScript module for the agent to load. The `body` may call `check`, which runs `command`.
pub fn javascript_module(body: &str, command: &str) -> String {
    let check = include_str!("check.js").replace("{command}", command);
    format!("{check}\n{body}")
}
