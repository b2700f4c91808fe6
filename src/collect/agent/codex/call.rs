//! Codex's tool calls. In code mode each is a script, which calls the tools in turn.

use crate::base::text;
use crate::collect::log::{Call, Gate};
use crate::input::json::{self, Object};

const ESCALATION: &str = "require_escalated";
const PATCH: &str = "apply_patch";

pub fn parse(item: &Object<'_>) -> Call {
    let source = item.get("arguments").exact().or(item.get("input").exact()).unwrap_or_default();
    let arguments = json::object(&source).unwrap_or_default();
    // Other calls are seldom held, and can run for long without a process to show for it.
    let gate = if source.contains(ESCALATION) { Gate::Possible } else { Gate::Doubtful };
    let mut call = Call::new(item.get("call_id"), item.get("name"), &arguments, gate);
    if call.is(&["exec"]) {
        call.tool = scripted_tool(&source).or(call.tool);
        call.command = scripted_command(&source);
    }
    if call.is(&["request_user_input"]) {
        call.gate = Gate::Question;
    } else if call.is(&["wait", "write_stdin"]) {
        call.gate = Gate::Open;
    } else if call.is(&[PATCH]) || call.command.as_ref().is_some_and(|command| command.starts_with(PATCH)) {
        // The patch itself is a file's contents.
        let subject = patched_file(call.command.as_deref().unwrap_or(&source));
        call = Call { tool: Some(PATCH.to_owned()), command: None, subject, gate: Gate::Possible, ..call };
    }
    call
}

/// The first `NAME` in `tools.NAME(`.
fn scripted_tool(script: &str) -> Option<String> {
    let name = script.split_once("tools.")?.1.split_once('(')?.0;
    name.chars().all(|c| c.is_ascii_alphanumeric() || c == '_').then(|| text::clean(name))?
}

/// The literal in `tools.exec_command({cmd: ".."})`.
fn scripted_command(script: &str) -> Option<String> {
    let after_key = script.split_once("tools.exec_command")?.1.split_once("cmd")?.1;
    let literal = after_key.trim_start_matches(['"', '\'']).trim_start().strip_prefix(':')?.trim_start();
    if let Some((string, _)) = json::leading_string(literal) {
        return string.exact().map(String::from);
    }
    let quote = literal.chars().next().filter(|quote| matches!(quote, '\'' | '`'))?;
    let mut command = String::new();
    let mut chars = literal.chars().skip(1);
    loop {
        match chars.next()? {
            '\\' => command.push(chars.next().map(|c| if c == 'n' { '\n' } else { c })?),
            c if c == quote => return Some(command),
            c => command.push(c),
        }
    }
}

fn patched_file(patch: &str) -> Option<String> {
    let line = patch.split_once(" File: ")?.1.lines().next()?;
    text::clean(line.split("\\n").next()?)
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn the_command_is_taken_out_of_a_script() {
        for (script, expected) in [
            (r#"text(await tools.exec_command({cmd:"echo \"a\""}))"#, Some(r#"echo "a""#)),
            (r#"await tools.exec_command({ "cmd": 'it\'s', x: 1 })"#, Some("it's")),
            ("tools.exec_command({cmd: `make`})", Some("make")),
            ("tools.exec_command({cmd: built})", None),
        ] {
            assert_eq!(scripted_command(script).as_deref(), expected, "{script}");
            assert_eq!(scripted_tool(script).as_deref(), Some("exec_command"));
        }
    }
}
