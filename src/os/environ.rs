//! Picks variables out of the environment of another process.

/// The variables among `entries` that have one of the `names`. Each entry reads `NAME=value`.
pub(super) fn pick_variables<'a>(
    entries: impl Iterator<Item = &'a [u8]>,
    names: &[&'static str],
) -> Vec<(&'static str, String)> {
    let mut variables = Vec::new();
    for entry in entries {
        for &name in names {
            if let Some(value) = value_if_named(entry, name) {
                variables.push((name, value.to_owned()));
                break;
            }
        }
    }
    variables
}

fn value_if_named<'a>(entry: &'a [u8], name: &str) -> Option<&'a str> {
    let value = entry.strip_prefix(name.as_bytes())?.strip_prefix(b"=")?;
    str::from_utf8(value).ok()
}
