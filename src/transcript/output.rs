//! The little that is kept of a call's output.

use std::sync::Arc;

use crate::session::Fields;

/// How much of a failed call's output is kept. That is far more than is shown, since a secret
/// that was cut in two would not be masked.
const MAX_ERROR_BYTES: usize = 8192;

/// The part of an output that the `wanted` fields need. Outputs are most of a log, so `read` is
/// called only then.
pub fn keep(succeeded: bool, wanted: Fields, read: impl FnOnce() -> String) -> Option<Arc<str>> {
    if succeeded || !wanted.contains(Fields::DETAILS) {
        return None;
    }
    let output = read();
    let output = output.trim();
    Some(output[..output.floor_char_boundary(MAX_ERROR_BYTES)].into())
}

/// A command's output after its exit code, if that is a bad one. Many commands fail in silence.
pub fn with_exit_code(code: Option<i64>, output: String) -> String {
    match code {
        Some(code) if code != 0 => format!("Exit code {code}\n{output}"),
        _ => output,
    }
}
