//! Claude's profiles, of which a user may have several.

use std::collections::HashSet;
use std::env;
use std::path::{Path, PathBuf};

use super::spec::{DEFAULT_HOME, HOME_VARIABLE};
use crate::discover::ResumeCommand;
use crate::input::file;
use crate::os::context::Context;
use crate::os::files::FileId;

/// The `sessions` directory of every profile, each once.
pub fn registries(context: &Context) -> Vec<PathBuf> {
    let mut profiles = Vec::from_iter(context.in_home(DEFAULT_HOME));
    profiles.extend(sibling_profiles(context));
    profiles.extend(context.path_var(HOME_VARIABLE));
    profiles.extend(listed_profiles(context));
    let mut registries: Vec<_> = profiles.iter().map(|profile| registry(profile)).collect();
    if registries.len() > 1 {
        remove_duplicates(&mut registries);
    }
    registries
}

fn registry(profile: &Path) -> PathBuf {
    profile.join("sessions")
}

/// The profiles that people keep beside the default one, such as `~/.claude-work`.
fn sibling_profiles(context: &Context) -> Vec<PathBuf> {
    let Some(home) = &context.home else {
        return Vec::new();
    };
    let siblings = file::children(home, |name| name.starts_with(".claude-"));
    let mut siblings = siblings.unwrap_or_default();
    // Other tools use the prefix too, so a sibling counts only if it has a registry.
    siblings.retain(|profile| registry(profile).is_dir());
    siblings.sort();
    siblings
}

fn listed_profiles(context: &Context) -> Vec<PathBuf> {
    let list = context.var("SQUADRANT_CLAUDE_DIRS").unwrap_or_default();
    env::split_paths(list)
        .filter(|path| !path.as_os_str().is_empty())
        .filter_map(|path| context.absolute(&path).ok())
        .collect()
}

/// Keeps the first of the paths that lead to one directory, or that are missing and spelled alike.
fn remove_duplicates(paths: &mut Vec<PathBuf>) {
    let mut existing = HashSet::new();
    let mut missing = HashSet::new();
    paths.retain(|path| match FileId::at(path) {
        Some(id) => existing.insert(id),
        None => missing.insert(path.clone()),
    });
}

/// How a session of the profile with this registry is resumed.
pub fn resume(context: &Context, registry: &Path) -> ResumeCommand {
    let profile = registry.parent().unwrap_or(registry);
    let resume = ResumeCommand::from_anywhere("claude --resume {id}");
    resume.in_profile(context, HOME_VARIABLE, profile, DEFAULT_HOME)
}
