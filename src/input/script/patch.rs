//! The patches that Codex and Copilot edit files with.

/// The paths that a patch adds, changes, removes or moves a file to.
pub fn paths(patch: &str) -> impl Iterator<Item = &str> {
    patch.lines().filter_map(|line| {
        let (action, path) = line.strip_prefix("*** ")?.split_once(": ")?;
        matches!(action, "Add File" | "Update File" | "Delete File" | "Move to").then(|| path.trim())
    })
}
