//! Finds Cursor's ended sessions.

use std::path::{Path, PathBuf};

use crate::base::text;
use crate::input::file;

/// The directory under `top` that a project's folder is named for. The name has a dash for each slash or other mark.
pub fn directory(top: &Path, slug: &str) -> Option<PathBuf> {
    file::children(top, |_| true)
        .ok()?
        .into_iter()
        .find_map(|child| {
            let name = text::dashed(Path::new(child.file_name()?));
            match slug
                .strip_prefix(Some(name.trim_matches('-')).filter(|name| !name.is_empty())?)?
            {
                "" => Some(child),
                rest => directory(&child, rest.strip_prefix('-')?.trim_start_matches('-')),
            }
        })
}
