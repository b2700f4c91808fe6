//! Parses Codex's tool calls and their outputs.
//!
//! In code mode each call is a script in JavaScript, which calls the tools in turn.

use super::spec::{PATCH_TOOL, SHELL_TOOL, SPEC};
use crate::base::text;
use crate::input::json::{self, Json, Object};
use crate::session::Fields;
use crate::shell::patch;
use crate::transcript::{Call, Entry, ToolKind, texts};

/// A script calls a tool as `tools.NAME(ARGUMENTS)`.
const TOOL_PREFIX: &str = "tools.";
const MAX_CALLS_IN_SCRIPT: usize = 32;
/// With one of these functions, a script can take long without a process to show for it.
const TIMERS: &[&str] = &["setTimeout", "setInterval"];

/// The starts of the lines by which an output says that its command or script has not ended.
const STILL_RUNNING_LINES: &[&str] = &[
    "Process running with session ID",
    "Script running with cell ID",
];
/// The starts of the lines by which an output says that all went well.
const SUCCESS_LINES: &[&str] = &[
    "Process exited with code 0",
    "Exit code: 0",
    "Success. Updated",
    "Script completed",
    "Plan updated",
    r#"{"answers""#,
];
/// An output gives its verdict within this many lines.
const VERDICT_LINES: usize = 8;

/// Adds the call in an item, or the calls in its script. A poll of an earlier call is left out.
pub fn push_calls(item: &Object<'_>, wanted: Fields, entries: &mut Vec<Entry>) {
    let mut input = item.get("arguments");
    if input.is_null() {
        input = item.get("input");
    }
    let input_text = input.exact().unwrap_or_default();
    let mut call = Call::new(
        item.get("call_id"),
        item.get("name"),
        input,
        &SPEC.tools,
        wanted,
    );

    // The oldest shell tool took its command as a list of words.
    let arguments = json::object(&input_text).unwrap_or_default();
    if let Some(words) = arguments.get("command").items() {
        call.command = Some(command_from_words(words));
    }
    if call.tool.is_none() {
        describe_provider_call(item, &mut call);
    }

    let calls = if call.kind == ToolKind::Script {
        calls_in_script(call, &input_text, wanted)
    } else {
        vec![with_patched_files(call, &input_text, wanted)]
    };
    for call in calls {
        if call.kind != ToolKind::Poll {
            entries.push(call.into());
        }
    }
}

/// The script in words such as `bash -lc SCRIPT`, or else all the words.
fn command_from_words(words: Vec<Json<'_>>) -> String {
    let words: Vec<_> = words.into_iter().filter_map(Json::exact).collect();
    match words.as_slice() {
        [_shell, flag, script @ ..] if flag.ends_with('c') => script.join(" "),
        _ => words.join(" "),
    }
}

/// A tool that the model's provider runs has no name and no output. The item's type names it.
fn describe_provider_call(item: &Object<'_>, call: &mut Call) {
    let kind = item.get("type").text().unwrap_or_default();
    call.tool = kind.strip_suffix("_call").map(str::to_owned);
    let action = item.get("action").object();
    call.subject = action.get("query").string().or(action.get("url").string());
}

/// Names the files of a call that applies a patch: as a tool, in a script or as a shell command.
/// Any other call is returned as it is.
fn with_patched_files(mut call: Call, input_text: &str, wanted: Fields) -> Call {
    let patch = match &call.command {
        Some(command) if command.starts_with(PATCH_TOOL) => command,
        None if call.is_named(PATCH_TOOL) => input_text,
        _ => return call,
    };
    call.subject = first_patched_file(patch);
    if call.paths.is_empty() {
        let targets = patch::targets(patch);
        call.paths = targets.into_iter().map(|target| target.path).collect();
        if wanted.contains(Fields::EDITS) {
            call.edits = patch::edits(patch);
        }
    }
    // A patch holds the contents of files, and so is not kept.
    call.command = None;
    call.with_tool(PATCH_TOOL, &SPEC.tools)
}

fn first_patched_file(patch: &str) -> Option<String> {
    let (_, rest) = patch.split_once(" File: ")?;
    let line = rest.lines().next()?;
    // In a script's string, the line ends with an escaped newline.
    text::clean(line.split("\\n").next()?)
}

/// A call for each `tools.NAME(` in a script, and the script itself if it has none or can sleep.
fn calls_in_script(script_call: Call, script: &str, wanted: Fields) -> Vec<Call> {
    let mut calls = Vec::new();
    for (start, _) in script.match_indices(TOOL_PREFIX) {
        let after_prefix = &script[start + TOOL_PREFIX.len()..];
        if let Some(call) = parse_call_in_script(&script_call, after_prefix) {
            calls.push(with_patched_files(call, script, wanted));
        }
        if calls.len() == MAX_CALLS_IN_SCRIPT {
            break;
        }
    }
    if calls.is_empty() || TIMERS.iter().any(|timer| script.contains(timer)) {
        calls.push(script_call);
    }
    calls
}

