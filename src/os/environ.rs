//! Picks variables out of the environment of another process.

/// The named ones among these `NAME=value` texts.
pub(super) fn pick_variables<'a>(
    entries: impl Iterator<Item = &'a [u8]>,
    names: &[&'static str],
) -> Vec<(&'static str, String)> {
    let pick = |entry: &[u8]| {
        names.iter().find_map(|name| {
            Some((
                *name,
                str::from_utf8(entry.strip_prefix(name.as_bytes())?.strip_prefix(b"=")?)
                    .ok()?
                    .to_owned(),
            ))
        })
    };
    entries.filter_map(pick).collect()
}
