//! Codex's tool calls. In code mode each is a script, which calls the tools in turn.

use super::spec::{PATCH_TOOL, SHELL_TOOL, SPEC};
use crate::base::text;
use crate::input::json::{self, Object};
use crate::input::script::patch;
use crate::transcript::{Call, Entry, ToolKind, texts};

const IN_SCRIPT: &str = "tools.";
const MAX_PARTS: usize = 32;
/// With one of these, a script can take long without a process to show for it.
const TIMERS: &[&str] = &["setTimeout", "setInterval"];
/// How the output of a command or a script begins that has not ended.
const STILL_RUNNING: &[&str] = &[
    "Process running with session ID",
    "Script running with cell ID",
];

/// The lines by which an output says that all went well.
const SUCCESSES: &[&str] = &[
    "Process exited with code 0",
    "Exit code: 0",
    "Success. Updated",
    "Script completed",
    "Plan updated",
    r#"{"answers""#,
];

pub fn parse(item: &Object<'_>) -> Vec<Call> {
    let input = match item.get("arguments") {
        arguments if arguments.is_null() => item.get("input"),
        arguments => arguments,
    };
    let mut call = Call::new(item.get("call_id"), item.get("name"), input, &SPEC.tools);
    let source = input.exact().unwrap_or_default();
    let arguments = json::object(&source).unwrap_or_default();
    // The oldest shell tool took a program's words, of which the last is the script.
    if let Some(words) = arguments.get("command").items() {
        let words: Vec<_> = words.into_iter().filter_map(|word| word.exact()).collect();
        call.command = Some(if words.get(1).is_some_and(|flag| flag.ends_with('c')) {
            words[2..].join(" ")
        } else {
            words.join(" ")
        });
    }
    // A tool of the provider's has no name, and no output.
    if call.tool.is_none() {
        let (kind, action) = (
            item.get("type").text().unwrap_or_default(),
            item.get("action").object(),
        );
        let subject = action.get("query").string().or(action.get("url").string());
        call = Call {
            subject,
            tool: kind.strip_suffix("_call").map(str::to_owned),
            ..call
        };
    }
    let mut calls = if call.kind == ToolKind::Script {
        scripted(call, &source)
    } else {
        vec![with_patched_files(call, &source)]
    };
    calls.retain(|call| call.kind != ToolKind::Poll);
    calls
}

pub fn outcome(item: &Object<'_>) -> Entry {
    let id = item.get("call_id").string().unwrap_or_default();
    let output = texts(item.get("output"))
        .into_iter()
        .next()
        .unwrap_or_default();
    let heading = || output.lines().take_while(|line| *line != "Output:");
    if heading().any(|line| STILL_RUNNING.iter().any(|words| line.starts_with(words))) {
        return Entry::Approved(id);
    }
    let says_success = output
        .lines()
        .take(8)
        .any(|line| SUCCESSES.iter().any(|words| line.starts_with(words)))
        || output.contains(r#""metadata":{"exit_code":0"#);
    // An image or an MCP tool's answer comes with no verdict.
    Entry::result(
        id,
        says_success || heading().all(|line| line.starts_with("Wall time")),
    )
}

/// Names the files of a call that applies a patch: as a tool, in a script or as a shell command.
fn with_patched_files(mut call: Call, source: &str) -> Call {
    let patch = match &call.command {
        Some(command) if command.starts_with(PATCH_TOOL) => command,
        None if call.is_named(PATCH_TOOL) => source,
        _ => return call,
    };
    call.subject = patched_file(patch);
    if call.paths.is_empty() {
        let targets = patch::targets(patch);
        call.paths = targets.into_iter().map(|target| target.path).collect();
    }
    // A patch holds the contents of files, and so is not kept.
    call.command = None;
    call.with_tool(PATCH_TOOL, &SPEC.tools)
}

/// A call for each `tools.NAME(` in a script, and the script itself if it has none or can sleep.
fn scripted(whole: Call, script: &str) -> Vec<Call> {
    let part = |site: &str| {
        let (name, rest) =
            site.split_at(site.find(|c: char| !c.is_ascii_alphanumeric() && c != '_')?);
        let arguments = rest.strip_prefix('(')?;
        let command = if name == SHELL_TOOL {
            command_in(arguments)
        } else {
            None
        };
        let call = Call {
            command,
            ..whole.clone()
        }
        .with_tool(&text::clean(name)?, &SPEC.tools);
        Some(with_patched_files(call, script))
    };
    let mut calls: Vec<_> = script
        .match_indices(IN_SCRIPT)
        .filter_map(|(at, _)| part(&script[at + IN_SCRIPT.len()..]))
        .take(MAX_PARTS)
        .collect();
    if calls.is_empty() || TIMERS.iter().any(|timer| script.contains(timer)) {
        calls.push(whole);
    }
    calls
}

/// The literal in `{cmd: ".."}`.
fn command_in(arguments: &str) -> Option<String> {
    let after_key = arguments
        .split_once("cmd")
        .filter(|(before, _)| !before.contains(IN_SCRIPT))?
        .1;
    let literal = after_key
        .trim_start_matches(['"', '\''])
        .trim_start()
        .strip_prefix(':')?
        .trim_start();
    if let Some((string, _)) = json::leading_string(literal) {
        return string.string();
    }
    let quote = literal
        .chars()
        .next()
        .filter(|quote| matches!(quote, '\'' | '`'))?;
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
            let calls = scripted(Call::default(), script);
            assert_eq!(
                calls
                    .iter()
                    .map(|call| call.command.as_deref())
                    .collect::<Vec<_>>(),
                expected
            );
            assert!(
                calls
                    .iter()
                    .all(|call| call.is_named(SHELL_TOOL) && call.gate == Gate::Possible)
            );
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
            let entry = outcome(&json::object(&item).unwrap());
            assert!(
                matches!(entry, Entry::Result(result) if result.succeeded == expected),
                "{output}"
            );
        }
    }
}
