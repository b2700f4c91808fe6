//! Claude's profiles, of which a user may have several.

use std::collections::HashSet;
use std::fs;
use std::path::{Path, PathBuf};

use crate::discover::Resume;
use crate::input::file;
use crate::os::context::Context;
use crate::os::files::FileId;

/// The `sessions` directory of every profile, each real one once.
pub fn registries(context: &Context) -> Vec<PathBuf> {
    let registry_of = |profile: PathBuf| profile.join("sessions");
    let home = context.home.iter();
    let mut siblings: Vec<_> = home
        .flat_map(|home| {
            file::children(home, |name| name.starts_with(".claude-")).unwrap_or_default()
        })
        .map(registry_of)
        .collect();
    // Other tools use the prefix too, so a sibling counts only if it has a registry.
    siblings.retain(|registry| registry.is_dir());
    siblings.sort();
    let listed = std::env::split_paths(context.var("SQUADRANT_CLAUDE_DIRS").unwrap_or_default());
    let listed = listed
        .filter(|path| !path.as_os_str().is_empty())
        .filter_map(|path| context.absolute(&path).ok());
    let named = context
        .path_var("CLAUDE_CONFIG_DIR")
        .into_iter()
        .chain(listed)
        .map(registry_of);

    let mut all: Vec<_> = context
        .in_home(".claude/sessions")
        .into_iter()
        .chain(siblings)
        .chain(named)
        .collect();
    if all.len() > 1 {
        let mut seen = HashSet::new();
        all.retain(|path| {
            seen.insert(
                fs::metadata(path)
                    .map(|real| FileId::of(&real))
                    .map_err(|_| path.clone()),
            )
        });
    }
    all
}

/// How a session of the profile with this registry is resumed.
pub fn resume(context: &Context, registry: &Path) -> Resume {
    let profile = registry.parent().unwrap_or(registry);
    Resume::from_anywhere("claude --resume {id}").in_profile(
        context,
        "CLAUDE_CONFIG_DIR",
        profile,
        ".claude",
    )
}
