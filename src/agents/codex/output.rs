//! Parses the outputs of Codex's tools. Those have no flag for success, so their text must tell.

use crate::input::json::{self, Object};
use crate::session::Fields;
use crate::transcript::{Entry, texts, typed};

/// In a heading, these stand before the number of a command or a script that has not ended.
const RUNNING_COMMAND: &str = "Process running with session ID ";
const RUNNING_SCRIPT: &str = "Script running with cell ID ";
/// The starts of the lines by which an output says that all went well.
const SUCCESS_LINES: &[&str] = &[
    "Process exited with code 0",
    "Exit code: 0",
    "Success. Updated",
    "Script completed",
    "Plan updated",
];
/// An output gives its verdict within this many lines.
const VERDICT_LINES: usize = 8;
/// The starts of the lines in a heading that say nothing of the outcome.
const ROUTINE_LINES: &[&str] = &["Wall time", "Chunk ID", "Original token", "Total output"];
/// The line between Codex's heading and what a tool has printed.
const END_OF_HEADING: &str = "Output:";

/// Adds the result in a call's output. An output that says that the call still runs is its approval.
pub fn push_output(item: &Object<'_>, wanted: Fields, entries: &mut Vec<Entry>) {
    let id = item.get("call_id").string().unwrap_or_default();
    let parts = texts(item.get("output"));
    let output = parts.first().map(String::as_str).unwrap_or_default();
    if let Some(job) = heading_lines(output).find_map(running_job) {
        entries.push(Entry::Approved(id.clone()));
        return entries.push(Entry::EndsAs { id, other: job });
    }
    // A poll that finds no command says nothing of how that ended.
    if output.starts_with("write_stdin failed") {
        return;
    }
    let result = Entry::result(id, has_succeeded(output));
    entries.push(result.with_output(wanted, || plain_output(&parts)));
    if output.starts_with(r#"{"answers""#) {
        entries.extend(Entry::remark(&typed::answers_in_output(output)));
    }
}

/// The name of the command or script that a poll with these arguments asks after.
pub fn polled_job(arguments: &Object<'_>) -> Option<String> {
    match arguments.get("session_id").count() {
        Some(number) => Some(format!("command {number}")),
        None => Some(format!("script {}", arguments.get("cell_id").exact()?)),
    }
}

fn running_job(line: &str) -> Option<String> {
    match line.strip_prefix(RUNNING_COMMAND) {
        Some(number) => Some(format!("command {number}")),
        None => Some(format!("script {}", line.strip_prefix(RUNNING_SCRIPT)?)),
    }
}

fn has_succeeded(output: &str) -> bool {
    // A tool that answers in JSON fails with a sentence. Only the oldest give an exit code there.
    if output.starts_with(['{', '[']) {
        let fields = json::object(output).unwrap_or_default();
        let exit_code = fields.get("metadata").object().get("exit_code").number();
        return exit_code.is_none_or(|code| code == 0.0);
    }
    let mut first_lines = output.lines().take(VERDICT_LINES);
    // An image or an MCP tool's answer comes with no verdict.
    first_lines.any(|line| starts_with_any(line, SUCCESS_LINES))
        || heading_lines(output).all(|line| starts_with_any(line, ROUTINE_LINES))
}

/// The verdict and what the tool has printed, without the rest of the heading.
fn plain_output(parts: &[String]) -> String {
    let output = parts.join("\n");
    if let Ok(fields) = json::object(&output)
        && let Some(printed) = fields.get("output").string()
    {
        return printed;
    }
    let Some((heading, printed)) = output.split_once(&format!("\n{END_OF_HEADING}\n")) else {
        return output;
    };
    let mut lines: Vec<_> = heading.lines().collect();
    lines.retain(|line| !starts_with_any(line, ROUTINE_LINES));
    lines.push(printed.trim_start());
    lines.join("\n")
}

fn heading_lines(output: &str) -> impl Iterator<Item = &str> {
    output.lines().take_while(|line| *line != END_OF_HEADING)
}

fn starts_with_any(line: &str, starts: &[&str]) -> bool {
    starts.iter().any(|start| line.starts_with(start))
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn only_an_output_that_says_so_is_a_failure() {
        for (output, expected) in [
            ("Plan updated", true),
            ("Wall time: 1 seconds\nOutput:\n{}", true),
            ("", true),
            (r#"{"agent_id": "a"}"#, true),
            (r#"{"output": "", "metadata": {"exit_code": 1}}"#, false),
            ("Wall time: 1\nProcess exited with code 2\nOutput:", false),
            ("apply_patch verification failed", false),
        ] {
            assert_eq!(has_succeeded(output), expected, "{output}");
        }
    }

    #[test]
    fn an_error_has_the_exit_code_and_what_was_printed() {
        let output = "Chunk ID: 1\nWall time: 0\nProcess exited with code 2\nOutput:\nno rule";
        assert_eq!(
            plain_output(&[output.to_owned()]),
            "Process exited with code 2\nno rule"
        );
    }
}
