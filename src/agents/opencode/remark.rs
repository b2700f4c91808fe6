//! Finds the user's words in the state of a call, which both versions of opencode keep there.

use crate::input::json::Object;
use crate::transcript::{Entry, typed};

const BEFORE_FEEDBACK: &str =
    "The user rejected permission to use this specific tool call with the following feedback:";

/// The answers to a question, or the words that came with a refusal. `error` is the call's.
pub fn in_call(state: &Object<'_>, error: Option<&str>) -> Option<Entry> {
    match error {
        Some(error) => Entry::remark(error.strip_prefix(BEFORE_FEEDBACK)?),
        None => Entry::remark(&typed::answers(
            state.get("metadata").object().get("answers"),
        )),
    }
}