/// Parses the `NAME(ARGUMENTS` at the start of `source`. The call shares the id of its script.
fn parse_call_in_script(script_call: &Call, source: &str) -> Option<Call> {
    let name_end = source.find(|c: char| !c.is_ascii_alphanumeric() && c != '_')?;
    let (name, rest) = source.split_at(name_end);
    let arguments = rest.strip_prefix('(')?;
    let command = if name == SHELL_TOOL {
        literal_command(arguments)
    } else {
        None
    };
    let call = Call {
        command,
        ..script_call.clone()
    };
    Some(call.with_tool(&text::clean(name)?, &SPEC.tools))
}

/// The command in `{cmd: ".."}`, if it is a literal. `arguments` runs to the end of the script.
fn literal_command(arguments: &str) -> Option<String> {
    let (before_key, after_key) = arguments.split_once("cmd")?;
    if before_key.contains(TOOL_PREFIX) {
        // The key belongs to a later call.
        return None;
    }
    let after_quote = after_key.trim_start_matches(['"', '\'']);
    let value = after_quote.trim_start().strip_prefix(':')?.trim_start();
    match json::leading_string(value) {
        Some((string, _)) => string.string(),
        None => leading_javascript_string(value),
    }
}

/// The string in single quotes or backticks that `source` starts with.
fn leading_javascript_string(source: &str) -> Option<String> {
    let mut chars = source.chars();
    let quote = chars.next()?;
    if !matches!(quote, '\'' | '`') {
        return None;
    }
    let mut string = String::new();
    loop {
        match chars.next()? {
            '\\' => match chars.next()? {
                'n' => string.push('\n'),
                escaped => string.push(escaped),
            },
            c if c == quote => return Some(string),
            c => string.push(c),
        }
    }
}

/// The result in a call's output. An output that says that the call still runs is its approval.
pub fn parse_output(item: &Object<'_>) -> Entry {
    let id = item.get("call_id").string().unwrap_or_default();
    let parts = texts(item.get("output"));
    let output = parts.first().map(String::as_str).unwrap_or_default();
    if heading_lines(output).any(|line| starts_with_any(line, STILL_RUNNING_LINES)) {
        return Entry::Approved(id);
    }
    Entry::result(id, reports_success(output) || lacks_verdict(output))
}

/// The lines that Codex puts in front of what a tool has printed.
fn heading_lines(output: &str) -> impl Iterator<Item = &str> {
    output.lines().take_while(|line| *line != "Output:")
}

fn reports_success(output: &str) -> bool {
    let mut first_lines = output.lines().take(VERDICT_LINES);
    first_lines.any(|line| starts_with_any(line, SUCCESS_LINES))
        || output.contains(r#""metadata":{"exit_code":0"#)
}

/// An image or an MCP tool's answer comes with no verdict.
fn lacks_verdict(output: &str) -> bool {
    heading_lines(output).all(|line| line.starts_with("Wall time"))
}

fn starts_with_any(line: &str, starts: &[&str]) -> bool {
    starts.iter().any(|start| line.starts_with(start))
}

#[cfg(test)]
mod tests {
    use super::*;
    use crate::transcript::Gate;

    #[test]
    fn the_commands_are_taken_out_of_a_script() {
        for (script, expected) in [
            (
                r#"text(await tools.exec_command({cmd:"echo \"a\""}))"#,
                &[Some(r#"echo "a""#)][..],
            ),
            (
                r#"await tools.exec_command({ "cmd": 'it\'s', x: 1 })"#,
                &[Some("it's")],
            ),
            (
                "tools.exec_command({cmd: `make`}); tools.exec_command({cmd: built})",
                &[Some("make"), None],
            ),
            (
                "tools.exec_command({cmd: 'python tools.py (a)'})",
                &[Some("python tools.py (a)")],
            ),
        ] {
            let calls = calls_in_script(Call::default(), script, Fields::empty());
            let commands: Vec<_> = calls.iter().map(|call| call.command.as_deref()).collect();
            assert_eq!(commands, expected);
            for call in &calls {
                assert!(call.is_named(SHELL_TOOL));
                assert_eq!(call.gate, Gate::Possible);
            }
        }
    }

    #[test]
    fn only_an_output_that_says_so_is_a_failure() {
        for (output, expected) in [
            (r#""Plan updated""#, true),
            (r#""Wall time: 1 seconds\nOutput:\n{}""#, true),
            (r#"[{"type": "input_image"}]"#, true),
            (
                r#""Wall time: 1 seconds\nProcess exited with code 2\nOutput:""#,
                false,
            ),
            (r#""apply_patch verification failed""#, false),
        ] {
            let item = format!(r#"{{"call_id": "a", "output": {output}}}"#);
            let entry = parse_output(&json::object(&item).unwrap());
            assert!(
                matches!(entry, Entry::Result(result) if result.succeeded == expected),
                "{output}"
            );
        }
    }
}
