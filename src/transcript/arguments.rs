//! Writes a call's arguments as one text, for a tool that runs no command and names no file.

use crate::input::json::{Json, Object};

/// The arguments that say by themselves what a call is about, the most telling first. None of
/// these names marks a secret, so it can be left out without hiding one from the masking.
const MAIN_ARGUMENTS: &[&str] = &[
    "pattern", "query", "queries", "url", "skill", "command", "plan", "subject", "path",
];

/// The main argument, if there is one, and then the others as `name=value`.
pub fn describe(arguments: &Object<'_>) -> String {
    let main = MAIN_ARGUMENTS
        .iter()
        .find(|name| !arguments.get(name).is_null());
    let mut words = Vec::new();
    for (name, value) in arguments.fields() {
        if main == Some(&name) {
            words.insert(0, describe_main(value));
        } else if !value.is_null() {
            words.push(format!("{name}={}", describe_value(value)));
        }
    }
    words.join(" ")
}

fn describe_main(value: Json<'_>) -> String {
    match value.exact() {
        Some(text) => text.into_owned(),
        None => describe_value(value),
    }
}

/// Strings are decoded, so that a search finds them as they were written.
fn describe_value(value: Json<'_>) -> String {
    if let Some(text) = value.exact() {
        if text.is_empty() || text.contains(char::is_whitespace) {
            return format!("\"{text}\"");
        }
        return text.into_owned();
    }
    if let Some(items) = value.items() {
        let items: Vec<_> = items.into_iter().map(describe_value).collect();
        return format!("[{}]", items.join(", "));
    }
    if value.source().starts_with('{') {
        return format!("{{{}}}", describe(&value.object()));
    }
    value.source().to_owned()
}

#[cfg(test)]
mod tests {
    use super::*;
    use crate::input::json;

    #[test]
    fn no_argument_is_left_out() {
        for (arguments, expected) in [
            (r#"{"path": "src", "pattern": "a b"}"#, "a b path=src"),
            (r#"{"sql": "DROP \u00e9", "n": 2}"#, r#"sql="DROP é" n=2"#),
            (
                r#"{"a": [{"b": true}, ""], "c": null}"#,
                r#"a=[{b=true}, ""]"#,
            ),
            (r#"{"password": "x"}"#, "password=x"),
            ("{}", ""),
        ] {
            assert_eq!(describe(&json::object(arguments).unwrap()), expected);
        }
    }
}
