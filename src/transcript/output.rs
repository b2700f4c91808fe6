//! The little that is kept of a call's output.

use std::sync::Arc;

use crate::base::text;
use crate::session::Fields;

/// How much of a failed call's output is kept. That is far more than is shown, since a secret
/// that was cut in two would not be masked.
const MAX_ERROR_BYTES: usize = 8192;
/// Git shortens an id to no fewer digits by default.
const MIN_ID_LENGTH: usize = 7;

/// The part of an output that the `wanted` fields need. Outputs are most of a log, so `read` is
/// called only then.
pub fn keep(succeeded: bool, wanted: Fields, read: impl FnOnce() -> String) -> Option<Arc<str>> {
    if wanted.contains(Fields::COMMITS) {
        let output = text::visible_lines(&read()).into_owned();
        let commits: Vec<_> = output.lines().filter_map(reported_commit).collect();
        return (!commits.is_empty()).then(|| commits.join("\n").into());
    }
    if succeeded || !wanted.contains(Fields::DETAILS) {
        return None;
    }
    let output = read();
    let output = output.trim();
    Some(output[..output.floor_char_boundary(MAX_ERROR_BYTES)].into())
}

/// Turns git's `[BRANCH ID] SUBJECT` into `ID SUBJECT`.
fn reported_commit(line: &str) -> Option<String> {
    let (inside, subject) = line.strip_prefix('[')?.split_once("] ")?;
    let (_branch, id) = inside.rsplit_once(' ')?;
    is_short_id(id.as_bytes()).then(|| format!("{id} {subject}"))
}

/// Whether a log's line may have git's report of a commit, judged without parsing it.
pub fn may_report_commit(line: &[u8]) -> bool {
    memchr::memmem::find_iter(line, "] ")
        .any(|end| end >= MIN_ID_LENGTH && is_short_id(&line[end - MIN_ID_LENGTH..end]))
}

fn is_short_id(word: &[u8]) -> bool {
    word.len() >= MIN_ID_LENGTH && word.iter().all(u8::is_ascii_hexdigit)
}

/// A command's output after its exit code, if that is a bad one. Many commands fail in silence.
pub fn with_exit_code(code: Option<i64>, output: String) -> String {
    match code {
        Some(code) if code != 0 => format!("Exit code {code}\n{output}"),
        _ => output,
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn only_gits_reports_of_commits_are_kept() {
        let output =
            "[lint] ok\n[main (root-commit) 0a1b2c3] One [x] y\n[a b] c\n[fix 0a1b2c4d] Two";
        let kept = keep(true, Fields::COMMITS, || output.to_owned());
        assert_eq!(kept.as_deref(), Some("0a1b2c3 One [x] y\n0a1b2c4d Two"));
        assert!(may_report_commit(output.as_bytes()));
        assert!(!may_report_commit(b"[lint] ok"));
    }
}
