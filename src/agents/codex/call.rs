//! Parses Codex's tool calls.
//!
//! In code mode each call is a script in JavaScript, which calls the tools in turn.

use super::spec::{PATCH_TOOL, SHELL_TOOL, SPEC};
use super::{literal, output};
use crate::base::text;
use crate::input::json::{self, Json, Object};
use crate::session::Fields;
use crate::shell::patch;
use crate::transcript::{Call, Entry, ToolKind};

/// A script calls a tool as `tools.NAME(ARGUMENTS)`.
const TOOL_PREFIX: &str = "tools.";
const MAX_CALLS_IN_SCRIPT: usize = 32;
/// With one of these functions, a script can take long without a process to show for it.
const TIMERS: &[&str] = &["setTimeout", "setInterval"];
const PATCH_OPENING: &str = "*** Begin Patch";

/// Adds the call in an item, or the calls in its script. A poll stands for the call that it asks after.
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
        call.arguments = None;
    }
    if call.tool.is_none() {
        describe_provider_call(item, &mut call);
    }
    if call.kind == ToolKind::Poll {
        return push_poll(call, &arguments, wanted, entries);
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

/// A poll is shown as a call only if it types something into the command.
fn push_poll(call: Call, arguments: &Object<'_>, wanted: Fields, entries: &mut Vec<Entry>) {
    if let Some(job) = output::polled_job(arguments) {
        let other = call.id.clone();
        entries.push(Entry::EndsAs { id: job, other });
    }
    let typed = arguments.get("chars").exact().unwrap_or_default();
    if wanted.contains(Fields::DETAILS) && !typed.is_empty() {
        let typed = typed.replace('\u{3}', "^C").replace('\u{4}', "^D");
        let call = Call {
            arguments: Some(typed.replace('\n', "⏎")),
            ..call
        };
        entries.push(call.into());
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
    if let Some(subject) = &call.subject {
        let pattern = action.get("pattern").string();
        call.arguments = pattern.map(|pattern| format!("{pattern} url={subject}"));
    }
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
    if call.subject.is_some() {
        call.arguments = None;
    }
    call.with_tool(PATCH_TOOL, &SPEC.tools)
}

fn first_patched_file(patch: &str) -> Option<String> {
    let (_, rest) = patch.split_once(" File: ")?;
    let line = rest.lines().next()?;
    if is_plain_patch(patch) {
        return text::clean(line);
    }
    // In a script's string, the line ends with an escaped newline, and a backslash is doubled.
    let mut path = String::new();
    for part in line.split(r"\\") {
        if let Some((last, _rest)) = part.split_once(r"\n") {
            path.push_str(last);
            break;
        }
        path.push_str(part);
        path.push('\\');
    }
    text::clean(path.trim_end_matches('\\'))
}

/// Whether the lines of a patch end in real newlines.
fn is_plain_patch(patch: &str) -> bool {
    patch.contains("*** Begin Patch\n") || patch.contains("*** Begin Patch\r\n")
}

/// A call for each `tools.NAME(` in a script, and the script itself if it has none or can sleep.
fn calls_in_script(script_call: Call, script: &str, wanted: Fields) -> Vec<Call> {
    let mut calls = Vec::new();
    for (start, _) in script.match_indices(TOOL_PREFIX) {
        let after_prefix = &script[start + TOOL_PREFIX.len()..];
        calls.extend(parse_call_in_script(
            &script_call,
            script,
            after_prefix,
            wanted,
        ));
        if calls.len() == MAX_CALLS_IN_SCRIPT {
            break;
        }
    }
    if calls.is_empty() || TIMERS.iter().any(|timer| script.contains(timer)) {
        calls.push(script_call);
    }
    calls
}

/// Parses the `NAME(ARGUMENTS` at the start of `source`. The call shares the id of its script, and
/// has the script for its arguments unless those are written out.
fn parse_call_in_script(
    script_call: &Call,
    script: &str,
    source: &str,
    wanted: Fields,
) -> Option<Call> {
    let name_end = source.find(|c: char| !c.is_ascii_alphanumeric() && c != '_')?;
    let (name, rest) = source.split_at(name_end);
    let arguments = rest.strip_prefix('(')?;
    let mut call = script_call
        .clone()
        .with_tool(&text::clean(name)?, &SPEC.tools);
    if name == SHELL_TOOL {
        call.command = literal_command(arguments);
        if call.command.is_some() {
            call.arguments = None;
        }
    } else if name == PATCH_TOOL {
        // A listing takes the files from the event that reports the patch as applied.
        if wanted.contains(Fields::DETAILS)
            && let Some(patch) = literal_patch(arguments, script)
        {
            return Some(with_patched_files(call, &patch, wanted));
        }
    } else if let Some(literal) = literal::to_json(arguments)
        && let Ok(arguments) = json::array(&format!("[{literal}]"))
    {
        call.read_details(*arguments.first()?, wanted);
    }
    Some(with_patched_files(call, script, wanted))
}

/// The patch that is the call's argument, or else the script's first.
fn literal_patch(arguments: &str, script: &str) -> Option<String> {
    let (patch, _) = literal::leading_string(arguments.trim_start()).or_else(|| {
        let opening_quote = script.find(PATCH_OPENING)?.checked_sub(1)?;
        literal::leading_string(script.get(opening_quote..)?)
    })?;
    Some(patch)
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
    let (command, _) = literal::leading_string(value)?;
    Some(command)
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn a_patched_file_may_have_a_backslash_before_an_n() {
        for patch in [
            "*** Begin Patch\n*** Add File: src\\new.rs\n+x\n",
            r#"apply_patch("*** Begin Patch\n*** Add File: src\\new.rs\n+x\n")"#,
        ] {
            assert_eq!(first_patched_file(patch).unwrap(), r"src\new.rs", "{patch}");
        }
    }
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
}
